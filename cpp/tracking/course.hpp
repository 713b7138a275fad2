// Where the target is going over the ground, which carries it through crossings and occlusions.
// Places are in the latest frame, and move with the ground when the camera does.
#pragma once

#include "tracking/camera_motion.hpp"

namespace lassotrack {

using Place = Eigen::Array<float, 1, 2>;

inline Place place_of(const Pose& pose) { return {float(pose.x), float(pose.y)}; }

// Where a point of the previous frame's ground is now.
inline Place carried(const Motion& motion, const Place& place) {
  return motion.back.inverse()(place.transpose().cast<double>())
      .transpose()
      .cast<float>()
      .max(-1e6f)
      .min(1e6f);
}

// In sizes of the pose.
inline float distance(const Pose& pose, const Place& place) {
  return (place_of(pose) - place).matrix().norm() / float(pose.size());
}

struct Course {
  // Where the target was last held, and where it would be by now.
  Place last_seen = Place::Zero(), reckoned = last_seen;
  // Its running mean step over the ground, in pixels a frame, and how many steps that is from.
  Place velocity = last_seen;
  float steps = 0;
  // Running means, in target sizes, of the distance from where it was reckoned to be, and over a
  // longer time, of its speed.
  float surprise = 0.2f, usual_speed = 0;

  // One frame later, before anything is seen there. The reckoning takes `share` of a step.
  void carry(const Motion& motion, float share) {
    last_seen = carried(motion, last_seen), reckoned = carried(motion, reckoned) + share * velocity;
  }

  // The target is held at `pose`, `frames` after it last was. The velocity follows at `rate`.
  void pass_through(const Pose& pose, float frames, float rate) {
    steps = std::clamp(steps + 1, 1.f, 1e6f);
    blend_in(velocity, (place_of(pose) - last_seen) / frames, std::max(rate, 1 / steps));
    blend_in(surprise, std::min(distance(pose, reckoned) / frames, 1.f), 0.15);
    blend_in(usual_speed, speed(pose), std::max(0.02f, 1 / steps));
    last_seen = reckoned = place_of(pose);
  }

  // In sizes of the pose a frame.
  float speed(const Pose& pose) const { return velocity.matrix().norm() / float(pose.size()); }

  void visit_state(const StateVisitor& visit) {
    visit("last_seen", last_seen), visit("reckoned", reckoned), visit("velocity", velocity);
    visit("steps", steps), visit("surprise", surprise), visit("usual_speed", usual_speed);
  }
};

}  // namespace lassotrack
