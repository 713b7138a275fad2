// K-SVD (Aharon, Elad and Bruckstein, 2006):  minimise ‖X − C·D‖² over unit atoms, with at most
// `nonzeros` in each row of C. Each atom's rank-one problem takes two power iterations from the
// current atom in place of a full SVD.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

// Improves `atoms`, whose rows must have unit norm, by `sweeps` rounds of OMP and atom updates.
// After every sweep but the last, atoms that are unused or add little are replaced.
template <class Scalar>
void ksvd(MatrixIn<Scalar> signals, MatrixOut<Scalar> atoms, Index nonzeros, Index sweeps,
          int threads);

}  // namespace lassotrack
