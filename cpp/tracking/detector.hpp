// The translation filter and the colour model, which together propose where the target is.
#pragma once

#include "tracking/colour_model.hpp"
#include "tracking/translation_filter.hpp"

namespace lassotrack {

// python/lassotrack/trackers/guided/tuning.py gives each one's unit and reason.
struct DetectorSettings {
  double label_sigma, filter_rate, colour_rate;
  bool colour;
  float first_penalty, second_penalty, colour_weight, centre_prior, peak_spacing, least_merit;
  float usual_rate, first_response, first_likeness, ageing, young_fading, young_rate;
  Index solve_interval;
};

// Which peaks of a window are proposed.
enum class Look {
  kNear,      // the best few, with a preference for the middle
  kAnywhere,  // the best few, with none
  kCentre,    // the one in the middle
};

struct Proposal {
  Pose pose;
  double x, y;  // in the window
  // The response and the mean probability of the target's colours in the box, together.
  float merit;
  // The filter's response and the likeness of the colours, each as a share of the usual.
  float response, likeness;
  // The same by the earlier model.
  float recalled_response, recalled_likeness;
  // The likeness of the colours around the box to those that were around the target.
  float surround;
  // By how much the colours in the box's core are more the target's than those around it are.
  float core;
};

// The window around a pose in one frame.
struct View {
  Pose pose;
  Buffer spectrum;
  BinImage bins;
  std::vector<Proposal> proposals;  // the best first; never empty
};

class Detector {
 public:
  Detector(const Window& window, const DetectorSettings& settings);

  const Window& window() const { return window_; }
  const ColourModel& colours() const { return colours_; }
  // Falls from 1, for a model that has seen one frame, towards 0.
  float youth() const { return youth_; }

  // Learns the target from one frame alone.
  void start(const Region& region, const Pose& pose);

  // The filter places a rigid target exactly, while colour keeps a deforming one centred. So
  // `deformation`, from 0 to 1, moves each proposal from the filter's peak to that of the merit.
  // `earlier` is a copy of this detector from some time ago, whose best peak is proposed too.
  View detect(const Region& region, const Pose& pose, Look look, double deformation,
              const Detector& earlier) const;

  // Takes in a proposal, at `trust` times the usual rates.
  void learn(const View& view, const Proposal& proposal, double trust);

  // Takes in the target at `pose` at this rate, however little it looks like the model.
  void insist(const Region& region, const Pose& pose, double rate);

  void visit_state(const StateVisitor& visit);

 private:
  struct Plan;

  // The window's planar image, and the same halved.
  std::pair<Buffer, Buffer> cut(const Region& region, const Pose& pose) const;
  View observe(const Region& region, const Pose& pose, bool flat) const;
  void require_own(const View& view) const;
  ColourSample colours_at(const View& view, double x, double y) const;

  Window window_;
  DetectorSettings settings_;
  std::shared_ptr<const Plan> plan_;
  TranslationFilter filter_;
  ColourModel colours_;
  float usual_likeness_ = 1, youth_ = 1, unsolved_ = 0;
};

}  // namespace lassotrack
