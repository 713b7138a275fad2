// Orthogonal matching pursuit over a shared Gram matrix: Batch-OMP (Rubinstein, Zibulevsky and
// Elad, 2008).
#pragma once

#include "coding/sparse_code.hpp"

namespace lassotrack {

// Gives each signal a code of at most `nonzeros` atoms; fewer once the residual vanishes. Atoms are
// chosen by their angle to the residual, so their lengths do not affect the support.
template <class Scalar>
void omp(MatrixIn<Scalar> signals, MatrixIn<Scalar> atoms, Index nonzeros, int threads,
         const CodeSink<Scalar>& sink);

}  // namespace lassotrack
