#include "base/gemm.hpp"

#include <algorithm>

namespace lassotrack {
namespace {

template <int Rows, class Scalar>
void multiply_tile(Strided<const Scalar> left, Strided<const Scalar> right, Strided<Scalar> product,
                   Index depth) {
  Tile<Rows, Scalar> tile(broadcast(Scalar(0)), broadcast(Scalar(0)));
  tile.add_product([left](int r) { return left.data + r * left.stride; }, right, depth);
  for (int r = 0; r < Rows; ++r) {
    store(product.data + r * product.stride, tile.low[r]);
    store(product.data + r * product.stride + kLanes<Scalar>, tile.high[r]);
  }
}

}  // namespace

template <class Scalar>
void multiply(Strided<const Scalar> left, Strided<const Scalar> right, Strided<Scalar> product,
              Index rows, Index depth, Index cols, Index panel_stride) {
  require(cols % kPanel<Scalar> == 0, cols, " columns are not a multiple of ", kPanel<Scalar>);
  static constexpr decltype(&multiply_tile<1, Scalar>) kTiles[] = {
      multiply_tile<1, Scalar>, multiply_tile<2, Scalar>, multiply_tile<3, Scalar>,
      multiply_tile<4, Scalar>, multiply_tile<5, Scalar>, multiply_tile<6, Scalar>};
  for (Index col = 0; col < cols; col += kPanel<Scalar>) {
    const Scalar* panel = right.data + col / kPanel<Scalar> * panel_stride;
    for (Index row = 0; row < rows; row += 6) {
      kTiles[std::min<Index>(6, rows - row) - 1](
          {left.data + row * left.stride, left.stride}, {panel, right.stride},
          {product.data + row * product.stride + col, product.stride}, depth);
    }
  }
}

template <class Scalar>
PackedAtoms<Scalar>::PackedAtoms(MatrixIn<Scalar> atoms)
    : count_(atoms.rows()),
      dim_(atoms.cols()),
      panels_(round_up(count_, kPanel<Scalar>) / kPanel<Scalar> * dim_, kPanel<Scalar>) {
  constexpr Index lanes = kLanes<Scalar>, panel = kPanel<Scalar>;
  if (count_ % panel != 0) panels_.bottomRows(dim_).setZero();
  for (Index first = 0; first < count_; first += lanes) {
    Scalar* to = panels_.data() + first / panel * dim_ * panel + first % panel;
    const Index height = std::min(lanes, count_ - first);
    Index k = 0;
    for (; height == lanes && k + lanes <= dim_; k += lanes) {
      simd::PacketBlock<Packet<Scalar>, lanes> block;
      for (Index i = 0; i < lanes; ++i) block.packet[i] = load(atoms.row(first + i).data() + k);
      simd::ptranspose(block);
      for (Index i = 0; i < lanes; ++i) store(to + (k + i) * panel, block.packet[i]);
    }
    for (; k < dim_; ++k) {
      for (Index i = 0; i < height; ++i) to[k * panel + i] = atoms(first + i, k);
    }
  }
}

template <class Scalar>
Matrix<Scalar> PackedAtoms<Scalar>::correlate(MatrixIn<Scalar> signals, Index limit) const {
  constexpr Index panel = kPanel<Scalar>;
  require(signals.cols() == dim_, "the signals have ", signals.cols(), " values, the atoms ", dim_);
  require(limit >= 0 && limit <= count_, "asked for ", limit, " atoms of ", count_);
  Matrix<Scalar> products(signals.rows(), round_up(limit, panel));
  multiply<Scalar>({signals.data(), dim_}, {panels_.data(), panel},
                   {products.data(), products.cols()}, signals.rows(), dim_, products.cols(),
                   dim_ * panel);
  return products;
}

template void multiply(Strided<const float>, Strided<const float>, Strided<float>, Index, Index,
                       Index, Index);
template void multiply(Strided<const double>, Strided<const double>, Strided<double>, Index, Index,
                       Index, Index);
template class PackedAtoms<float>;
template class PackedAtoms<double>;

}  // namespace lassotrack
