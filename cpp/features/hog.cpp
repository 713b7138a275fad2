#include "features/hog.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace lassotrack {
namespace {

constexpr Index kBins = 18, kSlots = kBins + 1;  // the last slot wraps round to the first bin
constexpr Index kPadded = 32;  // signed bins, unsigned bins and zeros, in whole vectors
constexpr float kClip = 0.2f;
constexpr float kEnergyFloor = 1e-6f;  // a quarter of a gray level, squared

// The angle of (x, y) in bins, from 0 to 18, by Abramowitz and Stegun 4.4.49 (error 1e-5 rad).
inline float orientation(float x, float y) {
  const float ax = std::abs(x), ay = std::abs(y);
  const float t = std::min(ax, ay) / (std::max(ax, ay) + 1e-20f), t2 = t * t;
  float angle = t * (0.9998660f +
                     t2 * (-0.3302995f + t2 * (0.1801410f + t2 * (-0.0851330f + t2 * 0.0208351f))));
  angle *= float(9 / kPi);
  angle = ay > ax ? 4.5f - angle : angle;
  angle = x < 0 ? 9 - angle : angle;
  angle = y < 0 ? 18 - angle : angle;
  return angle > 0 ? angle : 0;  // and NaN stays inside the histogram
}

// A pixel's block, and how far through it the pixel lies.
std::pair<Index, float> place(Index pixel, Index cell) {
  const float position = (float(pixel) + 0.5f) / float(cell) + 0.5f;
  return {Index(position), position - std::floor(position)};
}

}  // namespace

Hog::Hog(ImageShape shape, Index cell)
    : shape_(shape),
      cell_(cell),
      rows_(shape.height / cell),
      columns_(shape.width / cell),
      pool_(rows_, columns_, kSlots),
      scratch_(4, shape.width),
      blocks_(shape.width),
      slots_(shape.width),
      shares_(4, shape.width),
      histograms_(Matrix<float>::Zero(rows_ * columns_, kPadded)),
      energies_(rows_ + 2, columns_ + 2),
      scales_(rows_ + 1, columns_ + 1) {
  for (Index x = 0; x < shape.width; ++x) {
    const auto [column, fraction] = place(x, cell);
    blocks_[x] = std::int32_t(pool_.block(0, column));
    shares_.col(x) = CellPool::shares_across(fraction) / float(cell * cell);
  }
}

void Hog::compute(const float* image, float* cells, Index stride) {
  for (Index y = 0; y < shape_.height; ++y) {
    find_gradients(image, y);
    vote(y);
  }
  normalise(cells, stride);
}

// Central differences, with the image's edge repeated.
void Hog::find_gradients(const float* image, Index y) {
  const Index width = shape_.width;
  for (Index channel = 0; channel < shape_.channels; ++channel) {
    const float* line = image + channel * shape_.plane() + y * width;
    const float* above = y > 0 ? line - width : line;
    const float* below = y + 1 < shape_.height ? line + width : line;
    float* __restrict dx = scratch_.row(channel == 0 ? 0 : 2).data();
    float* __restrict dy = scratch_.row(channel == 0 ? 1 : 3).data();
    for (Index x = 0; x < width; ++x) dy[x] = below[x] - above[x];
    for (Index x = 1; x < width - 1; ++x) dx[x] = line[x + 1] - line[x - 1];
    dx[0] = line[1] - line[0];
    dx[width - 1] = line[width - 1] - line[width - 2];
    if (channel == 0) continue;
    float* __restrict best_x = scratch_.row(0).data();
    float* __restrict best_y = scratch_.row(1).data();
    for (Index x = 0; x < width; ++x) {
      const float new_x = dx[x], new_y = dy[x], old_x = best_x[x], old_y = best_y[x];
      const float share = new_x * new_x + new_y * new_y > old_x * old_x + old_y * old_y ? 1.f : 0.f;
      best_x[x] = old_x + share * (new_x - old_x);
      best_y[x] = old_y + share * (new_y - old_y);
    }
  }
}

