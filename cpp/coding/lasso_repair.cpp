#include "coding/lasso_repair.hpp"

#include "base/parallel.hpp"

namespace lassotrack {

template <class Scalar>
LassoRepair<Scalar>::LassoRepair(GramView<Scalar> gram, LassoPenalty penalty)
    : gram_(gram), penalty_(penalty), active_(gram.rows()) {}

template <class Scalar>
void LassoRepair<Scalar>::solve(RowIn<Scalar> correlations, SparseCode<Scalar>& code) {
  // A penalty below the rounding in G and b cannot hold back a combination of atoms that cancels,
  // and the code runs away. The penalty is then raised until it exceeds the error that is left.
  const double tolerance = penalty_.tolerance(correlations);
  for (lam_ = std::max(penalty_.lam, tolerance);; lam_ *= 4) {
    descend(correlations, tolerance);
    code.clear();
    for (const auto& [atom, slot] : active_.members()) {
      const Scalar value = coefficient<Scalar>(-state_[slot]);
      if (value != 0) code.add(atom, value);
    }
    if (!(error_bound() > 2 * lam_ && lam_ > 0)) return;
  }
}

// The largest breach of an optimality condition, plus what rounding in G may hide.
template <class Scalar>
double LassoRepair<Scalar>::error_bound() const {
  double breach = 0, magnitude = 0;
  for (Index atom = 0; atom < gram_.rows(); ++atom) {
    const double slope = state_[atom], size = penalty_.positive ? slope : std::abs(slope);
    const double sign = signs_[atom];
    breach = std::max(breach, sign == 0 ? size - lam_ : std::abs(slope - sign * lam_));
  }
  for (const auto& [atom, slot] : active_.members()) {
    magnitude = std::hypot(magnitude, state_[slot] * gram_.diagonal(atom));
  }
  return breach + kEpsilon<Scalar> * magnitude;
}

template <class Scalar>
void LassoRepair<Scalar>::descend(RowIn<Scalar> correlations, double tolerance) {
  const Index atoms = gram_.rows();
  active_.clear();
  state_.setZero(active_.max_width());
  signs_.setZero(atoms);
  recompute(correlations);
  // Each round starts from exact correlations, which clears the rounding of the one before.
  for (int round = 0; round < 4; ++round) {
    barred_.assign(atoms, false);
    Index steps = 0;
    for (Index atom; steps < 64 + 8 * atoms && (atom = most_violating(tolerance)) >= 0; ++steps) {
      raise(atom);
      if (steps % 64 == 63) poll_interrupt();
    }
    if (steps == 0) break;
    refine(correlations);
  }
}

template <class Scalar>
Index LassoRepair<Scalar>::most_violating(double tolerance) const {
  Index worst = -1;
  double largest = lam_ + tolerance;
  for (Index atom = 0; atom < gram_.rows(); ++atom) {
    const double size = penalty_.positive ? state_[atom] : std::abs(state_[atom]);
    if (size > largest && signs_[atom] == 0 && !barred_[atom]) largest = size, worst = atom;
  }
  return worst;
}

template <class Scalar>
void LassoRepair<Scalar>::raise(Index atom) {
  const double sign = std::copysign(1.0, state_[atom]);
  const double noise = 4 * kEpsilon<Scalar> * gram_.diagonal(atom);
  barred_[atom] = true;
  if (!(noise > 0)) return;
  double raised = 0;
  for (;;) {
    const double distance = active_.distance(atom, gram_.diagonal(atom));
    const double pivot = std::sqrt(std::max(distance, noise));
    const Index last = active_.size(), slot = active_.append(atom);
    const auto ignore = [](Index, const Packet<double>&) {};
    active_.fill_atoms(gram_.row(atom).data(), 1 / pivot, ignore);
    active_.fill_slots(1 / pivot, ignore);
    const double* row = active_.row(last);

    double step = std::max(0.0, sign * state_[atom] - lam_) / pivot;
    Index blocker = -1;
    for (Index i = 0; i < last; ++i) {
      const auto& member = active_.members()[i];
      const double shrinking = -sign * signs_[member.atom] * row[member.slot];
      const double size = std::max(0.0, -signs_[member.atom] * state_[member.slot]);
      if (size < step * shrinking) step = size / shrinking, blocker = i;
    }
    if (blocker < 0 && distance <= noise && raised == 0) {
      active_.remove(last);  // in the span, yet replacing nothing: its violation is rounding
      return;
    }
    state_[slot] = -raised;
    move_along(row, -sign * step);
    if (blocker < 0) break;
    raised = -state_[slot];
    drop(last);
    drop(blocker);
  }
  signs_[atom] = sign;
  barred_[atom] = false;
}

template <class Scalar>
void LassoRepair<Scalar>::move_along(const double* row, double step) {
  sweep(row, 0, active_.width(), Accumulate<double>{state_.data(), step});
}

template <class Scalar>
void LassoRepair<Scalar>::drop(Index position) {
  const auto [atom, slot] = active_.members()[position];
  state_[slot] = signs_[atom] = 0;
  active_.remove(position);
}

// One step of iterative refinement on the active atoms' equations.
template <class Scalar>
void LassoRepair<Scalar>::refine(RowIn<Scalar> correlations) {
  recompute(correlations);
  for (Index i = 0; i < active_.size(); ++i) {
    const Index atom = active_.members()[i].atom;
    const double* row = active_.row(i);
    const double error = state_[atom] - signs_[atom] * lam_;
    // Row i leaves the atoms before it alone, so one pass in order is a forward substitution.
    const double step = error / row[atom];
    const auto flips = [&](const auto& member) {
      return signs_[member.atom] * (state_[member.slot] - step * row[member.slot]) > 0;
    };
    const auto& members = active_.members();
    if (std::isfinite(step) && std::none_of(members.begin(), members.end(), flips)) {
      move_along(row, -step);
    }
  }
  for (Index i = active_.size() - 1; i >= 0; --i) {
    const auto& member = active_.members()[i];
    if (signs_[member.atom] * state_[member.slot] >= 0) drop(i);
  }
  recompute(correlations);
}

template <class Scalar>
void LassoRepair<Scalar>::recompute(RowIn<Scalar> correlations) {
  auto residual = state_.head(gram_.rows());
  residual = correlations.template cast<double>();
  for (const auto& [atom, slot] : active_.members()) {
    residual += state_[slot] * gram_.row(atom).template cast<double>();
  }
}

template class LassoRepair<float>;
template class LassoRepair<double>;

}  // namespace lassotrack
