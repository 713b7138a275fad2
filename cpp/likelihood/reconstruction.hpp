// The Fisher tracker's distance from a candidate y to its dictionary: ‖y − α·D‖² + rho·‖α‖₁, where
// α is the candidate's lasso code. The likelihood is exp(−γ · distance). Candidates have unit
// length. A featureless one, which is zero, is at distance 1 like any that no atom explains.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

void reconstruction_distance(MatrixIn<float> candidates, MatrixIn<float> atoms, double lam,
                             double rho, int threads, float* distances);

}  // namespace lassotrack
