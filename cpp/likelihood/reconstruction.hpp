// The Fisher tracker's distance from a candidate y to its dictionary: ‖y − α·D‖² + rho·‖α‖₁, where
// α is the candidate's lasso code. The likelihood is exp(−γ · distance).
#pragma once

#include "base/types.hpp"

namespace lassotrack {

void reconstruction_distance(MatrixIn<float> candidates, MatrixIn<float> atoms, double lam,
                             double rho, int threads, float* distances);

}  // namespace lassotrack
