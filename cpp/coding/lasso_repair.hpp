// The lasso of lasso.hpp by a dual active-set method (after Goldfarb and Idnani, 1983), in double
// precision. Each step raises the most violating atom's coefficient until its condition holds,
// dropping any atom that reaches zero on the way. The objective falls at every step, so ties do not
// matter, and an atom in the span of the active ones simply takes the place of one of them.
#pragma once

#include "coding/active_set.hpp"
#include "coding/gram.hpp"
#include "coding/sparse_code.hpp"

namespace lassotrack {

// The breach of an optimality condition that the solvers aim below, as a share of lam. The docs
// promise ten times this.
template <class Scalar>
inline constexpr double kAim = sizeof(Scalar) == sizeof(float) ? 1e-3 : 1e-7;

struct LassoPenalty {
  double lam;
  bool positive = false;

  // How far an optimality condition may be off: the solvers' aim, but no less than the rounding
  // error in the correlations.
  template <class Scalar>
  double tolerance(RowIn<Scalar> correlations) const {
    const double rounding = 4 * kEpsilon<Scalar>;
    return std::max(kAim<Scalar> * lam, rounding * correlations.cwiseAbs().maxCoeff());
  }
};

template <class Scalar>
class LassoRepair {
 public:
  LassoRepair(GramView<Scalar> gram, LassoPenalty penalty);

  void solve(RowIn<Scalar> correlations, SparseCode<Scalar>& code);

 private:
  double error_bound() const;
  void descend(RowIn<Scalar> correlations, double tolerance);
  Index most_violating(double tolerance) const;
  void raise(Index atom);
  void move_along(const double* row, double step);
  void drop(Index position);
  void refine(RowIn<Scalar> correlations);
  void recompute(RowIn<Scalar> correlations);

  GramView<Scalar> gram_;
  LassoPenalty penalty_;
  double lam_ = 0;  // the penalty in use
  ActiveSet<double> active_;
  Row<double> state_;  // correlations with the residual and, in the slots, minus the code
  Row<double> signs_;  // of the active atoms
  std::vector<bool> barred_;
};

}  // namespace lassotrack
