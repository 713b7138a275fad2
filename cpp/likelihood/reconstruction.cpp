#include "likelihood/reconstruction.hpp"

#include "coding/batch.hpp"
#include "coding/coder.hpp"

namespace lassotrack {

void reconstruction_distance(MatrixIn<float> candidates, MatrixIn<float> atoms, double lam,
                             double rho, int threads, float* distances) {
  require_penalty("rho", rho);
  const Coder<float> coder(atoms);
  const Signals<float> signals(candidates);
  code_batch(signals, coder.prepare(signals, atoms.rows(), 0, 1), threads, [&](auto& rows) {
    return [&, solver = LassoSolver<float>(rows, {lam})](const BatchItem<float>& item) mutable {
      const SparseCode<float>& code = solver.solve(item.correlations);
      // At the optimum α·G·αᵀ = α·b − lam·‖α‖₁, so the reconstruction need not be formed.
      double distance = 1;
      for (Index i = 0; i < code.size(); ++i) {
        const float value = code.values[i];
        distance += (rho - lam) * std::abs(value) - value * item.correlations[code.atoms[i]];
      }
      distances[item.index] = float(std::max(distance, 0.0));
    };
  });
}

}  // namespace lassotrack
