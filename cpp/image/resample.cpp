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

Taps make_taps(const GridAxis& axis, double blur, Index pixels) {
  const double width = std::sqrt(std::max(blur * blur - 1, 0.0));
  const bool on_pixels = width == 0 && axis.step == 1 && std::fmod(axis.origin - 0.5, 1) == 0;
  const auto span = Index(std::min<double>(on_pixels ? 1 : std::ceil(width) + 2, pixels));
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

// Rounds the running sums, so that every row adds up to exactly RowSummer::kWhole.
Matrix<std::uint16_t> in_whole_numbers(const Matrix<float>& weights) {
  Matrix<std::uint16_t> whole(weights.rows(), weights.cols());
  for (Index i = 0; i < weights.rows(); ++i) {
    double sum = 0;
    for (Index tap = 0, before = 0; tap < weights.cols(); ++tap) {
      const auto through =
          std::max(before, Index((sum += weights(i, tap)) * RowSummer::kWhole + 0.5));
      whole(i, tap) = std::uint16_t(through - before), before = through;
    }
  }
  return whole;
}

// A known number of taps unrolls; 0 stands for any number.
template <Index Span>
void filter_across(const Taps& taps, const float* sums, float offset, float* pixels) {
  const Index span = Span > 0 ? Span : taps.weights.cols(), width = taps.weights.rows();
  const Index* first = taps.first.data();
  const float* weights = taps.weights.data();
  for (Index x = 0, left = first[0]; x < width; ++x, weights += span) {
    const float* from = sums + 3 * (first[x] - left);
    Quad pixel = quad_of(offset);
    for (Index tap = 0; tap < span; ++tap) {
      pixel = simd::pmadd(quad_of(weights[tap]), load_quad(from + 3 * tap), pixel);
    }
    simd::pstoreu(pixels + 4 * x, pixel);
  }
}

}  // namespace

Grid Grid::covering(const Bounds& bounds, const Point& anchor, const Point& step) {
  const Point first = ((bounds.low - anchor) / step).floor();
  const Point count = (((bounds.high - anchor) / step).ceil() - first + 1).max(2);
  const Point origin = anchor + first * step;
  return {{origin[0], step[0], Index(count[0])}, {origin[1], step[1], Index(count[1])}};
}

void resample(const Frame& frame, const Grid& grid, const Point& blur, int threads, float* gray,
              float* colour) {
  Taps across = make_taps(grid.x, blur[0], frame.width);
  const Taps down = make_taps(grid.y, blur[1], frame.height);
  const Matrix<std::uint16_t> whole_weights = in_whole_numbers(down.weights);
  const float gain = 1 / (frame.white - frame.black), offset = -frame.black * gain;
  across.weights *= gain / (255 * RowSummer::kWhole);
  const Index span = across.weights.cols(), width = grid.x.count;
  const Index left = across.first.front(), columns = across.first.back() + span - left;
  static constexpr decltype(&filter_across<0>) kFilters[] = {
      filter_across<0>, filter_across<1>, filter_across<2>, filter_across<3>, filter_across<4>,
      filter_across<5>, filter_across<6>, filter_across<7>, filter_across<8>};
  const auto filter = kFilters[span <= 8 ? span : 0];
  parallel_for(grid.y.count, 32, threads, [&](Index begin, Index end) {
    RowSummer rows(frame, left, columns);
    Row<float> line(colour ? 0 : 4 * width);
    for (Index y = begin; y < end; ++y) {
      const float* sums =
          rows.sum(down.first[y], {whole_weights.row(y).data(), whole_weights.cols()});
      float* __restrict bgr = colour ? colour + 4 * y * width : line.data();
      filter(across, sums, offset, bgr);
      float* __restrict to = gray + y * width;
      for (Index x = 0; x < width; ++x) {  // BT.601 luma
        to[x] = 0.114f * bgr[4 * x] + 0.587f * bgr[4 * x + 1] + 0.299f * bgr[4 * x + 2];
      }
    }
  });
}

}  // namespace lassotrack
