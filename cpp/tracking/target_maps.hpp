// Maps of what looks, and moves, like the target, on an upright grid over twice its box. None knows
// what a person or a car is, so whatever is fitted on them carries over to any video.
#pragma once

#include "tracking/camera_motion.hpp"
#include "tracking/colour_model.hpp"
#include "tracking/patch_dictionary.hpp"

namespace lassotrack {

inline constexpr Index kMapSide = 32, kMapCells = kMapSide * kMapSide;

// Every map has values in 0..1.
enum MapKind {
  kRecentColour,   // the probability that a cell's colours are the target's, by recent frames,
  kPresentColour,  // by this frame alone,
  kFirstColour,    // and by the first frame
  kPatchCode,      // the same by the patch dictionary
  kGradientAcross,
  kGradientDown,
  kOuterBarrier,  // the least change of colour on a path from the window's edge,
  kInnerBarrier,  // and from its middle
  kStirring,      // the change since the last frame that the ground's motion does not explain
  kFollowing,     // whether the target's motion explains that change better
  kNovelty,       // the difference from the mean picture around the target
  kMeanColour,    // running means of four of the above, in the frame of the fitted box
  kMeanPatchCode,
  kMeanFollowing,
  kMeanNovelty,
  kMeanGradient,
  kFirstPatchCode,  // as they were on the first frame, which shows how this user draws boxes
  kFirstRecentColour,
  kInFrame,
  kRadius,  // the distance from the middle, in the maximum norm
  kMapKinds,
};

// The maps around one box in one frame.
struct MapView {
  Box box;
  Matrix<float> maps;  // a row for each kind
  Matrix<float> gray, patches;
  PatchDictionary::Codes codes;
};

struct MapSettings {
  double colour_rate, patch_rate, mean_rate;
};

class TargetMaps {
 public:
  explicit TargetMaps(const MapSettings& settings);

  // `travel` takes a point of the target in this frame to the same point in the previous one.
  MapView observe(const Region& region, const Motion& motion, const Box& box,
                  const Similarity& travel) const;

  // Takes in a view in which the target fills `fitted`, at `trust` times the usual rates.
  void learn(const Region& region, const MapView& view, const Box& fitted, double trust);

  // Learns the target from one frame alone.
  void start(const Region& region, const Motion& motion, const Box& box);

  void visit_state(const StateVisitor& visit);

 private:
  void learn_means(const MapView& view, const Box& fitted, double rate);

  MapSettings settings_;
  ColourModel recent_colours_;
  ColourTable first_colours_;
  PatchDictionary dictionary_;
  Matrix<float> means_;  // the maps from kMeanColour to kFirstRecentColour
  Matrix<float> mean_gray_;
};

}  // namespace lassotrack
