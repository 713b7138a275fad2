// Task-driven learning of each modality's dictionary and classifier. Equation numbers are those of
// Fan and Xiang, "Robust Visual Tracking With Multitask Joint Dictionary Learning". Eq. 8 is a sum
// of independent terms, so the modalities meet only where their codes are joint.
#pragma once

#include <cstdint>

#include "coding/multimodal.hpp"

namespace lassotrack {

using Labels = Eigen::Map<const Row<std::int64_t>>;

template <class Scalar>
struct Modality {
  MatrixOut<Scalar> atoms;       // D: unit rows
  MatrixOut<Scalar> gram;        // D·Dᵀ, kept in step with D
  MatrixOut<Scalar> classifier;  // W: classes × atoms
  MatrixIn<Scalar> samples;      // one for each label
};

struct MjdlLoss {
  MultimodalPenalty penalty;  // its lam is half of Eq. 2's λ₁
  double mu;                  // weight of the distance from the ideal code
  double decay;               // λ₂
  double damping;             // added to the diagonal inside Eq. 11's inverse; the paper has 0
};

// Sets the Gram matrices from the atoms, and the classifiers by ridge regression (Eqs. 13–14).
template <class Scalar>
void mjdl_regress(std::vector<Modality<Scalar>> modalities, Labels labels,
                  MultimodalPenalty penalty, double ridge, int threads);

// Algorithm 1: step i descends on sample order[i], at rate rates[i]. `atom_labels` gives each
// atom's class.
//
// Joint codes move together, so Eq. 11's matrix then spans all modalities: each one's Gram matrix
// on the support, plus the penalty's Hessian, lam·(I − uⱼuⱼᵀ)/‖cⱼ‖ for atom j's coefficients cⱼ of
// direction uⱼ (Bahrampour, Nasrabadi, Ray and Jenkins, 2016). Eq. 10 stays as it is.
template <class Scalar>
void mjdl_descend(const std::vector<Modality<Scalar>>& modalities, Labels atom_labels,
                  Labels labels, Labels order, RowIn<double> rates, const MjdlLoss& loss,
                  int threads);

}  // namespace lassotrack
