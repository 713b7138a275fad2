#include "tracking/identity.hpp"

namespace lassotrack {
namespace {

constexpr Index kPlane = Thumbnail::SizeAtCompileTime / 3;
constexpr float kFaintEnergy = 1e-4f * 3 * kPlane;

// Less each plane's mean.
Thumbnail pattern_of(Thumbnail thumbnail) {
  for (Index at = 0; at < thumbnail.size(); at += kPlane)
    thumbnail.segment<kPlane>(at) -= thumbnail.segment<kPlane>(at).mean();
  return thumbnail;
}

Thumbnail unit_pattern(const Thumbnail& thumbnail) {
  const Thumbnail pattern = pattern_of(thumbnail);
  return pattern * (1 / std::sqrt(pattern.square().sum() + kFaintEnergy));
}

// The correlation of two thumbnails' patterns, and their mean difference beside their contrast.
std::pair<float, float> compare(const Thumbnail& first, const Thumbnail& second) {
  const Thumbnail a = pattern_of(first), b = pattern_of(second);
  const float energy = a.square().sum() + kFaintEnergy, other = b.square().sum() + kFaintEnergy,
              gap = (first - second).square().sum();
  return {((a * b).sum() + kFaintEnergy) / std::sqrt(energy * other),
          std::sqrt(gap / (gap + energy))};
}

// Of the box, or of the frame where that is the smaller.
float share_in_frame(const Pose& pose, const Point& frame_size) {
  const Bounds box = Bounds::around(pose.warp());
  return float(
      ((box.high.min(frame_size) - box.low.max(0)).max(1e-6) / (box.high - box.low).min(frame_size))
          .prod());
}

// From twice the resolution, since the region is not blurred enough for so few samples.
Thumbnail thumbnail_of(const Portrait& portrait) {
  Thumbnail thumbnail;
  halve(portrait.data(), 3 * kPortraitShape.height, kPortraitShape.width, thumbnail.data());
  return thumbnail;
}

}  // namespace

Looks::Looks(const Region& region, const Pose& pose, const Gallery& gallery)
    : portrait(portrait_of(region, pose)),
      thumbnail(thumbnail_of(portrait)),
      features(portrait),
      signature(signature_of(portrait)),
      recognition(gallery.recognise(signature)) {}

Identity::Identity(const IdentitySettings& settings)
    : settings_(settings), rivals_(settings.rivals) {
  usual_ << 1, 1, 1, 1, 0.7f, 0.4f, 0.85f, 0.45f, 0.85f, 1.2f, 0.4f, 1.2f, 0.4f, 0.85f, 0.85f;
  rival_looks_.setZero(), clutter_.setConstant(0.2f);
}

Identity::Strengths Identity::strengths_of(const Appearance& seen) {
  return {seen[kResponse], resemblance(seen),
          std::max(seen[kContinuity], seen[kFirstLook]) * std::min(seen[kLikeness], 1.f),
          std::max(seen[kDiversity], seen[kFirstDiversity]), seen[kScore]};
}

// The best correlation with a rival's pattern, and at least one that chance would give.
float Identity::rival_look(const Thumbnail& seen) const {
  const Thumbnail pattern = unit_pattern(seen);
  float best = 0.3f;
  for (Index slot = 0; slot < Rivals::kSlots; ++slot) {
    if (rivals_.known()[slot].resemblance > 0)
      best = std::max(best, rival_looks_.row(slot).dot(pattern.matrix()));
  }
  return best;
}

Expectation Identity::expect(const Motion& motion, const Pose& pose, Index lost_for, float youth,
                             float shake, const Pose& first, const Point& frame_size) const {
  require(lost_for >= 0 && shake >= 0, "cannot be lost for ", lost_for, " frames with a shake of ",
          shake);
  Expectation expected{pose,
                       course_,
                       rivals_,
                       std::max(motion.upheaval(), lost_for ? upheaval_ : 0),
                       lost_for,
                       youth,
                       std::min(shake / float(pose.size()), 100.f),
                       share_in_frame(first, frame_size)};
  expected.course.carry(motion,
                        std::pow(settings_.rivals.coasting, float(std::min<Index>(lost_for, 500))));
  expected.rivals.carry(motion, lost_for == 0);
  return expected;
}

Sighting Identity::sight(std::shared_ptr<const Looks> looks, const Pose& centre, Look look,
                         const Proposal& proposal, std::optional<float> margin) const {
  Sighting seen{proposal, look, distance(centre, place_of(proposal.pose)), looks, {}};
  const float response = std::min(proposal.response, 1.3f),
              typical = std::clamp(1.3f * response, 0.f, 1.f);
  const auto [continuity, difference] = learned_ ? compare(last_, seen.looks->thumbnail)
                                                 : std::pair(0.85f * typical, 1 - 0.55f * typical);
  const auto match = [&](const LocalFeatures& model) {
    return learned_ ? model.match(looks->features)
                    : LocalMatch{0.2f + 0.4f * typical, 1.2f - 0.8f * typical};
  };
  const LocalMatch earlier = match(earlier_features_), first = match(first_features_);
  const auto likeness = [&](float value) {
    return settings_.colour ? std::min(value, 1.2f) : typical;
  };
  const Recognition known =
      looks->recognition.value_or(Recognition{0.85f * typical, 0.85f * typical});
  seen.appearance << response, std::min(proposal.recalled_response, 1.3f),
      likeness(proposal.likeness), likeness(proposal.recalled_likeness),
      margin.value_or(1.7f * response - 0.85f), settings_.colour ? proposal.core : 0.4f * typical,
      continuity, difference, learned_ ? compare(first_, seen.looks->thumbnail).first : continuity,
      2 * earlier.diversity, earlier.divergence, 2 * first.diversity, first.divergence, known.score,
      known.strict_score;
  return seen;
}

Row<float> Identity::evidence(const Expectation& expected, const Motion& motion,
                              const Sighting& seen, const Point& frame_size) const {
  const Pose& pose = seen.proposal.pose;
  const Course& course = expected.course;
  const Appearance change = seen.appearance - usual_;
  // Nothing is known of the target's speed before its first step, so that may be a long one.
  const auto from = [&](const Place& place) {
    return distance(pose, place) / (course.steps < 1 ? 5.f : 1.f);
  };
  const float surprise = from(place_of(expected.pose)), off_course = from(course.reckoned);
  const float leeway = 0.1f + expected.shake, usual_surprise = std::abs(course.surprise);
  const auto in_frame = [&](const Pose& at) {
    return std::min(share_in_frame(at, frame_size) / expected.first_share, 1.f);
  };
  const auto log1p = [](float value) { return std::log1p(std::abs(value)); };
  const Strengths lead = strengths_of(seen.appearance) - clutter_.row(0);
  Row<float> values(kEvidence);
  values << seen.appearance.head<kScore>().matrix(), change[kResponse], change[kRecalledResponse],
      change[kLikeness], change[kMargin], 2 * change[kCore], 2 * change[kContinuity],
      2 * change[kDifference], change[kFirstLook], change[kDiversity] + change[kFirstDiversity],
      change[kDivergence] + change[kFirstDivergence],
      settings_.colour ? seen.proposal.surround : 1 - motion.upheaval(),
      float(seen.look == Look::kAnywhere), seen.offset,
      // Where it is,
      log1p(5 * surprise), log1p(surprise / leeway), log1p(5 * off_course),
      log1p(off_course / (0.1f + usual_surprise)), log1p(5 * from(course.last_seen)),
      4 * motion.stirring(pose) - 2, 2 * expected.rivals.claim(pose), in_frame(pose),
      // and what all sightings of the frame share.
      float(expected.lost_for > 0), log1p(float(std::min<Index>(expected.lost_for, 200))) / 3,
      expected.youth, deformation(), 4 * stirring_ - 2, 4 * usual_stirring_ - 2,
      log1p(20 * course.speed(expected.pose)), log1p(20 * course.usual_speed),
      log1p(20 * usual_surprise), std::log(10 * leeway), expected.rivals.crowding(),
      2 * motion.upheaval(), 2 * expected.upheaval,
      in_frame(expected.pose.at(course.reckoned[0], course.reckoned[1])),
      float(std::clamp(expected.pose.log_size, 2.0, 5.0) - 3.5) / 2,
      2 * expected.rivals.claim(expected.pose),
      // How it compares with the other things that have been seen.
      2 * lead.head<4>().matrix(),
      2 * (rival_look(seen.looks->thumbnail) - seen.appearance[kContinuity]), 3 * lead[4],
      (3 * seen.appearance.tail<2>() - 1.5f).matrix(), 3 * change.tail<2>().matrix();
  return values = values.cwiseMax(-8).cwiseMin(8);
}

float Identity::guarded(float odds, const Expectation& expected, const Sighting& seen) const {
  const auto ramp = [](float value, float low, float high) {
    return std::clamp((value - low) / (high - low), 0.f, 1.f);
  };
  const Pose& pose = seen.proposal.pose;
  const float response = seen.appearance[kResponse], continuity = seen.appearance[kContinuity];
  if (expected.lost_for > 0 || distance(pose, place_of(expected.pose)) > 1) {
    const float alike = ramp(std::max(continuity, seen.appearance[kFirstLook]), 0.75f, 0.9f) *
                        ramp(response, 0.6f, 0.8f);
    const float crowded = !expected.rivals.accounted_for() *
                          ramp(expected.rivals.crowding(), 0.4f, 0.7f) *
                          ramp(distance(pose, expected.course.reckoned), 1, 2.5f);
    odds += alike * std::max(settings_.unmistakable_odds -
                                 6 * (crowded + expected.rivals.claim(pose)) - odds,
                             0.f);
  }
  const float rigidity = (1 - deformation()) * ramp(expected.course.steps, 0, 4);
  return odds - settings_.collapse_odds * rigidity * rigidity * ramp(response, 0.65f, 0.35f) *
                    ramp(continuity, 0.7f, 0.5f);
}

void Identity::hold(const Expectation& expected, const Motion& motion, const Region& region,
                    const Sighting& seen, const Pose& pose, float match, bool jump) {
  lose(expected);
  const float weight = jump ? 0 : std::clamp(seen.appearance[kResponse], 0.f, 1.f);
  course_.pass_through(pose, float(expected.lost_for) + 1,
                       weight * weight * settings_.rivals.velocity_rate);
  blend_in(usual_, seen.appearance, settings_.habit_rate);
  const float stirring = motion.stirring(pose);
  blend_in(stirring_, stirring, settings_.habit_rate);
  blend_in(usual_stirring_, stirring, std::max(0.02f, 1 / course_.steps));
  blend_in(deformation_,
           std::clamp((settings_.rigid_match - match) /
                          (settings_.rigid_match - settings_.deforming_match),
                      0.f, 1.f),
           0.5);
  if (deformation_ < 1e-6f) deformation_ = 0;
  if (!learned_) start(region, seen.proposal.pose);
  last_ = seen.looks->thumbnail;
  if (++features_age_ < settings_.features_lag) return;
  earlier_features_ = latest_features_, features_age_ = 0;
  latest_features_ = LocalFeatures(portrait_of(region, pose));
}

void Identity::lose(const Expectation& expected) {
  course_ = expected.course, rivals_ = expected.rivals, upheaval_ = expected.upheaval;
  if (++clutter_age_ < settings_.clutter_lag) return;
  clutter_.row(0) = clutter_.row(1).max((1 - settings_.clutter_decay) * clutter_.row(0)).max(0.1f);
  clutter_.row(1) = clutter_.row(2), clutter_.row(2).setZero(), clutter_age_ = 0;
}

void Identity::see_other(const Sighting& seen, bool beside_target) {
  const auto slot = rivals_.see(seen.proposal.pose, resemblance(seen.appearance), beside_target);
  if (slot && beside_target) rival_looks_.row(*slot) = unit_pattern(seen.looks->thumbnail);
  const Index row = beside_target ? 0 : 2;
  clutter_.row(row) = clutter_.row(row).max(strengths_of(seen.appearance));
}

void Identity::start(const Region& region, const Pose& pose) {
  const Portrait portrait = portrait_of(region, pose);
  first_features_ = earlier_features_ = latest_features_ = LocalFeatures(portrait);
  first_ = thumbnail_of(portrait), learned_ = 1;
}

void Identity::place(const Region& region, const Pose& pose, bool far) {
  last_ = thumbnail_of(portrait_of(region, pose));
  if (!learned_) start(region, pose);
  if (far) course_ = {};
  course_.last_seen = course_.reckoned = place_of(pose);
  rivals_.clear(pose);
}

void Identity::move(const Pose& pose) {
  pose.warp();
  course_ = {}, rivals_ = Rivals(settings_.rivals);
  course_.last_seen = course_.reckoned = place_of(pose);
}

void Identity::visit_state(const StateVisitor& visit) {
  course_.visit_state(visit), rivals_.visit_state(visit);
  visit("usual", usual_), visit("first", first_), visit("last", last_), visit("learned", learned_);
  first_features_.visit_state(visit.within("first_"));
  earlier_features_.visit_state(visit.within("earlier_"));
  latest_features_.visit_state(visit.within("latest_")), visit("features_age", features_age_);
  visit("stirring", stirring_), visit("usual_stirring", usual_stirring_);
  visit("rival_looks", rival_looks_), visit("clutter", clutter_),
      visit("clutter_age", clutter_age_);
  visit("deformation", deformation_), visit("upheaval", upheaval_);
}

}  // namespace lassotrack
