// The lasso:  minimise ½·c·G·cᵀ − c·bᵀ + lam·‖c‖₁,  optionally over c ≥ 0.
//
// With G = D·Dᵀ + l2·I and b = x·Dᵀ this is ½‖x − cD‖² + lam‖c‖₁ + ½·l2‖c‖². It is solved along
// the LARS path (Efron, Hastie, Johnstone and Tibshirani, 2004). Ties and dependent atoms can send
// that path astray, so every answer is checked against the optimality conditions, and one that
// fails is solved again by lasso_repair.hpp.
#pragma once

#include <optional>

#include "coding/active_set.hpp"
#include "coding/lasso_repair.hpp"

namespace lassotrack {

// Holds the scratch space for coding signals one after another. G must be finite, symmetric and
// positive semi-definite to rounding, and may change between signals; b must be finite.
template <class Scalar>
class LassoSolver {
 public:
  LassoSolver(GramView<Scalar> gram, LassoPenalty penalty);

  // The result stays valid until the next call.
  const SparseCode<Scalar>& solve(RowIn<Scalar> correlations);

  // The last result's largest breach of an optimality condition, taking G and b as exact.
  double breach() const { return breach_; }

 private:
  void follow_path(RowIn<Scalar> correlations);
  void enter(Index atom);
  void leave(Index slot);
  void move_along(const Scalar* row, Scalar offset, Scalar slope);
  void measure(RowIn<Scalar> correlations);

  GramView<Scalar> gram_;
  LassoPenalty penalty_;
  ActiveSet<Scalar> active_;
  // Between two events on the path, offset + level · slope holds the inactive atoms' correlations
  // with the residual and, in the slots, minus the code. `level` falls to lam.
  Row<Scalar> offset_, slope_, signs_;
  Scalar sign_bit_;
  Maximum<Scalar> entry_, exit_;  // the next event of each kind, and its level
  Row<Scalar> residual_;
  double breach_ = 0;
  SparseCode<Scalar> code_;
  std::optional<LassoRepair<Scalar>> repair_;
};

}  // namespace lassotrack
