#include "tracking/colour_model.hpp"

namespace lassotrack {

BinImage bin_image(const float* image, ImageShape shape) {
  BinImage bins(shape.height, shape.width);
  colour_bins(image, shape.plane(), bins.data());
  return bins;
}

ColourWeights ColourWeights::around_box(Index rows, Index columns, double width, double height) {
  ColourWeights weights{Matrix<float>(rows, columns), Matrix<float>(rows, columns)};
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < columns; ++column) {
      const double x = double(2 * column + 1 - columns) / width,
                   y = double(2 * row + 1 - rows) / height;
      weights.target(row, column) = float(std::max(1 - x * x - y * y, 0.0));
      weights.surround(row, column) = std::max(std::abs(x), std::abs(y)) > 1;
    }
  }
  weights.target /= std::max(weights.target.sum(), 1e-9f);
  weights.surround /= std::max(weights.surround.sum(), 1e-9f);
  return weights;
}

ColourSample::ColourSample(const BinImage& bins, const ColourWeights& weights, double x, double y)
    : bins_(bins), weights_(weights) {
  const Index spare_rows = bins.rows() - weights.target.rows();
  const Index spare_columns = bins.cols() - weights.target.cols();
  require(spare_rows >= 0 && spare_columns >= 0 && std::isfinite(x + y), "weights of ",
          weights.target.cols(), "x", weights.target.rows(), " do not fit an image of ",
          bins.cols(), "x", bins.rows(), " at ", x, ", ", y);
  top_ = Index(std::clamp<double>(std::round(double(spare_rows) / 2 + y), 0, spare_rows));
  left_ = Index(std::clamp<double>(std::round(double(spare_columns) / 2 + x), 0, spare_columns));
}

void ColourSample::add(const Matrix<float>& weights, float factor, Row<float>& histogram) const {
  float* const counts = histogram.data();
  for (Index y = 0; y < weights.rows(); ++y) {
    const std::int32_t* bins = bins_.row(top_ + y).data() + left_;
    const float* row = weights.row(y).data();
    for (Index x = 0, count = weights.cols(); x < count; ++x) {
      if (row[x] != 0) counts[bins[x]] += factor * row[x];
    }
  }
}

Row<float> ColourSample::target_roots() const {
  Row<float> seen = Row<float>::Zero(kColourBins);
  add_target(1, seen);
  return seen = seen.cwiseSqrt();
}

ColourModel::ColourModel() : target_(Row<float>::Zero(kColourBins)), surround_(target_) {
  tabulate();
}

void ColourModel::learn(const ColourSample& sample, double rate) {
  require_rate("the colour rate", rate);
  // The floor keeps bins that stay empty from decaying into slow subnormal numbers.
  target_ = (float(1 - rate) * target_).cwiseMax(1e-12f);
  surround_ = (float(1 - rate) * surround_).cwiseMax(1e-12f);
  sample.add_target(float(rate), target_);
  sample.add_surround(float(rate), surround_);
  tabulate();
}

float ColourModel::surround_likeness(const ColourSample& sample) const {
  Row<float> seen = Row<float>::Zero(kColourBins);
  sample.add_surround(1, seen);
  return (seen.array() * surround_.array().abs()).sqrt().sum();
}

Matrix<float> ColourModel::probability(const BinImage& bins, Index cell) const {
  Matrix<float> means(bins.rows() / cell, bins.cols() / cell);
  Row<float> sums(bins.cols());
  for (Index row = 0; row < means.rows(); ++row) {
    sums.setZero();
    for (Index y = row * cell; y < (row + 1) * cell; ++y) {
      const std::int32_t* line = bins.row(y).data();
      const float* __restrict table = probabilities_.data();
      float* __restrict to = sums.data();
      for (Index x = 0, count = sums.size(); x < count; ++x) to[x] += table[line[x]];
    }
    means.row(row).setZero();
    for (Index x = 0; x < cell; ++x) {
      for (Index column = 0; column < means.cols(); ++column)
        means(row, column) += sums[column * cell + x];
    }
  }
  return means / float(cell * cell);
}

void ColourModel::visit_state(const StateVisitor& visit) {
  visit("target_colours", target_), visit("surround_colours", surround_);
  tabulate();
}

// A colour that has never been seen is the target's one time in three.
void ColourModel::tabulate() {
  constexpr float kUnseen = 1e-5f;
  const auto target = target_.array().abs(), surround = surround_.array().abs();
  roots_ = target.sqrt();
  probabilities_ = (target + kUnseen) / (target + surround + 3 * kUnseen);
}

}  // namespace lassotrack
