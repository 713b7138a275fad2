#include "tracking/observer.hpp"

#include "bindings/parts.hpp"

namespace lassotrack {
namespace {

Identity make_identity(const py::object& options, const py::object& tuning) {
  const auto tuned = settings_of(tuning);
  return Identity({.rivals = {.reach = tuned("rival_reach"),
                              .drift = tuned("rival_drift"),
                              .memory = tuned("rival_memory"),
                              .match = tuned("rival_match"),
                              .least_resemblance = tuned("least_resemblance"),
                              .crowding_decay = tuned("crowding_decay"),
                              .coasting = tuned("coasting"),
                              .velocity_rate = tuned("velocity_rate")},
                   .colour = settings_of(options)("colour"),
                   .habit_rate = tuned("habit_rate"),
                   .rigid_match = tuned("rigid_match"),
                   .deforming_match = tuned("deforming_match"),
                   .unmistakable_odds = tuned("unmistakable_odds"),
                   .collapse_odds = tuned("collapse_odds"),
                   .clutter_lag = tuned("clutter_lag"),
                   .clutter_decay = tuned("clutter_decay"),
                   .features_lag = tuned("features_lag")});
}

Gallery make_gallery(const py::object& tuning) {
  const auto tuned = settings_of(tuning);
  return Gallery({.width = tuned("kernel_width"),
                  .penalty = tuned("gallery_penalty"),
                  .lag = tuned("gallery_lag"),
                  .least_error = tuned("least_error")});
}

// Keeps alive what the observer refers to.
struct OwningObserver : Observer {
  py::tuple owners;
  // Found as the frame is read, since each release of the GIL costs other threads time.
  std::vector<Candidate> nearby = {};
};

std::unique_ptr<OwningObserver> make_observer(const py::array& image, Levels levels,
                                              const py::object& models, const py::object& network,
                                              const Pose& expected, const Pose& last,
                                              const Pose& first, Index lost_for, float shake,
                                              int threads) {
  const Frame frame = frame_in(image, levels);
  const py::tuple owners = py::make_tuple(
      models.attr("detector"), models.attr("earlier"), models.attr("verifier"),
      models.attr("camera"), models.attr("gallery"), models.attr("identity"), network, image);
  const Parts parts{owners[0].cast<Detector&>(), owners[1].cast<Detector&>(),
                    owners[2].cast<Verifier*>(), owners[3].cast<CameraMotion&>(),
                    owners[4].cast<Gallery&>(),  owners[5].cast<Identity&>(),
                    network.cast<Perceptron&>()};
  auto [observer, nearby] = released([&] {
    Observer made(frame, parts, expected, last, first, lost_for, shake, threads);
    return std::pair(made, made.near());
  });
  return std::unique_ptr<OwningObserver>(
      new OwningObserver{std::move(observer), owners, std::move(nearby)});
}

Pose placed(const Observer& observer, const Place& place) {
  return observer.expectation().pose.at(place[0], place[1]);
}

std::vector<Pose> py_rivals(const OwningObserver& observer, float resemblance, float unseen) {
  std::vector<Pose> poses;
  for (const auto& rival : observer.expectation().rivals.known()) {
    if (rival.resemblance > resemblance && rival.unseen > unseen)
      poses.push_back(placed(observer, rival.place));
  }
  return poses;
}

using Candidates = std::vector<const Candidate*>;

void see_others(Identity& identity, const Candidates& others, bool beside_target) {
  for (const Candidate* other : others) {
    require(other, "a candidate cannot be None");
    identity.see_other(other->sighting, beside_target);
  }
}

auto py_teach(const Candidate& target, const Candidates& others, std::optional<Verifier*> verifier,
              std::uint64_t seed, Detector& detector, double trust, const Pose& lead, bool exact,
              const std::vector<std::tuple<ShapeFilter*, double, bool>>& shapes) {
  std::vector<ShapeTurn> turns;
  for (const auto& [filter, rate, taken] : shapes) {
    require(filter, "a shape filter cannot be None");
    turns.push_back({*filter, rate, taken});
  }
  return teach(target, others, verifier.value_or(nullptr), seed, detector, trust, lead, exact,
               turns);
}

template <AppearanceKind Kind>
float appearance(const Candidate& candidate) {
  return candidate.sighting.appearance[Kind];
}

}  // namespace

void bind_observer(py::module_& module) {
  py::class_<Candidate>(module, "Candidate", "cpp/tracking/observer.hpp")
      .def_readonly("odds", &Candidate::odds)
      .def_property_readonly("pose", [](const Candidate& c) { return c.sighting.proposal.pose; })
      .def_property_readonly("is_near",
                             [](const Candidate& c) { return c.sighting.look == Look::kNear; })
      .def_property_readonly("is_placed",
                             [](const Candidate& c) { return c.sighting.look != Look::kAnywhere; })
      .def_property_readonly("offset", [](const Candidate& c) { return c.sighting.offset; })
      .def_property_readonly(
          "region", [](const Candidate& c) -> const Region& { return *c.observation->region; })
      .def_property_readonly(
          "evidence",
          [](const Candidate& c) { return std::vector(c.evidence.begin(), c.evidence.end()); })
      .def_property_readonly("response", appearance<kResponse>)
      .def_property_readonly("recalled_response", appearance<kRecalledResponse>)
      .def_property_readonly("likeness", appearance<kLikeness>)
      .def_property_readonly("first_look", appearance<kFirstLook>)
      .def_property_readonly("core", appearance<kCore>)
      .def("teach", py_teach, "others"_a, "verifier"_a, "seed"_a, "detector"_a, "trust"_a, "lead"_a,
           "exact"_a, "shapes"_a, WithoutGil());
  py::class_<OwningObserver>(module, "Observer", "cpp/tracking/observer.hpp")
      .def(py::init(&make_observer), "frame"_a, "levels"_a, "models"_a, "network"_a, "expected"_a,
           "last"_a, "first"_a, "lost_for"_a, "shake"_a, "threads"_a)
      .def_property_readonly("motion",
                             [](const OwningObserver& o) -> const Motion& { return o.motion(); })
      .def_property_readonly("expected",
                             [](const OwningObserver& o) { return o.expectation().pose; })
      .def_property_readonly(
          "last_seen",
          [](const OwningObserver& o) { return placed(o, o.expectation().course.last_seen); })
      .def_property_readonly(
          "reckoned",
          [](const OwningObserver& o) { return placed(o, o.expectation().course.reckoned); })
      .def(
          "recalling",
          [](const OwningObserver& o, const py::object& identity, const Pose& pose,
             Index lost_for) {
            return OwningObserver{o.recalling(identity.cast<Identity&>(), pose, lost_for),
                                  py::make_tuple(o.owners, identity)};
          },
          "identity"_a, "pose"_a, "lost_for"_a)
      .def(
          "recalled_odds",
          [](const OwningObserver& o, const Candidate& c) { return o.recalled_odds(c); },
          "candidate"_a)
      .def("rivals", py_rivals, "resemblance"_a, "unseen"_a)
      .def("near", [](const OwningObserver& o) { return o.nearby; })
      .def(
          "look",
          [](const OwningObserver& o, const Pose& pose, Look look) { return o.look(pose, look); },
          "pose"_a, "look"_a, WithoutGil());
  bind_part<Gallery>(module, "Gallery", "cpp/tracking/gallery.hpp")
      .def(py::init(&make_gallery), "tuning"_a)
      .def("place", &Gallery::place, "region"_a, "pose"_a)
      .def("learn", teach_gallery, "best"_a, "others"_a, "sure"_a)
      .def(
          "disown",
          [](Gallery& gallery, const Candidate& c) { gallery.disown(c.sighting.looks->signature); },
          "mistaken"_a)
      .def("retract", &Gallery::retract);
  bind_part<Identity>(module, "Identity", "cpp/tracking/identity.hpp")
      .def(py::init(&make_identity), "options"_a, "tuning"_a)
      .def_property_readonly("deformation", &Identity::deformation)
      .def(
          "hold",
          [](Identity& identity, const OwningObserver& o, const Candidate& target, const Pose& pose,
             float match, bool jump) {
            identity.hold(o.expectation(), o.motion(), *target.observation->region, target.sighting,
                          pose, match, jump);
          },
          "observer"_a, "target"_a, "pose"_a, "match"_a, "jump"_a)
      .def(
          "lose",
          [](Identity& identity, const OwningObserver& o) { identity.lose(o.expectation()); },
          "observer"_a)
      .def("see_others", see_others, "others"_a, "beside_target"_a)
      .def("place", &Identity::place, "region"_a, "pose"_a, "far"_a)
      .def("move", &Identity::move, "pose"_a);
  module.def(
      "read_around",
      [](const py::array& image, Levels levels, const Detector& detector, const Pose& pose) {
        const Frame frame = frame_in(image, levels);
        return released([&] { return read_around(frame, detector, pose, 1); });
      },
      "frame"_a, "levels"_a, "detector"_a, "pose"_a);
}

}  // namespace lassotrack
