#include "likelihood/joint_decision.hpp"

#include "coding/coder.hpp"

namespace lassotrack {

void joint_decision(const std::vector<Evidence>& modalities, double lam, double alpha, int threads,
                    Decision decision) {
  const Index count = Index(modalities.size());
  const Index candidates = decision.error.cols();
  for (const auto* part :
       {&decision.reconstruction, &decision.classification, &decision.error, &decision.margin}) {
    require_shape("each part of the decision", *part, count, candidates);
  }
  for (Index k = 0; k < count; ++k) {
    const Evidence& modality = modalities[k];
    const Coder<float> coder(modality.atoms, modality.gram);
    require_shape("the candidates", modality.candidates, candidates, modality.atoms.cols());
    require_shape("the classifier", modality.classifier, 2, modality.atoms.rows());
    require_shape("the reference", modality.reference, 1, modality.atoms.cols());
    const Row<float> reference = modality.reference * modality.atoms.transpose();  // s_tr·Dᵀ
    const float reference_energy = modality.reference.squaredNorm();
    const auto score = [&](Index candidate, const SparseCode<float>& code) {
      float distance = reference_energy, target = 0, background = 0;
      for (Index i = 0; i < code.size(); ++i) {
        const Index atom = code.atoms[i];
        float overlap = -2 * reference[atom];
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
    coder.lasso(modality.candidates, {lam}, 0, threads, score);
  }
}

}  // namespace lassotrack
