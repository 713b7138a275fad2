#include "tracking/observer.hpp"

#include "tracking/upright_box.hpp"

namespace lassotrack {

Region read_around(const Frame& frame, const Detector& detector, const Pose& pose, int threads) {
  return detector.window().read(frame, pose, CameraMotion::scene_around(inner_box(pose)), threads);
}

std::pair<Pose, std::vector<double>> teach(const Candidate& target,
                                           const std::vector<const Candidate*>& others,
                                           Verifier* verifier, std::uint64_t seed,
                                           Detector& detector, double trust, const Pose& lead,
                                           bool exact, const std::vector<ShapeTurn>& shapes) {
  const Observation& seen = *target.observation;
  const Proposal& proposal = target.sighting.proposal;
  (proposal.pose + lead).warp();  // refuses one that is not finite
  std::vector<Index> rivals;
  for (const Candidate* other : others) {
    if (other && other->observation == target.observation && rivals.empty())
      rivals.push_back(other->number);
  }
  if (verifier)
    verifier->learn(*seen.region, proposal.pose, seen.verdict, target.number, rivals, seed);
  const Warp warp = seen.view.pose.warp();
  const auto along = [&](const Point& side) {
    return std::clamp((Point(lead.x, lead.y) * side).sum() / side.square().sum(), -0.5, 0.5);
  };
  Proposal led = proposal;
  led.x += along(warp.across) * detector.window().box_width;
  led.y += along(warp.down) * detector.window().box_height;
  detector.learn(seen.view, led, trust);
  Pose change;
  std::vector<double> matches;
  for (const auto& [filter, rate, taken] : shapes) {
    const ShapeReading reading =
        exact ? filter.follow(*seen.region, proposal.pose + lead, 0, trust * rate)
              : filter.follow(*seen.region, proposal.pose + change,
                              std::clamp(proposal.response, 0.f, 1.f), trust * rate, lead);
    if (taken) change = change + reading.change;
    matches.push_back(reading.match);
  }
  return {exact ? lead : change, matches};
}

void teach_gallery(Gallery& gallery, const Candidate& best,
                   const std::vector<const Candidate*>& others, bool sure) {
  const Looks& own = *best.sighting.looks;
  if (sure && own.recognition) gallery.add_target(own.portrait, own.signature, *own.recognition);
  if (sure && !own.recognition)
    gallery.place(*best.observation->region, best.sighting.proposal.pose);
  for (const Candidate* other : others) {
    require(other, "a candidate cannot be None");
    const Looks& looks = *other->sighting.looks;
    if (looks.recognition) gallery.add_other(looks.signature, *looks.recognition, sure);
  }
  gallery.advance();
}

Observer::Observer(const Frame& frame, const Parts& parts, const Pose& expected, const Pose& last,
                   const Pose& first, Index lost_for, float shake, int threads)
    : frame_(frame),
      parts_(parts),
      threads_(threads),
      region_(std::make_shared<Region>(read_around(frame, parts.detector, expected, threads))),
      motion_(std::make_shared<Motion>(
          parts.camera.measure(*region_, inner_box(expected), inner_box(last)))),
      first_(first),
      expectation_(parts.identity.expect(*motion_, expected, lost_for, parts.detector.youth(),
                                         shake, first, region_->frame_size())) {}

Observer::Observer(const Observer& other, const Parts& parts, const Expectation& expectation)
    : frame_(other.frame_),
      parts_(parts),
      threads_(other.threads_),
      region_(other.region_),
      motion_(other.motion_),
      first_(other.first_),
      expectation_(expectation) {}

Observer Observer::recalling(const Identity& identity, const Pose& pose, Index lost_for) const {
  const Detector& earlier = parts_.earlier;
  Expectation expected =
      identity.expect(*motion_, pose, lost_for, earlier.youth(),
                      expectation_.shake * float(pose.size()), first_, region_->frame_size());
  const Point place =
      expected.course.reckoned.transpose().cast<double>().max(0).min(region_->frame_size());
  expected.pose = pose.at(place[0], place[1]);
  return {
      *this,
      {earlier, earlier, parts_.verifier, parts_.camera, parts_.gallery, identity, parts_.network},
      expected};
}

std::vector<Candidate> Observer::look(const Pose& pose, Look look) const {
  // A window of the search is only detected in, so it needs no more than itself.
  return weigh(std::make_shared<Region>(
                   look == Look::kAnywhere
                       ? parts_.detector.window().read(frame_, pose, pose.box(), threads_)
                       : read_around(frame_, parts_.detector, pose, threads_)),
               pose, look);
}

float Observer::recalled_odds(const Candidate& candidate) const {
  Proposal proposal = candidate.sighting.proposal;
  proposal.response = proposal.recalled_response, proposal.likeness = proposal.recalled_likeness;
  const auto margin =
      parts_.verifier ? std::optional(candidate.sighting.appearance[kMargin]) : std::nullopt;
  return evidence_and_odds(parts_.identity.sight(candidate.sighting.looks, proposal.pose,
                                                 Look::kCentre, proposal, margin))
      .second;
}

std::pair<Row<float>, float> Observer::evidence_and_odds(const Sighting& seen) const {
  const Row<float> evidence =
      parts_.identity.evidence(expectation_, *motion_, seen, region_->frame_size());
  const float odds =
      parts_.identity.guarded(parts_.network.apply(evidence)(0, 0), expectation_, seen);
  return {evidence, std::isfinite(odds) ? odds : -1e3f};
}

std::vector<Candidate> Observer::weigh(std::shared_ptr<const Region> region, const Pose& pose,
                                       Look look) const {
  const auto observation = std::make_shared<Observation>();
  observation->region = region;
  observation->view =
      parts_.detector.detect(*region, pose, look, parts_.identity.deformation(), parts_.earlier);
  const std::vector<Proposal>& proposals = observation->view.proposals;
  if (parts_.verifier) {
    std::vector<Pose> poses;
    for (const Proposal& proposal : proposals) poses.push_back(proposal.pose);
    observation->verdict = parts_.verifier->judge(*region, poses);
  }
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < proposals.size(); ++i) {
    const auto margin =
        parts_.verifier ? std::optional(observation->verdict.margins[i]) : std::nullopt;
    const Sighting seen =
        parts_.identity.sight(std::make_shared<Looks>(*region, proposals[i].pose, parts_.gallery),
                              pose, look, proposals[i], margin);
    const auto [evidence, odds] = evidence_and_odds(seen);
    candidates.push_back({seen, evidence, odds, observation, Index(i)});
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.odds > b.odds; });
  return candidates;
}

}  // namespace lassotrack
