// Task-driven learning of one modality's dictionary and classifier. Equation numbers are those of
// Fan and Xiang, "Robust Visual Tracking With Multitask Joint Dictionary Learning". Eq. 8 is a sum
// of independent terms, so each modality is learned alone.
#pragma once

#include <cstdint>

#include "base/types.hpp"

namespace lassotrack {

using Labels = Eigen::Map<const Row<std::int64_t>>;

template <class Scalar>
struct Modality {
  MatrixOut<Scalar> atoms;       // D: unit rows
  MatrixOut<Scalar> gram;        // D·Dᵀ, kept in step with D
  MatrixOut<Scalar> classifier;  // W: classes × atoms
};

struct MjdlLoss {
  double lam;      // the solver's penalty, half of Eq. 2's λ₁
  double mu;       // weight of the distance from the ideal code
  double decay;    // λ₂
  double damping;  // added to the diagonal inside Eq. 11's inverse; the paper has 0
};

// Sets the Gram matrix from the atoms, and the classifier by ridge regression (Eqs. 13–14).
template <class Scalar>
void mjdl_initialise(Modality<Scalar> model, MatrixIn<Scalar> samples, Labels labels, double lam,
                     double ridge, int threads);

// Algorithm 1: step i descends on sample order[i], at rate rates[i]. `atom_labels` gives each
// atom's class.
template <class Scalar>
void mjdl_descend(Modality<Scalar> model, Labels atom_labels, MatrixIn<Scalar> samples,
                  Labels labels, Labels order, RowIn<double> rates, const MjdlLoss& loss);

}  // namespace lassotrack
