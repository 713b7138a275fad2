#include "image/resample.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "base/simd.hpp"

namespace lassotrack {
namespace {

// Sample i weighs the pixels from first[i] on by row i of `weights`.
struct Taps {
  std::vector<Index> first;
  Matrix<float> weights;
};

// The integral of clamp(t, 0, 1).
double ramp_integral(double t) { return t <= 0 ? 0 : t < 1 ? t * t / 2 : t - 0.5; }

Taps make_taps(const GridAxis& axis, Index pixels) {
  const double width = std::sqrt(std::max(axis.step * axis.step - 1, 0.0));
  const auto span = Index(std::min<double>(std::ceil(width) + 2, pixels));
  Taps taps{std::vector<Index>(axis.count), Matrix<float>(axis.count, span)};
  for (Index i = 0; i < axis.count; ++i) {
    const double start = axis.origin + i * axis.step - 0.5 - width / 2;
    taps.first[i] = Index(std::clamp<double>(std::floor(start), 0, pixels - span));
    double before = 0;
    for (Index tap = 0; tap < span; ++tap) {
      const double t = taps.first[i] + tap + 1 - start;
      double through = 1;  // the weight of this pixel and all before it
      if (tap + 1 < span) {
        through = width > 1e-3 ? (ramp_integral(t) - ramp_integral(t - width)) / width
                               : std::clamp(t, 0.0, 1.0);
      }
      taps.weights(i, tap) = float(through - before);
      before = through;
    }
  }
  return taps;
}

// A known number of taps unrolls; 0 stands for any number.
template <Index Span>
void filter_across(const Taps& taps, const float* sums, float* pixels) {
  const Index span = Span > 0 ? Span : taps.weights.cols(), width = taps.weights.rows();
  const Index* first = taps.first.data();
  const float* weights = taps.weights.data();
  for (Index x = 0, left = first[0]; x < width; ++x, weights += span) {
    const float* from = sums + 3 * (first[x] - left);
    Quad pixel = quad_of(0);
    for (Index tap = 0; tap < span; ++tap) {
      pixel = simd::pmadd(quad_of(weights[tap]), load_quad(from + 3 * tap), pixel);
    }
    simd::pstoreu(pixels + 4 * x, pixel);
  }
}

}  // namespace

Matrix<float> resample(const Frame& frame, const Grid& grid, Index channels, int threads) {
  const Taps across = make_taps(grid.x, frame.width), down = make_taps(grid.y, frame.height);
  const Index span = across.weights.cols(), width = grid.x.count;
  const Index left = across.first.front(), columns = across.first.back() + span - left;
  static constexpr decltype(&filter_across<0>) kFilters[] = {
      filter_across<0>, filter_across<1>, filter_across<2>, filter_across<3>,
      filter_across<4>, filter_across<5>, filter_across<6>};
  const auto filter = kFilters[span <= 6 ? span : 0];
  Matrix<float> region(grid.y.count, channels == 1 ? width : 4 * width);
  parallel_for(grid.y.count, 32, threads, [&](Index begin, Index end) {
    Row<float> sums(3 * columns + 1);  // the last pixel is loaded as four lanes too
    Row<float> pixels(4 * width);
    for (Index y = begin; y < end; ++y) {
      sums.setZero();
      for (Index tap = 0; tap < down.weights.cols(); ++tap) {
        const float weight = down.weights(y, tap) / 255;
        if (weight > 1e-9f) add_row(frame, down.first[y] + tap, left, columns, weight, sums.data());
      }
      float* __restrict to = region.row(y).data();
      filter(across, sums.data(), channels == 1 ? pixels.data() : to);
      if (channels != 1) continue;
      const float* __restrict bgr = pixels.data();
      for (Index x = 0; x < width; ++x) {  // BT.601 luma
        to[x] = 0.114f * bgr[4 * x] + 0.587f * bgr[4 * x + 1] + 0.299f * bgr[4 * x + 2];
      }
    }
  });
  return region;
}

}  // namespace lassotrack
