// The features that the dictionaries see of a pose: one unit row for each modality.
#pragma once

#include <functional>
#include <variant>

#include "features/hsc.hpp"

namespace lassotrack {

enum class BuiltInFeature { kHog, kLbp, kColour, kGray, kHsc };

// From rows of planar colour patches of the given side, to a row of values for each.
using FeatureFunction = std::function<Matrix<float>(const Matrix<float>& patches, Index side)>;

using Feature = std::variant<BuiltInFeature, FeatureFunction>;

// docs/trackers.md gives the meanings.
struct FeatureSettings {
  std::vector<Feature> features;
  bool centre;
  double crop;
  Index patch_size, hog_cell, lbp_cell, colour_cell;
  HscSettings hsc;
  float hsc_falloff;
};

class Describer {
 public:
  // `patch_atoms` is the dictionary for HSC, and is empty if that is not among the features.
  Describer(FeatureSettings settings, Matrix<float> patch_atoms);

  // A region that holds all that these poses' features depend on, for poses like `reference`.
  Region read(const Frame& frame, const std::vector<Pose>& poses, const Pose& reference,
              int threads) const;

  // A pose's rows depend on the region and `reference`, and not on the other poses.
  std::vector<Matrix<float>> describe(const Region& region, const std::vector<Pose>& poses,
                                      const Pose& reference, int threads) const;

 private:
  Matrix<float> patches(const Region& region, const std::vector<Pose>& poses, Index channels,
                        int threads) const;
  Matrix<float> weighted_hsc(const Region& region, const std::vector<Pose>& poses,
                             const Pose& reference, int threads) const;

  FeatureSettings settings_;
  Matrix<float> patch_atoms_;
  bool needs_gray_ = false, needs_colour_ = false, needs_hsc_ = false;
};

}  // namespace lassotrack
