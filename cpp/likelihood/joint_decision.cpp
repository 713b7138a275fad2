#include "likelihood/joint_decision.hpp"

namespace lassotrack {

void joint_decision(const std::vector<Evidence>& modalities, MultimodalPenalty penalty,
                    double alpha, int threads, Decision decision) {
  const Index count = Index(modalities.size());
  const Index candidates = decision.error.cols();
  for (const auto* part :
       {&decision.reconstruction, &decision.classification, &decision.error, &decision.margin}) {
    require_shape("each part of the decision", *part, count, candidates);
  }
  std::vector<MatrixIn<float>> signals, atoms, grams;
  std::vector<Row<float>> references;  // s_tr·Dᵀ
  std::vector<float> energies;
  for (const Evidence& modality : modalities) {
    require_shape("the candidates", modality.candidates, candidates, modality.atoms.cols());
    require_shape("the classifier", modality.classifier, 2, modality.atoms.rows());
    require_shape("the reference", modality.reference, 1, modality.atoms.cols());
    signals.push_back(modality.candidates), atoms.push_back(modality.atoms);
    grams.push_back(modality.gram);
    references.emplace_back(modality.reference * modality.atoms.transpose());
    energies.push_back(modality.reference.squaredNorm());
  }
  code_modalities<float>(
      signals, atoms, grams, penalty, threads, [&](Index candidate, const auto& codes) {
        for (Index k = 0; k < count; ++k) {
          const Evidence& modality = modalities[k];
          const SparseCode<float>& code = codes[k];
          float distance = energies[k], target = 0, background = 0;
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
        }
      });
}

}  // namespace lassotrack
