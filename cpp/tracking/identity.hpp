// The evidence that a proposal is the target: how it looks beside what is usual, where it is beside
// the target's course, and whether a rival explains it. A fitted network weighs that, so changing
// the evidence needs a new fit. None of it depends on what kind of thing the target is.
#pragma once

#include <optional>

#include "tracking/detector.hpp"
#include "tracking/gallery.hpp"
#include "tracking/rivals.hpp"

namespace lassotrack {

using Thumbnail = Eigen::Array<float, 1, 3 * 12 * 12>;  // planar

enum AppearanceKind {
  kResponse,  // these six are a proposal's, and the dictionaries' margin
  kRecalledResponse,
  kLikeness,
  kRecalledLikeness,
  kMargin,
  kCore,
  kContinuity,  // the correlation of its thumbnail with that of when the target was last held,
  kDifference,  // their mean difference, beside the contrast,
  kFirstLook,   // and the correlation with that of the first frame
  kDiversity,   // these two match its local features with the target's recent ones,
  kDivergence,  // and the next two with those of the first frame
  kFirstDiversity,
  kFirstDivergence,
  kScore,  // the gallery's two
  kStrictScore,
  kAppearanceKinds,
};

using Appearance = Eigen::Array<float, 1, kAppearanceKinds>;

// From 0, for what is plainly not the target, to about 1.
inline float resemblance(const Appearance& seen) {
  return std::max(seen[kResponse], 0.f) * std::pow(std::min(seen[kLikeness], 1.f), 2.f);
}

// What is expected of the target in one frame, before anything is seen there.
struct Expectation {
  Pose pose;
  Course course;
  Rivals rivals;
  // The worst change of the ground since the target was held; a cut between scenes gives about 1.
  float upheaval;
  Index lost_for;
  float youth, shake, first_share;
};

// What is read from a thing's box, and what the gallery makes of that.
struct Looks {
  Looks(const Region& region, const Pose& pose, const Gallery& gallery);

  Portrait portrait;
  Thumbnail thumbnail;
  LocalFeatures features;
  Signature signature;
  std::optional<Recognition> recognition;
};

// One thing that was seen in a frame.
struct Sighting {
  Proposal proposal;
  Look look;
  float offset;  // from the middle of its window, in target sizes
  std::shared_ptr<const Looks> looks;
  Appearance appearance;
};

// python/lassotrack/trackers/guided/tuning.py gives each one's unit and reason.
struct IdentitySettings {
  RivalSettings rivals;
  bool colour;
  float habit_rate, rigid_match, deforming_match, unmistakable_odds, collapse_odds, clutter_lag,
      clutter_decay, features_lag;
};

class Identity {
 public:
  static constexpr Index kEvidence = 60;

  explicit Identity(const IdentitySettings& settings);

  // From 0 for a target that has lately kept its form, to 1.
  float deformation() const { return std::clamp(deformation_, 0.f, 1.f); }

  // `shake` is by how many pixels the target's steps have lately varied, and `first` its first
  // pose.
  Expectation expect(const Motion& motion, const Pose& pose, Index lost_for, float youth,
                     float shake, const Pose& first, const Point& frame_size) const;

  // A part that is switched off, or has yet to learn, is given its typical value at this response.
  Sighting sight(std::shared_ptr<const Looks> looks, const Pose& centre, Look look,
                 const Proposal& proposal, std::optional<float> margin) const;

  Row<float> evidence(const Expectation& expected, const Motion& motion, const Sighting& seen,
                      const Point& frame_size) const;

  // The network's log odds, held to two rules for the plain cases that real video has too few of.
  // The very pattern of the target is the target wherever it turns up, unless a lookalike may be
  // there. And a target that has always kept its form does not lose it from one frame to the next.
  float guarded(float odds, const Expectation& expected, const Sighting& seen) const;

  // Ends a frame in which the target is `seen`, and then moved to `pose` with this match of its
  // shape.
  void hold(const Expectation& expected, const Motion& motion, const Region& region,
            const Sighting& seen, const Pose& pose, float match, bool jump);
  // Ends a frame in which it is not.
  void lose(const Expectation& expected);
  // Follows something else that was seen in that frame.
  void see_other(const Sighting& seen, bool beside_target);

  // Says that the target is at `pose`, which is `far` if its course so far was not the target's.
  // The first call learns its looks.
  void place(const Region& region, const Pose& pose, bool far);
  // Puts it at `pose` in another picture, where no course or rival is known.
  void move(const Pose& pose);

  void visit_state(const StateVisitor& visit);

 private:
  using Strengths = Eigen::Array<float, 1, 5>;

  static Strengths strengths_of(const Appearance& seen);
  void start(const Region& region, const Pose& pose);
  float rival_look(const Thumbnail& seen) const;

  IdentitySettings settings_;
  Course course_;
  Rivals rivals_;
  Appearance usual_;
  Thumbnail first_ = Thumbnail::Zero(), last_ = first_;
  // The latest only waits its turn, since an occluder may already cover some of it.
  LocalFeatures first_features_, earlier_features_, latest_features_;
  float features_age_ = 0;
  // Each rival's pattern when it was last seen beside the target, at unit length.
  Eigen::Matrix<float, Rivals::kSlots, Thumbnail::SizeAtCompileTime, Eigen::RowMajor> rival_looks_;
  // The strongest of the other things that were seen: a while ago, lately, and just now. Only the
  // first is evidence, since the later ones may hold the target itself, on its return.
  Eigen::Array<float, 3, 5, Eigen::RowMajor> clutter_;
  float clutter_age_ = 0;
  float learned_ = 0, stirring_ = 0.5f, usual_stirring_ = 0.5f, deformation_ = 0, upheaval_ = 0;
};

}  // namespace lassotrack
