#include "features/colour.hpp"

#include <algorithm>
#include <cstdint>

namespace lassotrack {
namespace {

Matrix<float> cell_means(const float* plane, ImageShape shape, Index cell) {
  const MatrixIn<float> pixels(plane, shape.height, shape.width);
  Matrix<float> means = Matrix<float>::Zero(shape.height / cell, shape.width / cell);
  Row<float> sums;
  for (Index row = 0; row < means.rows(); ++row) {
    sums = pixels.row(row * cell);
    for (Index y = 1; y < cell; ++y) sums += pixels.row(row * cell + y);
    for (Index x = 0; x < cell; ++x) {
      for (Index column = 0; column < means.cols(); ++column) {
        means(row, column) += sums[column * cell + x];
      }
    }
  }
  return means / float(cell * cell);
}

}  // namespace

void opponent_cells(const float* image, ImageShape shape, Index cell, float* cells) {
  shape.check(cell);
  require(shape.channels == 3, "opponent colours need a colour image");
  const Matrix<float> blue = cell_means(image, shape, cell);
  const Matrix<float> green = cell_means(image + shape.plane(), shape, cell);
  const Matrix<float> red = cell_means(image + 2 * shape.plane(), shape, cell);
  for (Index i = 0; i < blue.size(); ++i) {
    opponent_colours(blue(i), green(i), red(i),
                     [&](Index k, float value) { cells[3 * i + k] = value; });
  }
}

void name_colours(MatrixOut<float> planes) {
  static const Eigen::Array<float, kHues, 1> kAngles =
      Eigen::Array<float, kHues, 1>::LinSpaced(0, kHues - 1) * float(2 * kPi / kHues);
  static const Eigen::Array<float, kHues, 1> kCosines = kAngles.cos(), kSines = kAngles.sin();
  using Plane = Eigen::Array<float, 1, Eigen::Dynamic>;
  const Plane lightness = planes.row(0), a = 0.866f * planes.row(1), b = planes.row(2);
  const Plane chroma2 = a.square() + b.square() + 1e-12f;
  const Plane saturation = chroma2 / (chroma2 + (0.03f + 0.2f * lightness).square());
  const Plane weight = 0.7f * saturation / chroma2.square();
  for (Index hue = 0; hue < kHues; ++hue) {  // the fourth power of the cosine to each hue
    planes.row(3 + hue) = (kCosines[hue] * a + kSines[hue] * b).max(0).square().square() * weight;
  }
  for (Index gray = 0; gray < kGrays; ++gray) {
    const float level = 0.1f + 0.3f * float(gray);
    planes.row(3 + kHues + gray) =
        (1 - (lightness - level).abs() * (1 / 0.3f)).max(0) * (1 - saturation);
  }
}

void colour_bins(const float* image, Index pixels, std::int32_t* __restrict bins) {
  constexpr auto scale = float(kColourLevels);
  const auto level = [](float value) {
    return int(std::min(value > 0 ? value * scale : 0.f, scale - 1));
  };
  for (Index i = 0; i < pixels; ++i) {
    bins[i] = (level(image[i]) * kColourLevels + level(image[pixels + i])) * kColourLevels +
              level(image[2 * pixels + i]);
  }
}

}  // namespace lassotrack
