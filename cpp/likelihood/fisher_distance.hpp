// The Fisher tracker's distance from a candidate y to its dictionary:
//
//   ‖y − α·D‖² + rho·‖α‖₁ + fisher·(‖α − m‖² + eta·‖α‖²),
//
// where m is the mean code of the training samples, and α is the code that y would get as one of
// them (learning/fisher.hpp). The likelihood is exp(−γ · distance). Candidates have unit length. A
// featureless one, which is zero, counts as one that no atom explains.
#pragma once

#include "learning/fisher.hpp"

namespace lassotrack {

void fisher_distance(MatrixIn<float> candidates, MatrixIn<float> atoms, RowIn<float> mean,
                     const FisherLoss& loss, double rho, int threads, float* distances);

}  // namespace lassotrack
