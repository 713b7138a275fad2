// The register-blocked loops under ActiveSet. A pass is an object called as pass(column, packet) on
// each packet of a row in turn, so that a solver can update its state and look for its next step
// in the same sweep that makes the row. Every range of columns is a multiple of kPair.
#pragma once

#include "base/simd.hpp"

namespace lassotrack {

template <class Scalar>
inline constexpr Index kPair = 2 * kLanes<Scalar>;

template <class Scalar, class Pass>
EIGEN_ALWAYS_INLINE void sweep(const Scalar* row, Index begin, Index end, Pass&& pass) {
  for (Index col = begin; col < end; col += kLanes<Scalar>) pass(col, load(row + col));
}

// Inline and by whole packets: a call to memmove would cost as much as a short row's elimination.
template <class From, class Scalar>
EIGEN_ALWAYS_INLINE void copy_row(const From* from, Index count, Scalar* to) {
  Index i = 0;
  if constexpr (std::is_same_v<From, Scalar>) {
    for (; i + kLanes<Scalar> <= count; i += kLanes<Scalar>) store(to + i, load(from + i));
  }
  for (; i < count; ++i) to[i] = from[i];
}

// The pass that adds factor · row to a vector.
template <class Scalar>
struct Accumulate {
  Scalar* vector;
  Scalar factor;

  EIGEN_ALWAYS_INLINE Packet<Scalar> operator()(Index col, const Packet<Scalar>& row) const {
    const auto sum = simd::pmadd(broadcast(factor), row, load(vector + col));
    store(vector + col, sum);
    return sum;
  }
};

// fresh = scale · (source − Σ row[atom] · row), over the rows from `first` up to `fresh`.
template <class Scalar>
struct Elimination {
  const Scalar* first;
  Scalar* fresh;
  Index stride, atom;
  Scalar scale;

  // `source(column)` gives a packet.
  template <class Pass, class Source>
  EIGEN_ALWAYS_INLINE void run(Index col, Index end, Pass& pass, Source source) const {
    constexpr Index pair = kPair<Scalar>;
    col = long_blocks(col, end, pass, source);
    if (col + 2 * pair <= end) block<4>(col, pass, source), col += 2 * pair;
    if (col < end) block<2>(col, pass, source);
  }

  // Goes as far as it can with eight packets at a time, and returns the column reached.
  template <class Pass, class Source>
  EIGEN_ALWAYS_INLINE Index long_blocks(Index col, Index end, Pass& pass, Source source) const {
    for (; col + 8 * kLanes<Scalar> <= end; col += 8 * kLanes<Scalar>) block<8>(col, pass, source);
    return col;
  }

  template <int Packets, class Pass, class Source>
  EIGEN_ALWAYS_INLINE void block(Index col, Pass& pass, Source source) const {
    constexpr Index lanes = kLanes<Scalar>;
    Packet<Scalar> sums[Packets];
    for (int p = 0; p < Packets; ++p) sums[p] = source(col + p * lanes);
    for (const Scalar* earlier = first; earlier != fresh; earlier += stride) {
      const auto weight = broadcast(earlier[atom]);
      for (int p = 0; p < Packets; ++p) {
        sums[p] = simd::pnmadd(weight, load(earlier + col + p * lanes), sums[p]);
      }
    }
    LASSOTRACK_UNROLL
    for (int p = 0; p < Packets; ++p) {
      const auto row = simd::pmul(sums[p], broadcast(scale));
      store(fresh + col + p * lanes, row);
      pass(col + p * lanes, row);
    }
  }
};

template <class Scalar>
struct Rotation {
  Scalar cosine, sine;
};

// Applies rotation i to rows i and i + 1, counted from `first`, and swaps the two.
template <class Scalar>
void rotate_rows(Scalar* first, Index stride, Index width,
                 const std::vector<Rotation<Scalar>>& rotations) {
  constexpr Index lanes = kLanes<Scalar>;
  for (Index col = 0; col < width; col += kPair<Scalar>) {
    Scalar* current = first + col;
    Packet<Scalar> carry[2] = {load(current), load(current + lanes)};
    for (const Rotation<Scalar>& rotation : rotations) {
      const auto cosine = broadcast(rotation.cosine), sine = broadcast(rotation.sine);
      for (int p = 0; p < 2; ++p) {
        const auto next = load(current + stride + p * lanes);
        store(current + p * lanes, simd::pnmadd(sine, carry[p], simd::pmul(cosine, next)));
        carry[p] = simd::pmadd(cosine, carry[p], simd::pmul(sine, next));
      }
      current += stride;
    }
    for (int p = 0; p < 2; ++p) store(current + p * lanes, carry[p]);
  }
}

}  // namespace lassotrack
