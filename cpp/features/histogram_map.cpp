#include "features/histogram_map.hpp"

#include "base/parallel.hpp"
#include "base/simd.hpp"

namespace lassotrack {
namespace {

constexpr double kMostValues = 1 << 24;  // in a map; beyond it the grid is coarser
constexpr float kFlat = 1e-3f;           // a cell with less mean weight than this is not amplified

// The weights of a cell, `width` nodes wide, for the nodes around its centre. They sum to 1.
Row<float> tent(double width) {
  const auto reach = Index(std::ceil(width - 1e-6)) - 1;
  const Row<float> weights = Row<float>::NullaryExpr(
      2 * reach + 1, [&](Index i) { return float(1 - double(std::abs(i - reach)) / width); });
  return weights / weights.sum();
}

// sums = Σ weights[tap] · at(tap), for symmetric weights.
template <class At>
void sum_taps(const Row<float>& weights, At at, RowOut<float> sums) {
  const Index reach = weights.size() / 2;
  sums = weights[reach] * at(reach);
  for (Index tap = 0; tap < reach; ++tap) sums += weights[tap] * (at(tap) + at(2 * reach - tap));
}

}  // namespace

HistogramMap::HistogramMap(const Bounds& bounds, const Pose& reference, Index samples, Index cells,
                           Index bins)
    : cells_(cells), bins_(bins), depth_(round_up(bins, kLanes<float>)) {
  require(
      cells > 0 && cells <= 128 && samples >= cells && samples <= 1024 && bins > 0 && bins <= 8192,
      "a histogram map cannot have ", cells, " cells over ", samples, " samples, and ", bins,
      " bins");
  const Point cell = reference.warp().step(cells, cells);
  const Bounds pooled{bounds.low - cell / 2, bounds.high + cell / 2};
  const Point step = (cell * double(cells) / double(samples))
                         .max((pooled.high - pooled.low) / std::sqrt(kMostValues / double(depth_)));
  grid_ = Grid::covering(pooled, Point(0.5, 0.5), step);
  cell_ = (cell / step).max(1);
}

Matrix<float> HistogramMap::picture(const Region& region, Index channels, Index margin) const {
  const Point counts(grid_.x.count, grid_.y.count), sides = (counts + 2 * margin) * grid_.step();
  const ImageShape shape{channels, grid_.y.count + 2 * margin, grid_.x.count + 2 * margin};
  Matrix<float> image(channels * shape.height, shape.width);
  region.cut({grid_.origin() + (counts - 1) / 2 * grid_.step(), {sides[0], 0}, {0, sides[1]}},
             shape, image.data());
  return image;
}

// Each line is pooled along itself, and a node sums the lines around it. Only those few lines are
// kept, by turns in the same rows.
void HistogramMap::pool_lines(const std::function<void(Index, float*)>& vote) {
  const Row<float> across = tent(cell_[0]), down = tent(cell_[1]);
  const Index rows = grid_.y.count, length = grid_.x.count * depth_;
  const Index margin = across.size() / 2 * depth_, reach = down.size() / 2;
  histograms_ = Buffer(rows * length);
  Row<float> votes(length + 2 * margin);
  Matrix<float> lines = Matrix<float>::Zero(down.size(), length);
  for (Index y = 0; y < rows + reach; ++y) {
    votes.setZero();
    if (y < rows) vote(y, votes.data() + margin);
    sum_taps(across, [&](Index tap) { return votes.segment(tap * depth_, length); },
             {lines.row(y % down.size()).data(), length});
    if (y < reach) continue;
    sum_taps(down, [&](Index tap) { return lines.row((y + 1 + tap) % down.size()); },
             {histograms_.data() + (y - reach) * length, length});
  }
}

void HistogramMap::sample(const Pose& pose, Matrix<float>& counts) const {
  using namespace simd;
  using Place = Eigen::Array2f;
  const Index depth = depth_, line = grid_.x.count * depth, cells = cells_;
  const Warp warp = pose.warp();
  const Place across = (warp.across / grid_.step() / double(cells)).cast<float>();
  const Place down = (warp.down / grid_.step() / double(cells)).cast<float>();
  const Place first = ((warp.centre - grid_.origin()) / grid_.step()).cast<float>() -
                      (across + down) * float(cells - 1) / 2;
  const Place last(grid_.x.count - 1, grid_.y.count - 1);
  const auto mix = [](auto a, auto b, auto share) { return pmadd(share, psub(b, a), a); };
  // In three passes, so that one cell's steps need not wait for each other.
  float* cell = counts.data();
  for (Index row = 0; row < cells; ++row) {
    for (Index column = 0; column < cells; ++column) {
      const Place at = (first + float(column) * across + float(row) * down).max(0).min(last);
      const Index x = std::min(Index(at[0]), grid_.x.count - 2),
                  y = std::min(Index(at[1]), grid_.y.count - 2);
      const auto right = broadcast(at[0] - float(x)), below = broadcast(at[1] - float(y));
      const float* from = histograms_.data() + y * line + x * depth;
      for (Index k = 0; k < depth;
           k += kLanes<float>, from += kLanes<float>, cell += kLanes<float>) {
        store(cell, mix(mix(load(from), load(from + depth), right),
                        mix(load(from + line), load(from + line + depth), right), below));
      }
    }
  }
  const Eigen::ArrayXf scales =
      (counts.rowwise().squaredNorm().array() + kFlat * kFlat).sqrt().inverse();
  for (Index i = 0; i < counts.rows(); ++i) counts.row(i) = (scales[i] * counts.row(i)).cwiseMax(0);
}

Matrix<float> HistogramMap::describe(const std::vector<Pose>& poses, float power,
                                     int threads) const {
  require(power > 0, "the power must be positive, not ", power);
  Matrix<float> features(poses.size(), cells_ * cells_ * bins_);
  parallel_for(features.rows(), 32, threads, [&](Index begin, Index end) {
    Matrix<float> counts(cells_ * cells_, depth_);
    for (Index i = begin; i < end; ++i) {
      sample(poses[i], counts);
      if (power == 0.5f) {
        counts = counts.cwiseSqrt();
      } else if (power != 1) {
        const Matrix<float> powers = (counts.array().log() * power).exp();
        counts = (counts.array() > 0).select(powers, 0);
      }
      MatrixOut<float>(features.row(i).data(), counts.rows(), bins_) = counts.leftCols(bins_);
    }
  });
  return features;
}

}  // namespace lassotrack
