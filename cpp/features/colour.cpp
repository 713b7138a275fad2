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
