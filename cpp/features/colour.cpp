#include "features/colour.hpp"

#include <algorithm>
#include <cstdint>

namespace lassotrack {
namespace {

Row<std::int32_t> colour_bins(const float* image, Index pixels, int levels) {
  Row<std::int32_t> bins(pixels);
  const auto scale = float(levels), top = float(levels - 1);
  const auto level = [=](float value) {
    return int(std::min(value > 0 ? value * scale : 0.f, top));
  };
  std::int32_t* __restrict to = bins.data();
  for (Index i = 0; i < pixels; ++i) {
    to[i] = (level(image[i]) * levels + level(image[pixels + i])) * levels +
            level(image[2 * pixels + i]);
  }
  return bins;
}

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

void opponent_cells(const float* image, ImageShape shape, Index cell, float* cells, Index stride) {
  const Matrix<float> blue = cell_means(image, shape, cell);
  const Matrix<float> green = cell_means(image + shape.plane(), shape, cell);
  const Matrix<float> red = cell_means(image + 2 * shape.plane(), shape, cell);
  for (Index i = 0; i < blue.size(); ++i, cells += stride) {
    cells[0] = (red(i) + green(i) + blue(i)) / 3;
    cells[1] = red(i) - green(i);
    cells[2] = (red(i) + green(i)) / 2 - blue(i);
  }
}

void add_colour_histograms(const float* image, MatrixIn<float> weights, int levels,
                           MatrixOut<float> histograms) {
  const Row<std::int32_t> bins = colour_bins(image, weights.cols(), levels);
  for (Index k = 0; k < weights.rows(); ++k) {
    for (Index i = 0; i < bins.size(); ++i) {
      if (weights(k, i) != 0) histograms(k, bins[i]) += weights(k, i);
    }
  }
}

void back_project(const float* image, ImageShape shape, Index cell, const float* table, int levels,
                  MatrixOut<float> cells) {
  const Row<std::int32_t> bins = colour_bins(image, shape.plane(), levels);
  Row<float> values(bins.size());
  for (Index i = 0; i < bins.size(); ++i) values[i] = table[bins[i]];
  cells = cell_means(values.data(), shape, cell);
}

}  // namespace lassotrack
