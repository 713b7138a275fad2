// The default tracker's parts, each on one frame of a 60 px target. The settings are of the usual
// size; the tracker's own are in Python.
#include "micro/harness.hpp"
#include "tracking/colour_search.hpp"
#include "tracking/detector.hpp"
#include "tracking/identity.hpp"
#include "tracking/shape_filter.hpp"
#include "tracking/verifier.hpp"

namespace lassotrack::micro {
namespace {

const Pose kTarget = Pose::of_box({290, 210, 60, 60});
const Window kWindow = Window::around(kTarget, 3.8, 35, 1.6);

// The scene, with everything moved up and to the left.
Frame panned(Index x, Index y) {
  Frame frame = frame_of(scene());
  frame.data += y * frame.row_stride + x, frame.width -= x, frame.height -= y;
  return frame;
}

// The scene with a white target, which is brighter than all else.
const Picture& marked() {
  static const Picture picture = [] {
    Picture canvas = scene().cwiseMin(200);
    canvas.block(210, 290, 60, 60).setConstant(255);
    return canvas;
  }();
  return picture;
}

Region region_of(const Frame& frame) { return kWindow.read(frame, kTarget, kTarget.box(), 1); }

Detector detector_of(const Frame& frame) {
  Detector detector(kWindow, {0.085, 0.02, 0.04, true, 10, 200, 0.85f, 0.02f, 2, 0.25f, 0.05f,
                              0.75f, 0.95f, 0.025f, 0.5f, 2, 2});
  detector.start(region_of(frame), kTarget);
  return detector;
}

void read_region(State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(region_of(frame_of(marked())).grid().x.count);
  Row<float> patch(16);
  region_of(frame_of(marked())).cut(kTarget.stretched(0.8, 0.8).warp(), {1, 4, 4}, patch.data());
  report(state, {"a white patch", (patch.array() - 1).abs().maxCoeff(), 1e-5});
}

void detect_and_learn(State& state) {
  Detector detector = detector_of(panned(0, 0));
  const Region region = region_of(panned(7, 4));
  const Pose found = detector.detect(region, kTarget, Look::kNear, 0, detector).proposals[0].pose;
  for (auto _ : state) {
    const View view = detector.detect(region, kTarget, Look::kNear, 0, detector);
    detector.learn(view, view.proposals[0], 1);
  }
  report(state, {"a known shift, in pixels",
                 std::hypot(found.x + 7 - kTarget.x, found.y + 4 - kTarget.y), 0.7});
}

void colour_model(State& state) {
  const BinImage bins = BinImage::NullaryExpr(
      64, 64, [](Index y, Index x) { return y / 16 % 3 && x / 16 % 3 ? 7 : int(x + 64); });
  const ColourWeights weights = ColourWeights::around_box(64, 64, 32, 32);
  ColourModel model;
  Matrix<float> chances;
  for (auto _ : state)
    model.learn({bins, weights, 0, 0}, 1), chances = model.table().probability(bins, 2);
  report(state, {"a colour of the target alone, and one of the surround",
                 std::max(1 - chances(16, 16), chances(0, 0)), 0.01});
}

void colour_search(State& state) {
  const Detector detector = detector_of(frame_of(marked()));
  std::vector<Blob> blobs;
  for (auto _ : state)
    blobs = find_blobs(frame_of(marked()), detector.colours(), kTarget.at(0, 0),
                       {{0, 0}, {1e4, 1e4}}, 4);
  report(state, {"the target's place, in its sizes", blobs.at(0).pose.distance(kTarget), 0.25});
}

void shape_filter(State& state) {
  const Region region = region_of(panned(0, 0));
  ShapeFilter filter(kTarget, {{.log_size = 0.04}, 11, 26, 0.85, 0.4, 1, 1, 0.55, 0.3, 9});
  filter.follow(region, kTarget, 1, 1);
  ShapeReading reading{};
  for (auto _ : state) reading = filter.follow(region, kTarget + Pose{.log_size = 0.04}, 1, 0);
  report(state, {"a known change of log size", std::abs(reading.change.log_size + 0.04), 0.02});
}

void verifier(State& state) {
  const Region region = region_of(panned(0, 0));
  const auto describer = std::make_shared<Describer>(
      FeatureSettings{{BuiltInFeature::kHog}, true, 1, 24, 6, 12, 4, 6, {}, 0, 0, 0},
      Matrix<float>());
  std::vector<Pose> poses;
  for (int i = 0; i < 64; ++i) {
    const double reach = i < 32 ? 0.05 * i : 50;
    poses.push_back(kTarget + Pose{reach * std::cos(i), reach * std::sin(i)});
  }
  Matrix<float> atoms = describer->describe(region, poses, kTarget, 1)[0], gram(64, 64),
                classifier(2, 64);
  const Row<std::int64_t> labels =
      Row<std::int64_t>::NullaryExpr(64, [](Index i) { return i / 32; });
  mjdl_regress<float>({{out(atoms), out(gram), out(classifier), in(atoms)}}, {labels.data(), 64},
                      {0.1, false}, 0.01, 1);
  Verifier judge(describer, {{atoms, gram, classifier, atoms}},
                 {{{0.1, false}, 0.05, 1e-4, 0.2}, 0.02, 0.4, 0.5, 1.6, 2, 15});
  const std::vector<Pose> seen{kTarget, poses[40], poses[50]};
  const std::vector<float> margins = judge.judge(region, seen).margins;
  std::uint64_t seed = 0;
  for (auto _ : state) judge.learn(region, kTarget, judge.judge(region, seen), 0, {1}, ++seed);
  report(state, {"margins of 1 and −1",
                 std::max(std::abs(margins[0] - 1), std::abs(margins[1] + 1)), 0.3});
}

Motion still_motion(const Region& region) {
  return CameraMotion().measure(region, kTarget.box(), kTarget.box());
}

void camera_motion(State& state) {
  CameraMotion camera;
  camera.advance(still_motion(region_of(panned(0, 0))));
  const Region region = region_of(panned(23, 9));
  Point back = Point::Zero();
  for (auto _ : state) back = camera.measure(region, kTarget.box(), kTarget.box()).back({320, 240});
  report(state, {"a known pan, in pixels", (back - Point(343, 249)).matrix().norm(), 0.3});
}

void identity(State& state) {
  const Region region = region_of(panned(0, 0));
  const Motion motion = still_motion(region);
  Identity known({{0.5f, 0.02f, 60, 0.15f, 0.25f, 0.01f, 0.97f, 0.15f},
                  true,
                  0.15f,
                  0.75f,
                  0.35f,
                  2,
                  3,
                  10,
                  0.05f,
                  8});
  known.place(region, kTarget, true);
  Gallery gallery({0.4f, 0.04f, 8, 0.1f});
  gallery.place(region, kTarget);
  Row<float> evidence;
  for (auto _ : state) {
    const Expectation expected =
        known.expect(motion, kTarget, 0, 1, 0, kTarget, region.frame_size());
    const Sighting seen = known.sight(std::make_shared<Looks>(region, kTarget, gallery), kTarget,
                                      Look::kNear, {kTarget, 0, 0, 1, 1, 1, 1, 1, 1, 0}, 1.f);
    evidence = known.evidence(expected, motion, seen, region.frame_size());
  }
  report(state, {"the target is like itself", std::abs(evidence[kContinuity] - 1), 1e-5});
}

void local_features(State& state) {
  const Portrait portrait = portrait_of(region_of(panned(0, 0)), kTarget);
  const LocalFeatures model(portrait);
  LocalMatch match;
  for (auto _ : state) benchmark::DoNotOptimize(match = model.match(LocalFeatures(portrait)));
  report(state, {"a thing matches itself", 1 - match.diversity + match.divergence, 1e-2});
}

void gallery(State& state) {
  const Region region = region_of(panned(0, 0));
  const Portrait portrait = portrait_of(region, kTarget);
  Gallery known({0.4f, 1e-4f, 8, 0.1f});
  known.place(region, kTarget);
  float score = 0;
  for (auto _ : state) score = known.recognise(signature_of(portrait))->score;
  report(state, {"a sample scores its label", std::abs(score - 1), 1e-2});
}

BENCHMARK(read_region)->Name("region");
BENCHMARK(detect_and_learn)->Name("translation filter, detect and learn");
BENCHMARK(colour_model)->Name("colour model, learn and apply");
BENCHMARK(colour_search)->Name("colour search");
BENCHMARK(shape_filter)->Name("shape filter");
BENCHMARK(verifier)->Name("verifier, judge three and learn");
BENCHMARK(camera_motion)->Name("camera motion");
BENCHMARK(local_features)->Name("local features, describe and match");
BENCHMARK(gallery)->Name("gallery, describe and score");
BENCHMARK(identity)->Name("identity evidence");

}  // namespace
}  // namespace lassotrack::micro
