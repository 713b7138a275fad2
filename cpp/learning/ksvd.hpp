// K-SVD (Aharon, Elad and Bruckstein, 2006):  minimise ‖X − C·D‖² over unit atoms, with at most
// `n_nonzero` in each row of C. Each atom's rank-one problem takes two power iterations from the
// current atom in place of a full SVD. With a mask, only the observed entries count, and those
// become two rounds of weighted least squares (Mairal, Elad and Sapiro, 2008).
#pragma once

#include "coding/problem.hpp"

namespace lassotrack {

// Improves `atoms`, whose rows must have unit norm, by `sweeps` rounds of OMP and atom updates.
// After every sweep but the last, atoms that are unused or add little are replaced.
template <class Scalar>
void ksvd(const Signals<Scalar>& signals, MatrixOut<Scalar> atoms, Index n_nonzero, Index sweeps,
          int threads);

template <class Scalar>
void ksvd(MatrixIn<Scalar> signals, MatrixOut<Scalar> atoms, Index n_nonzero, Index sweeps,
          int threads) {
  ksvd(Signals<Scalar>(signals), atoms, n_nonzero, sweeps, threads);
}

}  // namespace lassotrack
