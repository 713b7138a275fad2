#include "coding/row_products.hpp"

#include <algorithm>

namespace lassotrack {
namespace {

// The two kinds of term. Each adds a packet of the values at entry k, given weight(k).
template <class Scalar>
struct ByWeight {
  const Scalar* weights;

  EIGEN_ALWAYS_INLINE Packet<Scalar> weight(Index k) const { return broadcast(weights[k]); }
  EIGEN_ALWAYS_INLINE static void add(Packet<Scalar>& sum, const Packet<Scalar>& weight,
                                      const Packet<Scalar>& values) {
    sum = simd::pmadd(weight, values, sum);
  }
};

template <class Scalar>
struct ByItself {
  EIGEN_ALWAYS_INLINE Packet<Scalar> weight(Index) const { return broadcast(Scalar(0)); }
  EIGEN_ALWAYS_INLINE static void add(Packet<Scalar>& sum, const Packet<Scalar>&,
                                      const Packet<Scalar>& values) {
    sum = simd::pmadd(values, values, sum);
  }
};

// Reads the first few columns of kLanes rows, each column as a packet.
#if defined(EIGEN_VECTORIZE_AVX) && !defined(EIGEN_VECTORIZE_AVX512)
// Loading half packets spares the slow shuffles between their halves.
EIGEN_ALWAYS_INLINE auto load_columns(const float* rows, Index stride) {
  simd::PacketBlock<Packet<float>, 4> block;
  __m256 halves[4];
  for (int i = 0; i < 4; ++i) {
    halves[i] = _mm256_loadu2_m128(rows + (i + 4) * stride, rows + i * stride);
  }
  const __m256 low[] = {_mm256_shuffle_ps(halves[0], halves[1], 0x44),
                        _mm256_shuffle_ps(halves[2], halves[3], 0x44)};
  const __m256 high[] = {_mm256_shuffle_ps(halves[0], halves[1], 0xEE),
                         _mm256_shuffle_ps(halves[2], halves[3], 0xEE)};
  block.packet[0] = _mm256_shuffle_ps(low[0], low[1], 0x88);
  block.packet[1] = _mm256_shuffle_ps(low[0], low[1], 0xDD);
  block.packet[2] = _mm256_shuffle_ps(high[0], high[1], 0x88);
  block.packet[3] = _mm256_shuffle_ps(high[0], high[1], 0xDD);
  return block;
}

EIGEN_ALWAYS_INLINE auto load_columns(const double* rows, Index stride) {
  const __m256d even = _mm256_loadu2_m128d(rows + 2 * stride, rows);
  const __m256d odd = _mm256_loadu2_m128d(rows + 3 * stride, rows + stride);
  return simd::PacketBlock<Packet<double>, 2>{
      {_mm256_shuffle_pd(even, odd, 0), _mm256_shuffle_pd(even, odd, 15)}};
}
#else
template <class Scalar>
EIGEN_ALWAYS_INLINE auto load_columns(const Scalar* rows, Index stride) {
  simd::PacketBlock<Packet<Scalar>, kLanes<Scalar> > block;
  for (Index i = 0; i < kLanes<Scalar>; ++i) block.packet[i] = load(rows + i * stride);
  simd::ptranspose(block);
  return block;
}
#endif

// Entries `begin` and on of up to a packet of atoms, one value at a time.
template <class Scalar, class Term>
void finish_sum(const Scalar* rows, Index height, Index dim, Index begin, Term term, Scalar* to) {
  Packet<Scalar> sum = begin > 0 ? load(to) : broadcast(Scalar(0));
  Scalar column[kLanes<Scalar>] = {};
  for (Index k = begin; k < dim; ++k) {
    for (Index i = 0; i < height; ++i) column[i] = rows[i * dim + k];
    term.add(sum, term.weight(k), load(column));
  }
  store(to, sum);
}

template <class Scalar, class Term>
void sum_in_place(MatrixIn<Scalar> atoms, Term term, Scalar* to) {
  constexpr Index lanes = kLanes<Scalar>, height = std::max<Index>(16, kPanel<Scalar>);
  constexpr Index step = sizeof(load_columns(to, 0)) / sizeof(Packet<Scalar>);
  constexpr Index line = 64 / sizeof(Scalar), ahead = 8192 / sizeof(Scalar);
  const Index count = atoms.rows(), dim = atoms.cols();
  const Index tiled_rows = count / height * height, tiled_entries = dim / step * step;
  for (Index first = 0; first < tiled_rows; first += height) {
    const Scalar* rows = atoms.data() + first * dim;
    // Short rows read side by side hide from the processor that memory is read in order.
    const bool prefetch = height * dim <= ahead && (count - height - first) * dim >= ahead;
    const Scalar* later = prefetch ? rows + ahead : rows;
    Packet<Scalar> sums[height / lanes];
    for (auto& sum : sums) sum = broadcast(Scalar(0));
    for (Index k = 0; k < tiled_entries; k += step) {
      for (Index i = 0; i < step * height; i += line) simd::prefetch(later + k * height + i);
      LASSOTRACK_UNROLL
      for (Index p = 0; p < height / lanes; ++p) {
        const auto columns = load_columns(rows + p * lanes * dim + k, dim);
        for (Index i = 0; i < step; ++i) term.add(sums[p], term.weight(k + i), columns.packet[i]);
      }
    }
    for (Index p = 0; p < height / lanes; ++p) store(to + first + p * lanes, sums[p]);
  }
  const Index end = round_up(count, kPanel<Scalar>);
  for (Index first = tiled_entries == dim ? tiled_rows : 0; first < end; first += lanes) {
    finish_sum(atoms.data() + std::min(first, count) * dim, std::min(lanes, count - first), dim,
               first < tiled_rows ? tiled_entries : 0, term, to + first);
  }
}

template <int Rows, class Scalar, class Term>
EIGEN_ALWAYS_INLINE void add_group(Strided<const Scalar> rows, const Index* chosen, Term term,
                                   Index width, Scalar* to) {
  const Scalar* from[Rows];
  Packet<Scalar> weights[Rows];
  for (int r = 0; r < Rows; ++r) {
    from[r] = rows.data + chosen[r] * rows.stride;
    weights[r] = term.weight(chosen[r]);
  }
  for (Index col = 0; col < width; col += kPanel<Scalar>) {
    Packet<Scalar> low = load(to + col), high = load(to + col + kLanes<Scalar>);
    LASSOTRACK_UNROLL
    for (int r = 0; r < Rows; ++r) {
      term.add(low, weights[r], load(from[r] + col));
      term.add(high, weights[r], load(from[r] + col + kLanes<Scalar>));
    }
    store(to + col, low), store(to + col + kLanes<Scalar>, high);
  }
}

template <class Scalar, class Term>
void sum_rows(Strided<const Scalar> rows, std::span<const Index> chosen, Term term, Index width,
              Scalar* to) {
  size_t i = 0;
  for (; i + 8 <= chosen.size(); i += 8) add_group<8>(rows, &chosen[i], term, width, to);
  for (; i < chosen.size(); ++i) add_group<1>(rows, &chosen[i], term, width, to);
}

}  // namespace

template <class Scalar>
void correlate_in_place(MatrixIn<Scalar> atoms, const Scalar* signal, Scalar* products) {
  sum_in_place(atoms, ByWeight<Scalar>{signal}, products);
}

template <class Scalar>
void square_in_place(MatrixIn<Scalar> atoms, Scalar* squares) {
  sum_in_place(atoms, ByItself<Scalar>{}, squares);
}

template <class Scalar>
void add_rows(Strided<const Scalar> rows, std::span<const Index> chosen, const Scalar* weights,
              Index width, Scalar* sum) {
  sum_rows(rows, chosen, ByWeight<Scalar>{weights}, width, sum);
}

template <class Scalar>
void add_squared_rows(Strided<const Scalar> rows, std::span<const Index> chosen, Index width,
                      Scalar* sum) {
  sum_rows(rows, chosen, ByItself<Scalar>{}, width, sum);
}

template void correlate_in_place(MatrixIn<float>, const float*, float*);
template void correlate_in_place(MatrixIn<double>, const double*, double*);
template void square_in_place(MatrixIn<float>, float*);
template void square_in_place(MatrixIn<double>, double*);
template void add_rows(Strided<const float>, std::span<const Index>, const float*, Index, float*);
template void add_rows(Strided<const double>, std::span<const Index>, const double*, Index,
                       double*);
template void add_squared_rows(Strided<const float>, std::span<const Index>, Index, float*);
template void add_squared_rows(Strided<const double>, std::span<const Index>, Index, double*);

}  // namespace lassotrack
