// The MJDL paper's joint decision measure (Eqs. 15–16), for a batch of candidates.
#pragma once

#include "coding/multimodal.hpp"

namespace lassotrack {

// One modality's model, and the candidates' features under it. Class 0 is the target.
struct Evidence {
  MatrixIn<float> candidates, atoms, gram, classifier;
  RowIn<float> reference;  // s_tr, the weighted mean of recent results
};

// Each is modalities × candidates.
struct Decision {
  MatrixOut<float> reconstruction;  // ‖s_tr − c·D‖²
  MatrixOut<float> classification;  // ‖y − W·c‖², with y the target's label
  MatrixOut<float> error;           // φᵏ of Eq. 16; Eq. 15 is one minus a column's sum
  MatrixOut<float> margin;          // the target's class score minus the background's
};

void joint_decision(const std::vector<Evidence>& modalities, MultimodalPenalty penalty,
                    double alpha, int threads, Decision decision);

}  // namespace lassotrack
