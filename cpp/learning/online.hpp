// Online dictionary learning (Mairal, Bach, Ponce and Sapiro, 2010):  minimise the mean of
// ½‖x − cD‖² + lam‖c‖₁ over unit atoms. Each batch is coded and added to two sums, in which older
// batches count for less; then each atom in turn is set to the best for those sums (Algorithm 2).
#pragma once

#include <cstdint>

#include "base/types.hpp"

namespace lassotrack {

// The sums are of codes and signals divided by lam, so that the data's scale does not matter.
template <class Scalar>
struct OnlineState {
  MatrixOut<Scalar> atoms;        // D: unit rows
  MatrixOut<Scalar> code_sums;    // A = Σ cᵀc: atoms × atoms
  MatrixOut<Scalar> signal_sums;  // B = Σ cᵀx: like D
  RowOut<double> idle;            // for each atom, the signals since one used it
};

// Learns from the signals in `order`, after `seen` earlier ones. An atom that stays unused is
// replaced by one of the worst-represented signals.
template <class Scalar>
void learn_online(OnlineState<Scalar> state, MatrixIn<Scalar> signals, RowIn<std::int64_t> order,
                  double seen, double lam, Index batch_size, int threads);

}  // namespace lassotrack
