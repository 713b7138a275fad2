// Coding a batch of signals against one dictionary: one Gram matrix, and correlations by GEMM.
#pragma once

#include "base/gemm.hpp"
#include "base/parallel.hpp"

namespace lassotrack {

// Signals per GEMM and per unit of parallel work: a multiple of the GEMM's six rows that keeps the
// correlations in cache.
inline constexpr Index kSignalBlock = 48;

template <class Scalar>
MatrixIn<Scalar> rows_between(MatrixIn<Scalar> matrix, Index begin, Index end) {
  return {matrix.data() + begin * matrix.cols(), end - begin, matrix.cols()};
}

template <class Scalar>
Matrix<Scalar> gram_matrix(MatrixIn<Scalar> atoms, const PackedAtoms<Scalar>& packed, int threads) {
  const Index count = atoms.rows();
  Matrix<Scalar> gram(count, count);
  parallel_for(count, kSignalBlock, threads, [&](Index begin, Index end) {
    // A block of the lower triangle, and its mirror image.
    const Matrix<Scalar> block = packed.correlate(rows_between(atoms, begin, end), end);
    require(all_finite(block), "D must be finite, and small enough to square");
    gram.block(begin, 0, end - begin, end) = block.leftCols(end);
    gram.block(0, begin, begin, end - begin) = block.leftCols(begin).transpose();
  });
  return gram;
}

// Calls visit(signal, correlations, code) with each signal's code. `make_solver()` gives an object
// whose solve(correlations) returns one; each block of signals has its own.
template <class Scalar, class MakeSolver, class Visit>
void code_batch(MatrixIn<Scalar> signals, const PackedAtoms<Scalar>& atoms, int threads,
                MakeSolver make_solver, Visit visit) {
  parallel_for(signals.rows(), kSignalBlock, threads, [&](Index begin, Index end) {
    const Matrix<Scalar> products = atoms.correlate(rows_between(signals, begin, end));
    require(all_finite(products), "X must be finite, and small enough to multiply by D");
    auto solver = make_solver();
    for (Index signal = begin; signal < end; ++signal) {
      const RowIn<Scalar> correlations(products.row(signal - begin).data(), atoms.count());
      visit(signal, correlations, solver.solve(correlations));
    }
  });
}

}  // namespace lassotrack
