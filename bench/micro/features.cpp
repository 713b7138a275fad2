// Sampling and features, for 600 particles of 32×32 samples. The errors here are breaches of an
// exact property; tests/native compares each kernel with a reference.
#include "features/hog.hpp"
#include "features/hsc.hpp"
#include "features/lbp.hpp"
#include "micro/harness.hpp"

namespace lassotrack::micro {
namespace {

constexpr Index kCount = 600, kSide = 32, kCell = 8, kCells = kSide / kCell * kSide / kCell;
constexpr ImageShape kPatch{1, kSide, kSide};

Region region_under(const Picture& picture, const std::vector<Pose>& poses, double growth) {
  return Region::for_patches(frame_of(picture), Bounds::around(poses, growth), poses[0], kSide,
                             false, 1);
}

void sample(const Picture& picture, const std::vector<Pose>& poses, Matrix<float>& patches) {
  const Region region = region_under(picture, poses, 1);
  for (Index i = 0; i < kCount; ++i) region.cut(poses[i].warp(), kPatch, patches.row(i).data());
}

Matrix<float> particle_patches() {
  Matrix<float> patches(kCount, kPatch.size());
  sample(scene(), particles(kCount, 320, 240), patches);
  return patches;
}

void sampling(State& state) {
  const Picture ramp = Row<int>::LinSpaced(256, 0, 255).cast<std::uint8_t>().replicate(256, 1);
  const std::vector<Pose> poses = particles(kCount, 128, 128);
  Matrix<float> patches(kCount, kPatch.size());
  for (auto _ : state) sample(ramp, poses, patches);
  const Eigen::ArrayXd centres = 255 * patches.rowwise().mean().array().cast<double>() + 0.5;
  const double error =
      (centres - Eigen::ArrayXd::NullaryExpr(kCount, [&](Index i) { return poses[i].x; }))
          .abs()
          .maxCoeff();
  report(state, {"position on a ramp, in pixels", error, 0.01});
}

void hog_cells(State& state) {
  const Matrix<float> patches = particle_patches(), negative = -patches;
  Matrix<float> cells(kCount * kCells, kHogChannels), turned = cells;
  for (auto _ : state) hog(patches.data(), kCount, kPatch, kCell, 1, cells.data());
  hog(negative.data(), kCount, kPatch, kCell, 1, turned.data());
  turned.leftCols(9).swap(turned.middleCols(9, 9));
  report(state, {"a negative turns it by 180°", relative_error(turned, cells), 1e-4});
}

void lbp_cells(State& state) {
  const Matrix<float> patches = particle_patches(), turned = patches.rowwise().reverse();
  Matrix<float> cells(kCount * kCells, kLbpBins), others = cells;
  for (auto _ : state) lbp(patches.data(), kCount, kPatch, kCell, 1, cells.data());
  lbp(turned.data(), kCount, kPatch, kCell, 1, others.data());
  // The last two bins are the pattern of all ones and the patterns that are not uniform.
  const auto totals = [](const Matrix<float>& roots) -> Matrix<float> {
    return roots.rightCols(2).cwiseAbs2().reshaped(kCells, 2 * kCount).colwise().sum();
  };
  const double error = relative_error(totals(others), totals(cells));
  report(state, {"a half turn keeps the symmetric bins", error, 1e-3});
}

void hsc_cells(State& state) {
  const Matrix<float> atoms = scene_patches(32, kHscSide, 1).cast<float>();
  const std::vector<Pose> poses = particles(kCount, 320, 240);
  const auto describe = [&](const Picture& picture, Matrix<float>& signs) {
    signs = hsc_map(region_under(picture, poses, 1.5), Bounds::around(poses, 1), poses[0], kSide,
                    in(atoms), {kSide / kCell, 1, 0.5}, 1)
                .describe(poses, 0.5, 1);
    signs.resize(signs.size() / 2, 2);
  };
  Matrix<float> found, swapped;
  for (auto _ : state) describe(scene(), found);
  describe(255 - scene().array(), swapped);
  const double error = relative_error(swapped.rowwise().reverse(), found);
  report(state, {"a negative swaps the signs", error, 1e-2});
}

BENCHMARK(sampling)->Name("sampling/600");
BENCHMARK(hog_cells)->Name("HOG/600");
BENCHMARK(lbp_cells)->Name("LBP/600");
BENCHMARK(hsc_cells)->Name("HSC/600");

}  // namespace
}  // namespace lassotrack::micro
