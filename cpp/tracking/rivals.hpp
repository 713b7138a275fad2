// Things that look like the target, and are not, since they were seen while it was elsewhere.
#pragma once

#include <optional>

#include "tracking/course.hpp"

namespace lassotrack {

// python/lassotrack/trackers/guided/tuning.py gives each one's unit and reason.
struct RivalSettings {
  float reach, drift, memory, match, least_resemblance, crowding_decay, coasting, velocity_rate;
};

class Rivals {
 public:
  static constexpr Index kSlots = 6;

  struct Rival {
    // Where it should be in the latest frame, and its step over the ground.
    Place place = Place::Zero(), velocity = place;
    // Where in the picture it was last seen, in case it has stood still and that step is a mistake.
    Place seen_at = place;
    // How much it looks like the target, from 0 to about 1. An empty slot has 0.
    float resemblance = 0;
    float sightings = 0, unseen = 0;
  };

  explicit Rivals(const RivalSettings& settings) : settings_(settings) {}

  const std::array<Rival, kSlots>& known() const { return known_; }
  // The greatest resemblance of late, which says how little looks alone can be trusted.
  float crowding() const { return crowding_; }

  // Whether there are only one or two close lookalikes, and each has just been seen.
  bool accounted_for() const;

  // One frame later, before anything is seen there.
  void carry(const Motion& motion, bool target_held);

  // The resemblance that a rival at this place would explain.
  float claim(const Pose& pose) const;

  // Follows the rival at `pose`. Only a thing seen `beside_target` becomes a new one. Returns its
  // slot.
  std::optional<Index> see(const Pose& pose, float resemblance, bool beside_target);

  // Forgets the rivals at a place that is known to be the target's.
  void clear(const Pose& pose);

  void visit_state(const StateVisitor& visit);

 private:
  float closeness(const Rival& rival, const Pose& pose) const;

  RivalSettings settings_;
  std::array<Rival, kSlots> known_;
  float crowding_ = 0;
};

}  // namespace lassotrack
