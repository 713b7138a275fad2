// Orthogonal matching pursuit over a shared Gram matrix: Batch-OMP (Rubinstein, Zibulevsky and
// Elad, 2008).
#pragma once

#include <functional>

#include "coding/active_set.hpp"

namespace lassotrack {

// Calls visit(signal, code), from several threads, with each signal's code of at most `nonzeros`
// atoms; fewer once the residual vanishes. Atoms are chosen by their angle to the residual, so
// their lengths do not affect the support.
template <class Scalar>
void omp(MatrixIn<Scalar> signals, MatrixIn<Scalar> atoms, Index nonzeros, int threads,
         const std::function<void(Index, const SparseCode<Scalar>&)>& visit);

// The same, into the rows of `codes`.
template <class Scalar>
void omp(MatrixIn<Scalar> signals, MatrixIn<Scalar> atoms, Index nonzeros, int threads,
         MatrixOut<Scalar> codes) {
  omp<Scalar>(signals, atoms, nonzeros, threads, [&](Index signal, const SparseCode<Scalar>& code) {
    codes.row(signal).setZero();
    code.scatter(codes.row(signal).data());
  });
}

}  // namespace lassotrack