void Hog::vote(Index y) {
  const Index width = shape_.width;
  const float *dx = scratch_.row(0).data(), *dy = scratch_.row(1).data();
  float* __restrict lower = scratch_.row(2).data();
  float* __restrict upper = scratch_.row(3).data();
  std::int32_t* __restrict slots = slots_.data();
  const std::int32_t* blocks = blocks_.data();
  for (Index x = 0; x < width; ++x) {
    const float magnitude = std::sqrt(dx[x] * dx[x] + dy[x] * dy[x]);
    const float angle = orientation(dx[x], dy[x]);
    const int bin = std::min(int(angle), int(kBins - 1));
    upper[x] = magnitude * (angle - float(bin));
    lower[x] = magnitude - upper[x];
    slots[x] = blocks[x] + bin;
  }
  const auto [row, fraction] = place(y, cell_);
  const Eigen::Array4f down = CellPool::shares_down(fraction);
  float* const pool = pool_.slots() + 4 * pool_.block(row, 0);
  const float* across = shares_.data();
  // Neighbours often vote for one slot, and each would wait for the last: go a cell at a time.
  for (Index phase = 0, cell = cell_; phase < cell; ++phase) {
    for (Index x = phase; x < width; x += cell) {
      const Eigen::Array4f shares = down * Eigen::Map<const Eigen::Array4f>(across + 4 * x);
      const Eigen::Array4f first = shares * lower[x], second = shares * upper[x];
      const Index slot = slots[x];
      CellPool::vote(pool, slot, first);
      CellPool::vote(pool, slot + 1, second);
    }
  }
}

void Hog::normalise(float* cells, Index stride) {
  pool_.tally();
  for (Index row = 0; row < rows_; ++row) {
    for (Index column = 0; column < columns_; ++column) {
      const float* __restrict counts = pool_.histogram(row, column);
      float* __restrict bins = histograms_.row(row * columns_ + column).data();
      const float first = counts[0] + counts[kBins], level = first + counts[9];
      const Eigen::Array<float, 8, 1> unsigned_rest =
          Eigen::Array<float, 8, 1>::Map(counts + 1) + Eigen::Array<float, 8, 1>::Map(counts + 10);
      Eigen::Array<float, kBins, 1>::Map(bins) = Eigen::Array<float, kBins, 1>::Map(counts);
      bins[0] = first, bins[kBins] = level;
      Eigen::Array<float, 8, 1>::Map(bins + kBins + 1) = unsigned_rest;
      energies_(row + 1, column + 1) = level * level + unsigned_rest.square().sum();
    }
  }
  energies_.row(0).segment(1, columns_) = energies_.row(1).segment(1, columns_);
  energies_.row(rows_ + 1).segment(1, columns_) = energies_.row(rows_).segment(1, columns_);
  energies_.col(0) = energies_.col(1);
  energies_.col(columns_ + 1) = energies_.col(columns_);
  const auto corner = [&](Index row, Index column) {
    return energies_.block(row, column, rows_ + 1, columns_ + 1).array();
  };
  scales_ =
      (corner(0, 0) + corner(0, 1) + corner(1, 0) + corner(1, 1) + kEnergyFloor).sqrt().inverse();

  for (Index row = 0; row < rows_; ++row) {
    for (Index column = 0; column < columns_; ++column, cells += stride) {
      using Bins = Eigen::Array<float, 8, 1>;
      const float* bins = histograms_.row(row * columns_ + column).data();
      const Eigen::Array4f scales(scales_(row, column), scales_(row, column + 1),
                                  scales_(row + 1, column), scales_(row + 1, column + 1));
      Bins sums[4] = {Bins::Zero(), Bins::Zero(), Bins::Zero(), Bins::Zero()};
      simd::PacketBlock<Quad, 4> energies;
      for (int block = 0; block < 4; ++block) {
        Bins clipped[4];
        for (int i = 0; i < 4; ++i) {
          clipped[i] = (Bins::Map(bins + 8 * i) * scales[block]).min(kClip);
          sums[i] += clipped[i];
        }
        const Bins sixteen = clipped[0] + clipped[1];
        energies.packet[block] =
            simd::padd(load_quad(sixteen.data()), load_quad(sixteen.data() + 4));
      }
      simd::ptranspose(energies);
      Eigen::Array4f energy = (bins[16] * scales).min(kClip) + (bins[17] * scales).min(kClip);
      for (const Quad& part : energies.packet) {
        simd::pstoreu(energy.data(), simd::padd(load_quad(energy.data()), part));
      }
      for (int i = 0; i < 3; ++i) Bins::Map(cells + 8 * i) = 0.5f * sums[i];
      Eigen::Array4f::Map(cells + 24) = 0.5f * sums[3].head<4>();
      Eigen::Array4f::Map(cells + kBins + 9) = energy * (1 / std::sqrt(float(kBins)));
    }
  }
}

void hog(const float* images, Index count, ImageShape shape, Index cell, int threads,
         float* features) {
  const Index size = shape.plane() / (cell * cell) * kHogChannels;
  parallel_for(count, 32, threads, [&](Index begin, Index end) {
    Hog extractor(shape, cell);
    for (Index i = begin; i < end; ++i) {
      extractor.compute(images + i * shape.size(), features + i * size, kHogChannels);
    }
  });
}

}  // namespace lassotrack
