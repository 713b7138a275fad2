#include "features/hog.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "base/simd.hpp"

namespace lassotrack {
namespace {

constexpr Index kBins = 18;
constexpr Index kSlots = 20;   // one more wraps round to the first bin, and one fills a quad
constexpr Index kPadded = 32;  // signed bins, unsigned bins and zeros, in whole vectors
constexpr float kClip = 0.2f;
constexpr float kEnergyFloor = 1e-6f;  // a quarter of a gray level, squared

using Lanes = Packet<float>;

// The angle of (x, y) in bins, from 0 to 18, by Abramowitz and Stegun 4.4.49 (error 1e-5 rad).
EIGEN_ALWAYS_INLINE Lanes orientation(Lanes x, Lanes y) {
  using namespace simd;
  const auto in_bins = [](double radians) { return broadcast(float(radians * 9 / kPi)); };
  const Lanes ax = pabs(x), ay = pabs(y), zero = broadcast(0.f);
  const Lanes t = pdiv(pmin(ax, ay), padd(pmax(ax, ay), broadcast(1e-20f))), t2 = pmul(t, t);
  Lanes angle = pmadd(t2, in_bins(0.0208351), in_bins(-0.0851330));
  angle = pmadd(t2, pmadd(t2, angle, in_bins(0.1801410)), in_bins(-0.3302995));
  angle = pmul(t, pmadd(t2, angle, in_bins(0.9998660)));
  angle = pselect(pcmp_lt(ax, ay), psub(broadcast(4.5f), angle), angle);
  angle = pselect(pcmp_lt(x, zero), psub(broadcast(9.f), angle), angle);
  angle = pselect(pcmp_lt(y, zero), psub(broadcast(18.f), angle), angle);
  return pand(pcmp_lt(zero, angle), angle);  // and NaN stays inside the histogram
}

// How far the pixel at `phase` in its cell lies from the centre of one cell to that of the next.
float fraction_of(Index phase, Index cell) {
  return (float(phase) + 0.5f) / float(cell) + (phase < cell / 2 ? 0.5f : -0.5f);
}

}  // namespace

Hog::Hog(ImageShape shape, Index cell)
    : shape_((shape.check(cell), shape)),
      cell_(cell),
      rows_(shape.height / cell),
      columns_(shape.width / cell),
      band_(
          Matrix<float>::Zero(shape.channels, (cell + 2) * (shape.width + 2) + 2 * kLanes<float>)),
      ballots_(2, band_.cols()),
      bins_(band_.cols()),
      votes_(Row<float>::Zero((columns_ + 1) * kSlots * 4)),
      below_(Row<float>::Zero(columns_ * kSlots)),
      histograms_(Matrix<float>::Zero(2, columns_ * kPadded)),
      energies_(rows_ + 2, columns_ + 2),
      scales_(2, columns_ + 1) {}

void Hog::compute(const float* image, float* cells, Index stride) {
  for (Index band = 0; band <= rows_; ++band) {
    const Index top = std::max<Index>((band - 1) * cell_ + cell_ / 2, 0);
    const Index bottom = std::min(band * cell_ + cell_ / 2, shape_.height);
    find_gradients(image, top, bottom);
    vote(top, bottom);
    tally(band - 1);
    if (band == 1) energies_.row(0) = energies_.row(1);
    if (band >= 2) normalise(band - 2, cells, stride);
  }
  energies_.row(rows_ + 1) = energies_.row(rows_);
  normalise(rows_ - 1, cells, stride);
}

// Central differences, with the image's edge repeated.
void Hog::find_gradients(const float* image, Index top, Index bottom) {
  using namespace simd;
  const Index width = shape_.width, line = width + 2, channels = shape_.channels;
  for (Index channel = 0; channel < channels; ++channel) {
    for (Index y = top - 1; y <= bottom; ++y) {
      const float* from =
          image + channel * shape_.plane() + std::clamp<Index>(y, 0, shape_.height - 1) * width;
      float* to = band_.row(channel).data() + (y - top + 1) * line;
      std::copy_n(from, width, to + 1);
      to[0] = from[0], to[width + 1] = from[width - 1];
    }
  }
  const float* const first = band_.data() + line + 1;
  float *const lower = ballots_.row(0).data(), *const upper = ballots_.row(1).data();
  std::int32_t* const bins = bins_.data();
  for (Index i = 0, count = (bottom - top) * line, plane = band_.cols(); i < count;
       i += kLanes<float>) {
    const auto gradient = [&](const float* at, Lanes& dx, Lanes& dy) {
      dx = psub(load(at + 1), load(at - 1)), dy = psub(load(at + line), load(at - line));
      return pmadd(dx, dx, pmul(dy, dy));
    };
    Lanes dx, dy, square = gradient(first + i, dx, dy);
    for (Index channel = 1; channel < channels; ++channel) {
      Lanes other_dx, other_dy;
      const Lanes other = gradient(first + channel * plane + i, other_dx, other_dy);
      const Lanes stronger = pcmp_lt(square, other);
      dx = pselect(stronger, other_dx, dx), dy = pselect(stronger, other_dy, dy);
      square = pmax(square, other);
    }
    const Lanes magnitude = psqrt(square), angle = orientation(dx, dy);
    const auto bin = pcast<Lanes, Packet<std::int32_t>>(pmin(angle, broadcast(float(kBins - 1))));
    const Lanes share = pmul(magnitude, psub(angle, pcast<Packet<std::int32_t>, Lanes>(bin)));
    store(upper + i, share), store(lower + i, psub(magnitude, share));
    store(bins + i, bin);
  }
}

void Hog::vote(Index top, Index bottom) {
  const Index width = shape_.width, cell = cell_;
  for (Index y = top; y < bottom; ++y) {
    const Index line = (y - top) * (width + 2);
    const float *lower = ballots_.row(0).data() + line, *upper = ballots_.row(1).data() + line;
    const std::int32_t* bins = bins_.data() + line;
    const float down = fraction_of(y % cell, cell), area = float(cell * cell);
    // Neighbours often vote for one slot, and each would wait for the last: go a cell at a time.
    for (Index phase = 0; phase < cell; ++phase) {
      const float across = fraction_of(phase, cell);
      const float corners[] = {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down,
                               across * down};
      const Quad shares = simd::pmul(load_quad(corners), quad_of(1 / area));
      float* block = votes_.data() + (phase < cell / 2 ? 0 : 4 * kSlots);
      for (Index x = phase; x < width; x += cell, block += 4 * kSlots) {
        float* slot = block + 4 * bins[x];
        const Quad first = simd::pmadd(shares, quad_of(lower[x]), load_quad(slot));
        const Quad second = simd::pmadd(shares, quad_of(upper[x]), load_quad(slot + 4));
        simd::pstoreu(slot, first), simd::pstoreu(slot + 4, second);
      }
    }
  }
}

// Completes the histograms of the row of cells above the band, and empties the votes.
void Hog::tally(Index row) {
  float* const histograms = histograms_.row(row & 1).data();
  for (Index bin = 0; bin < kSlots; bin += 4) {
    const auto take = [&](Index block) {
      simd::PacketBlock<Quad, 4> corners;
      LASSOTRACK_UNROLL
      for (int k = 0; k < 4; ++k) {
        float* slot = votes_.data() + 4 * (block * kSlots + bin + k);
        corners.packet[k] = load_quad(slot);
        simd::pstoreu(slot, quad_of(0));
      }
      simd::ptranspose(corners);
      return corners;
    };
    auto left = take(0);
    float* below = below_.data() + bin;
    for (Index column = 0, count = columns_; column < count; ++column, below += kSlots) {
      const auto right = take(column + 1);
      simd::pstoreu(histograms + column * kPadded + bin,
                    simd::padd(load_quad(below), simd::padd(left.packet[1], right.packet[0])));
      simd::pstoreu(below, simd::padd(left.packet[3], right.packet[2]));
      left = right;
    }
  }
  if (row < 0) return;
  float* const energies = energies_.row(row + 1).data() + 1;
  for (Index column = 0; column < columns_; ++column) {
    float* bins = histograms + column * kPadded;
    const float first = bins[0] + bins[kBins], level = first + bins[9];
    const Quad low = simd::padd(load_quad(bins + 1), load_quad(bins + 10));
    const Quad high = simd::padd(load_quad(bins + 5), load_quad(bins + 14));
    bins[0] = first, bins[kBins] = level;
    simd::pstoreu(bins + kBins + 1, low), simd::pstoreu(bins + kBins + 5, high);
    energies[column] = level * level + simd::predux(simd::pmadd(low, low, simd::pmul(high, high)));
  }
  energies[-1] = energies[0], energies[columns_] = energies[columns_ - 1];
}

void Hog::normalise(Index row, float* cells, Index stride) {
  for (Index edge = row == 0 ? 0 : row + 1; edge <= row + 1; ++edge) {
    const float *above = energies_.row(edge).data(), *under = energies_.row(edge + 1).data();
    float* __restrict scales = scales_.row(edge & 1).data();
    for (Index x = 0, count = columns_; x <= count; ++x) {
      scales[x] = 1 / std::sqrt(above[x] + above[x + 1] + under[x] + under[x + 1] + kEnergyFloor);
    }
  }
  const float *above = scales_.row(row & 1).data(), *under = scales_.row(~row & 1).data();
  const float* bins = histograms_.row(row & 1).data();
  cells += row * columns_ * stride;
  for (Index column = 0; column < columns_; ++column, cells += stride, bins += kPadded) {
    using Bins = Eigen::Array<float, 8, 1>;
    const Eigen::Array4f scales(above[column], above[column + 1], under[column], under[column + 1]);
    Bins sums[4] = {Bins::Zero(), Bins::Zero(), Bins::Zero(), Bins::Zero()};
    simd::PacketBlock<Quad, 4> energies;
    LASSOTRACK_UNROLL
    for (int block = 0; block < 4; ++block) {
      Bins clipped[4];
      LASSOTRACK_UNROLL
      for (int i = 0; i < 4; ++i) {
        clipped[i] = (Bins::Map(bins + 8 * i) * scales[block]).min(kClip);
        sums[i] += clipped[i];
      }
      const Bins sixteen = clipped[0] + clipped[1];
      energies.packet[block] = simd::padd(load_quad(sixteen.data()), load_quad(sixteen.data() + 4));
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

void hog(const float* images, Index count, ImageShape shape, Index cell, int threads,
         float* features) {
  shape.check(cell);
  const Index size = shape.plane() / (cell * cell) * kHogChannels;
  parallel_for(count, 32, threads, [&](Index begin, Index end) {
    Hog extractor(shape, cell);
    for (Index i = begin; i < end; ++i) {
      extractor.compute(images + i * shape.size(), features + i * size, kHogChannels);
    }
  });
}

}  // namespace lassotrack
