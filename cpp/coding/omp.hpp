// Orthogonal matching pursuit over a shared Gram matrix: Batch-OMP (Rubinstein, Zibulevsky and
// Elad, 2008). Atoms are chosen by their angle to the residual, so their lengths do not affect the
// support.
#pragma once

#include <optional>

#include "coding/active_set.hpp"
#include "coding/gram.hpp"
#include "coding/sparse_code.hpp"

namespace lassotrack {

// A code stops growing at whichever limit comes first, or when no atom can shorten its residual.
struct OmpLimits {
  Index n_nonzero;
  std::optional<double> tol = {};  // on ‖x − cD‖², over the observed entries
};

// Holds the scratch space for coding signals one after another.
template <class Scalar>
class OmpSolver {
 public:
  // `squares` are the whole atoms' squared lengths, padded with zeros to kPanel.
  OmpSolver(GramRows<Scalar>& rows, const Row<Scalar>& squares, OmpLimits limits);

  // Follows a change of mask.
  void remeasure_atoms();

  // Zeros follow the correlations, up to a multiple of kPanel. The result stays valid until the
  // next call.
  const SparseCode<Scalar>& solve(RowIn<Scalar> signal, RowIn<Scalar> correlations,
                                  const Scalar* divisors);

 private:
  static constexpr Scalar kRounding = 16 * kEpsilon<Scalar>;

  void set_weights();
  Maximum<Scalar> restart(const Scalar* correlations);
  bool is_active(Index atom) const;
  bool meets_tol(RowIn<Scalar> signal, double energy, double explained);

  GramRows<Scalar>& rows_;
  const Row<Scalar>& whole_squares_;
  OmpLimits limits_;
  Index most_;                     // non-zeros
  Row<Scalar> squares_, weights_;  // over the observed entries; a weight is one over a length
  bool unit_ = false;
  ActiveSet<Scalar> active_;
  Row<Scalar> state_;  // correlations with the residual and, in the slots, minus the code
  Row<double> residual_;
  SparseCode<Scalar> code_;
};

// Codes every signal on a copy of the atoms at unit length, and returns codes for the atoms given.
// Those may be too long or too short to square.
template <class Scalar>
void omp_normalised(const Signals<Scalar>& signals, MatrixIn<Scalar> atoms, OmpLimits limits,
                    int threads, const CodeSink<Scalar>& sink);

template <class Scalar>
void omp(MatrixIn<Scalar> signals, MatrixIn<Scalar> atoms, Index n_nonzero, int threads,
         const CodeSink<Scalar>& sink) {
  omp_normalised<Scalar>(signals, atoms, {n_nonzero}, threads, sink);
}

}  // namespace lassotrack
