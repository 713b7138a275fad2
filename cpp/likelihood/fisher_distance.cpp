#include "likelihood/fisher_distance.hpp"

namespace lassotrack {

void fisher_distance(MatrixIn<float> candidates, MatrixIn<float> atoms, RowIn<float> mean,
                     const FisherLoss& loss, double rho, int threads, float* distances) {
  require_penalty("rho", rho);
  const double uncoded = 1 + loss.fisher * mean.squaredNorm();
  fisher_code(candidates, atoms, mean, loss, threads,
              [&](Index candidate, const SparseCode<float>& code, const float* correlations) {
                // At the optimum α·G·αᵀ = α·b − lam·‖α‖₁, so the reconstruction need not be formed.
                double distance = uncoded;
                for (Index i = 0; i < code.size(); ++i) {
                  const float value = code.values[i];
                  distance +=
                      (rho - loss.l1 / 2) * std::abs(value) - value * correlations[code.atoms[i]];
                }
                distances[candidate] = float(std::max(distance, 0.0));
              });
}

}  // namespace lassotrack
