#include "network/convolution.hpp"

#include <bit>
#include <limits>

namespace lassotrack {
namespace {

Matrix<float> kernels_of(MatrixIn<float> layer, Index outputs, Index values) {
  require(layer.rows() == outputs && layer.cols() == values + 1 && all_finite(layer),
          "a layer must be finite and ", outputs, "x", values + 1, ", not ", layer.rows(), "x",
          layer.cols());
  return layer.leftCols(values);
}

float floor_of(Activation activation) {
  return activation == Activation::kRectified ? 0 : std::numeric_limits<float>::lowest();
}

// One panel of a convolution's outputs. `from` is where the first cell's kernel starts.
struct PanelPass {
  const float *from, *weights, *bias, *added;
  float* to;
  Index kernel, run, from_line, from_down, from_across, to_line, to_across;
  int side_bits;
  float floor;

  template <int Rows>
  void compute(Index first_cell) const {
    constexpr Index lanes = kLanes<float>, panel = kPanel<float>;
    const auto offset = [&](int r, Index down, Index across) {
      const Index cell = first_cell + r;
      return (cell >> side_bits) * down + (cell & ((1 << side_bits) - 1)) * across;
    };
    const float* starts[Rows];
    for (int r = 0; r < Rows; ++r) starts[r] = from + offset(r, from_down, from_across);
    Tile<Rows, float> tile(load(bias), load(bias + lanes));
    for (Index y = 0; y < kernel; ++y) {
      tile.add_product([&](int r) { return starts[r] + y * from_line; },
                       {weights + y * run * panel, panel}, run);
    }
    LASSOTRACK_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Index at = offset(r, to_line, to_across);
      auto low = tile.low[r], high = tile.high[r];
      if (added) {
        low = simd::padd(low, load(added + at)), high = simd::padd(high, load(added + at + lanes));
      }
      store(to + at, simd::pmax(low, broadcast(floor)));
      store(to + at + lanes, simd::pmax(high, broadcast(floor)));
    }
  }
};

}  // namespace

Convolution::Convolution(MatrixIn<float> layer, Index inputs, Index outputs, Index kernel)
    : inputs_(inputs),
      kernel_(kernel),
      weights_(in(kernels_of(layer, outputs, kernel * kernel * inputs))),
      bias_(Row<float>::Zero(round_up(outputs, kPanel<float>))) {
  require(kernel == 1 || kernel == 3, "a kernel's side must be 1 or 3, not ", kernel);
  bias_.head(outputs) = layer.rightCols(1).transpose();
}

void Convolution::apply(const FeatureMaps& from, FeatureMaps& to, Activation activation,
                        const FeatureMaps* added) const {
  const Index side = to.side(), stride = from.side() / side, cells = side * side;
  require(side > 1 && std::has_single_bit(size_t(side)) && stride * side == from.side() &&
              from.channels() == inputs_ && to.channels() >= bias_.size() && &from != &to &&
              (!added || (added->side() == side && added->channels() == to.channels())),
          "the maps do not fit the convolution");
  for (Index first = 0; first < bias_.size(); first += kPanel<float>) {
    const PanelPass pass{.from = from.at(-(kernel_ / 2), -(kernel_ / 2)),
                         .weights = weights_.panel(first),
                         .bias = bias_.data() + first,
                         .added = added ? added->at(0, 0) + first : nullptr,
                         .to = to.at(0, 0) + first,
                         .kernel = kernel_,
                         .run = kernel_ * inputs_,
                         .from_line = from.line(),
                         .from_down = stride * from.line(),
                         .from_across = stride * inputs_,
                         .to_line = to.line(),
                         .to_across = to.channels(),
                         .side_bits = std::countr_zero(size_t(side)),
                         .floor = floor_of(activation)};
    // A power of four is four more than a multiple of six.
    for (Index cell = 0; cell < cells - 4; cell += 6) pass.compute<6>(cell);
    pass.compute<4>(cells - 4);
  }
}

void add_doubled(const FeatureMaps& small, FeatureMaps& to, Activation activation) {
  require(to.side() == 2 * small.side() && to.channels() == small.channels(),
          "the maps to be added differ in shape");
  const float floor = floor_of(activation);
  for (Index y = 0; y < to.side(); ++y) {
    for (Index x = 0; x < to.side(); ++x) {
      RowOut<float> cell(to.at(y, x), to.channels());
      cell = (cell + RowIn<float>(small.at(y / 2, x / 2), to.channels())).cwiseMax(floor);
    }
  }
}

}  // namespace lassotrack
