// What a thing is made of, with little regard to how that is arranged. It outlasts a change of pose
// or of light, which the filter's pattern does not.
#pragma once

#include "image/region.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

// The planar colour picture of a thing's box.
inline constexpr ImageShape kPortraitShape{3, 24, 24};
using Portrait = Eigen::Array<float, 1, 3 * 24 * 24>;

Portrait portrait_of(const Region& region, const Pose& pose);

struct LocalMatch {
  // From 0 to 1. It is the mean of two shares of the model's patches: those that are the nearest
  // to some patch of the other thing (Talmi, Mechrez and Zelnik-Manor, 2017), and those that are
  // each other's nearest (Dekel et al., 2015). Between unlike things, a few patches draw all the
  // others.
  float diversity;
  // From 0 upwards: the root of Stein's divergence between the two covariances of colour, gradient
  // and place (Tuzel, Porikli and Meer, 2006).
  float divergence;
};

class LocalFeatures {
 public:
  LocalFeatures() = default;
  explicit LocalFeatures(const Portrait& portrait);

  LocalMatch match(const LocalFeatures& other) const;

  void visit_state(const StateVisitor& visit) {
    visit("patches", patches_), visit("covariance", covariance_);
  }

 private:
  // A 7×7 grid less its corners, padded to whole panels of the matrix product. A patch has 36 gray
  // levels, 3 mean colours, 2 coordinates, and minus half of its squared length.
  static constexpr Index kPatches = 45, kPadded = 48, kValues = 41;
  using Patches = Eigen::Array<float, kValues + 1, kPadded, Eigen::RowMajor>;
  using Covariance = Eigen::Matrix<float, 8, 8, Eigen::RowMajor>;

  struct Layout;
  static const Layout& layout();

  Patches patches_ = Patches::Zero();  // a column for each
  Covariance covariance_ = Covariance::Identity();
};

}  // namespace lassotrack
