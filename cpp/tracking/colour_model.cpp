#include "tracking/colour_model.hpp"

namespace lassotrack {
namespace {

// A colour that has never been seen is the target's one time in three.
template <class Weight>
auto chance_of(const Weight& target, const Weight& surround) {
  constexpr float kUnseen = 1e-5f;
  return (target + kUnseen) / (target + surround + 3 * kUnseen);
}

float bhattacharyya(const Row<float>& histogram, const ColourCounts& counts) {
  float sum = 0;
  for (const auto& [bin, weight] : counts) sum += std::sqrt(std::abs(histogram[bin]) * weight);
  return sum;
}

}  // namespace

BinImage bin_image(const float* image, ImageShape shape) {
  BinImage bins(shape.height, shape.width);
  colour_bins(image, shape.plane(), bins.data());
  return bins;
}

ColourWeights ColourWeights::around_box(Index rows, Index columns, double width, double height) {
  require(rows > 0 && columns > 0 && std::max(rows, columns) <= kMaxImageSide, "cannot weigh ",
          columns, "x", rows, " pixels");
  constexpr Index kStride = 151;
  ColourWeights weights{rows, columns, {}, {}};
  for (Index start = 0; start < kStride; ++start) {
    for (Index i = start; i < rows * columns; i += kStride) {
      const auto row = std::int16_t(i / columns), column = std::int16_t(i % columns);
      const double x = double(2 * column + 1 - columns) / width,
                   y = double(2 * row + 1 - rows) / height;
      if (x * x + y * y < 1) weights.target.push_back({row, column, float(1 - x * x - y * y)});
      if (std::max(std::abs(x), std::abs(y)) > 1 && (row + column) % 2 == 0)
        weights.surround.push_back({row, column, 1});
    }
  }
  for (auto* pixels : {&weights.target, &weights.surround}) {
    float sum = 0;
    for (const Pixel& pixel : *pixels) sum += pixel.weight;
    for (Pixel& pixel : *pixels) pixel.weight /= sum;
    pixels->shrink_to_fit();
  }
  return weights;
}

ColourSample::ColourSample(const BinImage& bins, const ColourWeights& weights, double x, double y)
    : bins_(bins), weights_(weights) {
  const Index spare_rows = bins.rows() - weights.rows;
  const Index spare_columns = bins.cols() - weights.columns;
  require(spare_rows >= 0 && spare_columns >= 0 && std::isfinite(x + y), "weights of ",
          weights.columns, "x", weights.rows, " do not fit an image of ", bins.cols(), "x",
          bins.rows(), " at ", x, ", ", y);
  top_ = Index(std::clamp<double>(std::round(double(spare_rows) / 2 + y), 0, spare_rows));
  left_ = Index(std::clamp<double>(std::round(double(spare_columns) / 2 + x), 0, spare_columns));
}

ColourCounts ColourSample::count(const std::vector<ColourWeights::Pixel>& pixels) const {
  float histogram[kColourBins] = {};
  std::int32_t used[kColourBins + 1];
  Index count = 0;
  const Index line = bins_.cols();
  const std::int32_t* bins = bins_.data() + top_ * line + left_;
  for (const auto& [row, column, weight] : pixels) {
    const std::int32_t bin = bins[row * line + column];
    used[count] = bin, count += histogram[bin] == 0;
    histogram[bin] += weight;
  }
  ColourCounts counts(count);
  for (Index i = 0; i < count; ++i) counts[i] = {used[i], histogram[used[i]]};
  return counts;
}

ColourTable::ColourTable() : chances_(Row<float>::Constant(kColourBins, chance_of(0.f, 0.f))) {}

ColourTable::ColourTable(const ColourSample& sample) : ColourTable() {
  float surround[kColourBins] = {};
  for (const auto& [bin, weight] : sample.surround_counts())
    chances_[bin] = chance_of(0.f, surround[bin] = weight);
  for (const auto& [bin, weight] : sample.target_counts())
    chances_[bin] = chance_of(weight, surround[bin]);
}

ColourModel::ColourModel() : target_(Row<float>::Zero(kColourBins)), surround_(target_) {}

void ColourModel::learn(const ColourSample& sample, double rate) {
  require_rate("the colour rate", rate);
  const auto take = [rate](Row<float>& histogram, const ColourCounts& counts) {
    // The floor keeps bins that stay empty from decaying into slow subnormal numbers.
    histogram = (float(1 - rate) * histogram).cwiseMax(1e-12f);
    for (const auto& [bin, weight] : counts) histogram[bin] += float(rate) * weight;
  };
  take(target_, sample.target_counts()), take(surround_, sample.surround_counts());
  tabulate();
}

float ColourModel::likeness(const ColourCounts& counts) const {
  return bhattacharyya(target_, counts);
}

float ColourModel::surround_likeness(const ColourSample& sample) const {
  return bhattacharyya(surround_, sample.surround_counts());
}

ColourTable ColourModel::table_within(const BinImage& bins) const {
  constexpr float kRarer = 8;  // times less common there than on the target, for half the weight
  Row<float> common = Row<float>::Constant(kColourBins, 1e-9f);
  for (Index i = 0; i < bins.size(); i += 3)
    common[bins.data()[i]] += 3 * kRarer / float(bins.size());
  ColourTable table = table_;
  table.chances_.array() *= target_.array().abs() / (target_.array().abs() + common.array());
  return table;
}

Matrix<float> ColourTable::probability(const BinImage& bins, Index cell) const {
  require(cell == 1 || cell == 2, "a cell must be of 1 or 2 pixels, not ", cell);
  Matrix<float> means(bins.rows() / cell, bins.cols() / cell);
  Row<float> sums(bins.cols());
  for (Index row = 0; row < means.rows(); ++row) {
    sums.setZero();
    for (Index y = row * cell; y < (row + 1) * cell; ++y) {
      const std::int32_t* line = bins.row(y).data();
      const float* __restrict table = chances_.data();
      float* __restrict to = sums.data();
      for (Index x = 0, count = sums.size(); x < count; ++x) to[x] += table[line[x]];
    }
    float* __restrict to = means.row(row).data();
    const float* from = sums.data();
    for (Index x = 0, count = means.cols(); x < count; ++x)
      to[x] = cell == 1 ? from[x] : 0.25f * (from[2 * x] + from[2 * x + 1]);
  }
  return means;
}

void ColourModel::visit_state(const StateVisitor& visit) {
  visit("target_colours", target_), visit("surround_colours", surround_);
  tabulate();
}

void ColourModel::tabulate() {
  table_.chances_ = chance_of(target_.array().abs(), surround_.array().abs());
}

}  // namespace lassotrack
