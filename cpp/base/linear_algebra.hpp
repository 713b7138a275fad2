// Eigen's general product and its decompositions take seconds and hundreds of megabytes to compile,
// for each matrix type in each translation unit. So the core calls them only through this file.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

// For any sizes. base/gemm.hpp is faster where it applies.
Matrix<float> matrix_product(MatrixIn<float> left, MatrixIn<float> right);

// Replaces `values` by system⁻¹ · values, or returns false if the system is not positive definite.
// Only the lower half of `system` is read, and it is overwritten.
[[nodiscard]] bool cholesky_solve(Eigen::Ref<Eigen::MatrixXd> system,
                                  Eigen::Ref<Eigen::MatrixXd> values);

// The `count` unit eigenvectors of a small, finite, symmetric matrix that have the largest
// eigenvalues, as columns in order of rising eigenvalue.
Matrix<float> leading_eigenvectors(MatrixIn<float> symmetric, Index count);

}  // namespace lassotrack
