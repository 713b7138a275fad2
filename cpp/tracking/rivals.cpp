#include "tracking/rivals.hpp"

namespace lassotrack {

// From 1 at its place to 0 far from it. The longer it is unseen, the wider and the lower.
float Rivals::closeness(const Rival& rival, const Pose& pose) const {
  if (!(rival.resemblance > 0)) return 0;
  const float spread = settings_.reach + settings_.drift * std::abs(rival.unseen);
  return std::sqrt(settings_.reach / spread) *
         std::exp(-std::pow(
             std::min(distance(pose, rival.place), distance(pose, rival.seen_at) + 0.2f) / spread,
             2.f));
}

void Rivals::carry(const Motion& motion, bool target_held) {
  for (Rival& rival : known_) {
    if (!(rival.resemblance > 0)) continue;
    rival.place = carried(motion, rival.place) + rival.velocity;
    rival.velocity *= settings_.coasting;
    if (++rival.unseen > settings_.memory) rival = {};
  }
  if (target_held) crowding_ = crowding_ < 1e-6f ? 0 : crowding_ * (1 - settings_.crowding_decay);
}

bool Rivals::accounted_for() const {
  constexpr float kClose = 0.5f, kJustNow = 10;  // of resemblance; frames
  int close = 0, seen = 0;
  for (const Rival& rival : known_)
    close += rival.resemblance > kClose,
        seen += rival.resemblance > kClose && rival.unseen <= kJustNow;
  return seen == close && close >= 1 && close <= 2;
}

float Rivals::claim(const Pose& pose) const {
  float most = 0;
  for (const Rival& rival : known_)
    most = std::max(most, rival.resemblance * closeness(rival, pose));
  return most;
}

std::optional<Index> Rivals::see(const Pose& pose, float resemblance, bool beside_target) {
  const auto best_by = [&](auto merit) -> Rival& {
    return *std::max_element(known_.begin(), known_.end(),
                             [&](const Rival& a, const Rival& b) { return merit(a) < merit(b); });
  };
  const auto match = [&](const Rival& rival) {
    return rival.unseen >= 1
               ? closeness(rival, pose) * std::min(resemblance / rival.resemblance, 1.f)
               : 0;
  };
  const auto worth = [&](const Rival& rival) {
    return rival.resemblance * (1 - rival.unseen / settings_.memory);
  };
  if (beside_target) crowding_ = std::max(crowding_, resemblance);
  if (Rival& rival = best_by(match); match(rival) > settings_.match) {
    rival.velocity +=
        (place_of(pose) - rival.place) *
        (std::max(settings_.velocity_rate, 1 / std::max(rival.sightings, 1.f)) / rival.unseen);
    blend_in(rival.resemblance, resemblance, 0.25);
    rival.place = rival.seen_at = place_of(pose), rival.unseen = 0, rival.sightings += 1;
    return &rival - known_.data();
  }
  if (!beside_target || !(resemblance > settings_.least_resemblance)) return {};
  Rival& weakest = best_by([&](const Rival& other) { return -worth(other); });
  if (!(worth(weakest) < resemblance)) return {};
  weakest = {place_of(pose), Place::Zero(), place_of(pose), resemblance, 1, 0};
  return &weakest - known_.data();
}

void Rivals::clear(const Pose& pose) {
  for (Rival& rival : known_) {
    if (distance(pose, rival.place) < settings_.reach) rival = {};
  }
}

void Rivals::visit_state(const StateVisitor& visit) {
  static_assert(sizeof(Rival) == 9 * sizeof(float));
  visit.values("rivals", {reinterpret_cast<float*>(known_.data()), Index(known_.size()), 9});
  visit("crowding", crowding_);
}

}  // namespace lassotrack
