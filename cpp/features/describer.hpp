// The features that the dictionaries see of a pose: one unit row for each modality.
#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "features/hsc.hpp"

namespace lassotrack {

enum class BuiltInFeature { kHog, kLbp, kColour, kNames, kGray, kHsc };

// From rows of planar colour patches of the given side, to a row of values for each.
using FeatureFunction = std::function<Matrix<float>(const Matrix<float>& patches, Index side)>;

using Feature = std::variant<BuiltInFeature, FeatureFunction>;

// docs/trackers.md gives the meanings.
struct FeatureSettings {
  std::vector<Feature> features;
  bool centre;
  double crop;
  Index patch_size, hog_cell, lbp_cell, colour_cell, names_cells;
  HscSettings hsc;
  float channel_centring, falloff, hsc_falloff;
};

class Describer {
 public:
  // `patch_atoms` is the dictionary for HSC, and is empty if that is not among the features.
  Describer(FeatureSettings settings, Matrix<float> patch_atoms);

  // A pose's rows depend on the region and `reference`, and not on the other poses.
  std::vector<Matrix<float>> describe(const Region& region, const std::vector<Pose>& poses,
                                      const Pose& reference, int threads) const;

 private:
  friend class FrameFeatures;

  // The features that are pooled once for all poses.
  struct Maps {
    std::optional<HistogramMap> hsc, names;
  };

  Pose cropped(const Pose& pose) const { return pose.stretched(settings_.crop, settings_.crop); }
  Maps pool(const Region& region, const Bounds& bounds, const Pose& reference, int threads) const;
  std::vector<Matrix<float>> extract(const Region& region, const Maps& maps,
                                     const std::vector<Pose>& poses, int threads) const;
  Matrix<float> patches(const Region& region, const std::vector<Pose>& poses, Index channels,
                        int threads) const;

  FeatureSettings settings_;
  Matrix<float> patch_atoms_;
  bool needs_gray_ = false, needs_colour_ = false, needs_hsc_ = false, needs_names_ = false;
};

// The features of any poses in one frame, whose pixels must outlive this. The area under the first
// poses is read, and coded, once. That is repeated only for poses that reach beyond it.
class FrameFeatures {
 public:
  // The frame is read at the resolution that suits `reference`.
  FrameFeatures(std::shared_ptr<const Describer> describer, const Frame& frame,
                const Pose& reference, int threads);

  std::vector<Matrix<float>> describe(const std::vector<Pose>& poses);

 private:
  struct Area {
    Bounds bounds;
    Region region;
    Describer::Maps maps;
  };

  std::shared_ptr<const Describer> describer_;
  Frame frame_;
  Pose reference_;
  int threads_;
  std::optional<Area> area_;
};

}  // namespace lassotrack
