// Samples of the target, and of the other things in its scene that the detector proposes. A kernel
// ridge regression on them learns what tells this target from those things. A changed target
// matches its own past no better than much of the clutter does, but it matches that clutter worse.
#pragma once

#include <cstdint>
#include <optional>

#include "tracking/signature.hpp"

namespace lassotrack {

// python/lassotrack/trackers/guided/tuning.py gives each one's unit and reason.
struct GallerySettings {
  float width, penalty, lag, least_error;
};

struct Recognition {
  // About 1 for the target's samples, and 0 for the things seen beside it and for anything new.
  float score;
  // The same, with what was passed over in a doubt counted among those things.
  float strict_score;
};

class Gallery {
 public:
  explicit Gallery(const GallerySettings& settings);

  // Whether it has any sample of the target.
  bool knows_target() const { return roles_[0] == kTarget; }

  // Learns at once a target that a user has shown; the first time, the ground around it too.
  void place(const Region& region, const Pose& pose);

  // Nothing, until it knows the target.
  std::optional<Recognition> recognise(const Signature& signature) const;

  // These keep a sample, unless the regression already knows it. It counts only after a lag, by
  // when the tracker has had time to see that it was an occluder, or the target on its return.
  void add_target(const Portrait& portrait, const Signature& signature, const Recognition& known);
  void add_other(const Signature& signature, const Recognition& known, bool beside_target);
  // Forgets the samples that do not count yet, when the track has changed over to another thing.
  void retract();
  // Forgets the samples of the target that show this thing, which was mistaken for it.
  void disown(const Signature& signature);
  // Ends a frame.
  void advance();

  void visit_state(const StateVisitor& visit);

 private:
  // What a sample is known to be.
  static constexpr float kEmpty = 0, kTarget = 1;
  static constexpr float kOther = 2;       // it was seen while the target was elsewhere
  static constexpr float kPassedOver = 3;  // it was seen in a doubt, so it may be the target
  // The target's samples have the first slots, and the very first is never replaced.
  static constexpr Index kTargetSlots = 20, kSlots = 64;
  using Slots = Eigen::Array<float, 1, kSlots>;

  Slots kernels(const Signature& signature) const;
  Index vacancy(float role) const;
  void store(const Signature& signature, const Slots& kernels, float role, float age);
  Slots regress(const Eigen::Array<bool, 1, kSlots>& used) const;
  void solve();

  GallerySettings settings_;
  Matrix<std::uint8_t> samples_;  // rounded to bytes, to save memory and time
  Matrix<float> kernels_;
  Slots roles_ = Slots::Zero(), ages_ = roles_;
  // The regression's coefficients, and the roles that the samples had in it.
  Slots weights_ = roles_, strict_weights_ = roles_, solved_roles_ = roles_;
};

}  // namespace lassotrack
