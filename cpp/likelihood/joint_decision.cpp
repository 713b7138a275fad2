#include "likelihood/joint_decision.hpp"

#include "coding/batch.hpp"
#include "coding/lasso.hpp"

namespace lassotrack {

void joint_decision(const std::vector<Evidence>& modalities, double lam, double alpha, int threads,
                    Decision decision) {
  const Index count = Index(modalities.size());
  std::vector<std::optional<PackedAtoms<float>>> packed(count);
  std::vector<Row<float>> references(count);  // s_tr·Dᵀ
  parallel_for(count, 1, threads, [&](Index k, Index) {
    packed[k].emplace(modalities[k].atoms);
    references[k] = modalities[k].reference * modalities[k].atoms.transpose();
  });
  for (Index k = 0; k < count; ++k) {
    const Evidence& modality = modalities[k];
    const float reference_energy = modality.reference.squaredNorm();
    const auto score = [&](Index candidate, RowIn<float>, const SparseCode<float>& code) {
      float distance = reference_energy, target = 0, background = 0;
      for (Index i = 0; i < code.size(); ++i) {
        const Index atom = code.atoms[i];
        float overlap = -2 * references[k][atom];
        for (Index j = 0; j < code.size(); ++j) {
          overlap += modality.gram(atom, code.atoms[j]) * code.values[j];
        }
        distance += code.values[i] * overlap;
        target += code.values[i] * modality.classifier(0, atom);
        background += code.values[i] * modality.classifier(1, atom);
      }
      const float misfit = (1 - target) * (1 - target) + background * background;
      decision.reconstruction(k, candidate) = distance;
      decision.classification(k, candidate) = misfit;
      decision.error(k, candidate) = float((1 - alpha) * distance + alpha * misfit);
      decision.margin(k, candidate) = target - background;
    };
    code_batch(
        modality.candidates, *packed[k], threads,
        [&] { return LassoSolver<float>(modality.gram, {lam}); }, score);
  }
}

}  // namespace lassotrack
