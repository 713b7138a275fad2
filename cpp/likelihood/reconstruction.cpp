#include "likelihood/reconstruction.hpp"

#include "coding/batch.hpp"
#include "coding/lasso.hpp"

namespace lassotrack {

void reconstruction_distance(MatrixIn<float> candidates, MatrixIn<float> atoms, double lam,
                             double rho, int threads, float* distances) {
  const PackedAtoms<float> packed(atoms);
  const Matrix<float> gram = gram_matrix(atoms, packed, 1);
  code_batch(
      candidates, packed, threads, [&] { return LassoSolver<float>(in(gram), {lam}); },
      [&](Index candidate, RowIn<float> correlations, const SparseCode<float>& code) {
        // At the optimum α·G·αᵀ = α·b − lam·‖α‖₁, so the reconstruction need not be formed.
        double distance = 1;
        for (Index i = 0; i < code.size(); ++i) {
          distance +=
              (rho - lam) * std::abs(code.values[i]) - code.values[i] * correlations[code.atoms[i]];
        }
        distances[candidate] = float(std::max(distance, 0.0));
      });
}

}  // namespace lassotrack
