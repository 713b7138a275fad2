// Matrix products for a right-hand side that is used many times, or is already laid out well.
// Eigen's product repacks both sides on every call, which dominates at our sizes. Here every output
// row is also computed the same way wherever it lies, so results do not depend on how a batch is
// split between threads.
#pragma once

#include "base/simd.hpp"

namespace lassotrack {

// Columns handled at a time.
template <class Scalar>
inline constexpr Index kPanel = 2 * kLanes<Scalar>;

template <class Scalar>
struct Strided {
  Scalar* data;
  Index stride;  // between rows
};

// One panel of some rows of a product, in registers: six rows fill the sixteen of x86-64.
template <int Rows, class Scalar>
struct Tile {
  Packet<Scalar> low[Rows], high[Rows];

  EIGEN_ALWAYS_INLINE Tile(const Packet<Scalar>& first, const Packet<Scalar>& second) {
    for (int r = 0; r < Rows; ++r) low[r] = first, high[r] = second;
  }

  // Adds left · right, where left(r) points to the `depth` values of row r.
  template <class Left>
  EIGEN_ALWAYS_INLINE void add_product(Left left, Strided<const Scalar> right, Index depth) {
    for (Index k = 0; k < depth; ++k) {
      const auto first = load(right.data + k * right.stride);
      const auto second = load(right.data + k * right.stride + kLanes<Scalar>);
      for (int r = 0; r < Rows; ++r) {
        const auto factor = broadcast(left(r)[k]);
        low[r] = simd::pmadd(factor, first, low[r]);
        high[r] = simd::pmadd(factor, second, high[r]);
      }
    }
  }
};

// product = left · right, of sizes (rows × depth) and (depth × cols); cols is a multiple of kPanel.
// `panel_stride` separates one panel of `right` from the next.
template <class Scalar>
void multiply(Strided<const Scalar> left, Strided<const Scalar> right, Strided<Scalar> product,
              Index rows, Index depth, Index cols, Index panel_stride = kPanel<Scalar>);

// Atoms packed for taking their inner products with many signals.
template <class Scalar>
class PackedAtoms {
 public:
  explicit PackedAtoms(MatrixIn<Scalar> atoms);

  Index count() const { return count_; }
  // Atoms `first` onwards, which is a multiple of kPanel: a row of kPanel for each of their values.
  const Scalar* panel(Index first) const { return panels_.data() + first * dim_; }

  // Row i of the result starts with the inner products of signal i; the padding after is zero.
  // With a `limit`, only that many atoms are sure to be there.
  Matrix<Scalar> correlate(MatrixIn<Scalar> signals, Index limit) const;
  Matrix<Scalar> correlate(MatrixIn<Scalar> signals) const { return correlate(signals, count_); }

 private:
  Index count_, dim_;
  Matrix<Scalar> panels_;
};

}  // namespace lassotrack
