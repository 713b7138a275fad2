#include "features/hsc.hpp"

#include <cstdint>

#include "coding/omp.hpp"

namespace lassotrack {
namespace {

constexpr Index kHscMargin = kHscSide / 2;

}  // namespace

Matrix<float> pixel_patches(MatrixIn<float> image) {
  require(std::min(image.rows(), image.cols()) >= kHscSide, "an image of ", image.cols(), "x",
          image.rows(), " is smaller than a patch");
  const Index height = image.rows() - 2 * kHscMargin, width = image.cols() - 2 * kHscMargin;
  Matrix<float> patches(height * width, kHscSide * kHscSide);
  using Patch = Eigen::Matrix<float, kHscSide, kHscSide, Eigen::RowMajor>;
  Row<float> columns;
  for (Index y = 0; y < height; ++y) {
    columns = image.middleRows<kHscSide>(y).colwise().sum() / float(kHscSide * kHscSide);
    for (Index x = 0; x < width; ++x) {
      Eigen::Map<Patch>(patches.row(y * width + x).data()) =
          image.block<kHscSide, kHscSide>(y, x).array() - columns.segment<kHscSide>(x).sum();
    }
  }
  return patches;
}

HistogramMap hsc_map(const Region& region, const Bounds& bounds, const Pose& reference,
                     Index samples, MatrixIn<float> atoms, const HscSettings& settings,
                     int threads) {
  require(atoms.cols() == kHscSide * kHscSide && settings.nonzeros > 0 &&
              settings.nonzeros <= atoms.rows(),
          "HSC cannot have ", settings.nonzeros, " non-zeros over ", atoms.rows(), " atoms of ",
          atoms.cols(), " values");
  HistogramMap map(bounds, reference, samples, settings.cells, 2 * atoms.rows());
  const Matrix<float> patches = pixel_patches(in(map.picture(region, 1, kHscMargin)));
  Matrix<std::int32_t> bins = Matrix<std::int32_t>::Zero(patches.rows(), settings.nonzeros);
  Matrix<float> magnitudes = Matrix<float>::Zero(patches.rows(), settings.nonzeros);
  omp<float>(in(patches), atoms, settings.nonzeros, threads,
             [&](Index pixel, const SparseCode<float>& code) {
               for (Index k = 0; k < code.size(); ++k) {
                 bins(pixel, k) = std::int32_t(2 * code.atoms[k] + (code.values[k] < 0));
                 magnitudes(pixel, k) = std::abs(code.values[k]);
               }
             });
  map.pool([&](Index pixel, float* histogram) {
    for (Index k = 0; k < bins.cols(); ++k) {
      histogram[bins(pixel, k)] += magnitudes(pixel, k);
    }
  });
  return map;
}

}  // namespace lassotrack
