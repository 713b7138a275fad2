// The upright box that fits the target. The filter follows a pattern, and keeps its shape while the
// target stretches; so the box's four edges are kept as offsets from the filter's, and the edge
// network moves them on each frame. A rigid target is better left to the filter, so a fitted gate
// decides how much of each offset is shown.
#pragma once

#include "tracking/networks.hpp"
#include "tracking/target_maps.hpp"

namespace lassotrack {

// How far the left, right, top and bottom edges lie outside another box's, in shares of its sides.
using Edges = Eigen::Array4d;

Edges edges_between(const Box& from, const Box& to);
Box grown(const Box& box, const Edges& edges);

// The rectangle that touches all four sides of `box`, and is turned much as `like` is.
Pose inscribed(const Box& box, const Pose& like);

// python/lassotrack/trackers/guided/tuning.py gives each one's unit and reason.
struct OutlineSettings {
  MapSettings maps;
  bool scale, aspect;
  double rigid_carry, deforming_carry, smoothing, early_frames, least_side, steady_match,
      steady_width, steady_step;
  double position_feedback, size_feedback, aspect_feedback, feedback_slack;
};

// What the filters say of one frame.
struct Cues {
  double deformation, match, response, likeness, core, growth;
};

struct Fit {
  // The network's log odds that the box is on the target, the spread that it expects of the edges,
  // and their mean step; the last two in shares of the sides.
  double presence, spread, step;
  // The change that brings the filter's pose towards the box. The offsets already allow for it.
  Pose feedback;
  // For fitting the gate: its inputs for each edge, and the box that it would show if it were shut.
  Matrix<float> gate_inputs;
  Box rest;
};

class Outline {
 public:
  explicit Outline(const OutlineSettings& settings);

  // The box that the edge network follows, and the one that is shown, if the filter is at `pose`.
  Box expected(const Pose& pose) const;
  Box shown(const Pose& pose) const;

  // Says that the box is `box` with the filter at `pose`. The first call learns the target.
  void place(const Region& region, const Motion& motion, const Pose& pose, const Box& box);

  // Moves the edges, for a filter that has gone from `before` to `pose`, and learns the target
  // inside them at `trust` times the usual rates.
  Fit fit(const EdgeNetwork& network, const Perceptron& gate, const Region& region,
          const Motion& motion, const Pose& pose, const Pose& before, const Cues& cues,
          double trust);

  // The network's inputs around any box: the maps, and a row of cues for each edge.
  std::pair<MapView, Matrix<float>> inputs(const Region& region, const Motion& motion,
                                           const Box& box, const Pose& pose, const Pose& before,
                                           const Cues& cues) const;

  void visit_state(const StateVisitor& visit);

 private:
  using EdgeValues = Eigen::Array<float, 1, 4>;

  double steadiness() const;
  Box rest(const Pose& pose) const;
  Matrix<float> gate_inputs(const Cues& cues) const;

  OutlineSettings settings_;
  TargetMaps maps_;
  // From the filter's box to where the caller last said the box was.
  EdgeValues anchor_ = EdgeValues::Zero();
  // From there to the box that the maps follow, to the running mean of the network's estimates, to
  // the mean of its first few, and to the box that is shown.
  EdgeValues offsets_ = anchor_, estimates_ = anchor_, early_ = anchor_, shown_ = anchor_;
  EdgeValues mean_steps_ = anchor_;
  Eigen::RowVector2f first_sides_ =
      Eigen::RowVector2f::Zero();  // empty until the target is learned
  float age_ = 0, mean_deformation_ = 0.3f, mean_match_ = 1;
};

}  // namespace lassotrack
