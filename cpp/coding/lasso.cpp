#include "coding/lasso.hpp"

#include <limits>

#include "coding/batch.hpp"

namespace lassotrack {
namespace {

template <class Scalar>
constexpr Scalar kEpsilon = std::numeric_limits<Scalar>::epsilon();

// An atom whose correlation falls with the level to within this is in the span of the active ones,
// and its entry time would be one rounding error over another.
template <class Scalar>
constexpr Scalar kSlowestApproach = 1024 * kEpsilon<Scalar>;

}  // namespace

template <class Scalar>
LassoSolver<Scalar>::LassoSolver(MatrixIn<Scalar> gram, LassoPenalty penalty)
    : gram_(gram),
      penalty_(penalty),
      active_(gram.rows()),
      offset_(Row<Scalar>::Zero(active_.max_width())),
      slope_(offset_),
      signs_(offset_) {
  penalty_.lam = std::min<double>(penalty.lam, std::numeric_limits<Scalar>::max());
}

template <class Scalar>
const SparseCode<Scalar>& LassoSolver<Scalar>::solve(RowIn<Scalar> correlations) {
  follow_path(correlations);
  if (!is_optimal(correlations)) {
    if (!repair_) repair_.emplace(gram_, penalty_);
    repair_->solve(correlations, code_);
    residual_ = correlations;
    code_.add_product(gram_, -1, residual_);
  }
  return code_;
}

template <class Scalar>
void LassoSolver<Scalar>::follow_path(RowIn<Scalar> correlations) {
  const Index atoms = gram_.rows(), used = active_.width();
  const auto lam = Scalar(penalty_.lam);
  offset_.head(atoms) = correlations;
  offset_.segment(atoms, used - atoms).setZero();
  slope_.head(used).setZero();
  signs_.segment(atoms, used - atoms).setZero();
  active_.clear();
  // A path this long is cycling between tied atoms.
  for (Index step = 1; step <= 64 + 16 * active_.size(); ++step) {
    const Maximum<Scalar> entry = next_entry(), exit = next_exit();
    if (std::max(entry.value, exit.value) <= lam) break;
    if (exit.value > entry.value) {
      leave(active_.first_slot() + exit.at);
    } else if (signs_[entry.at] == 0) {
      enter(entry.at);
    } else {
      break;  // an active atom: only rounding is left
    }
    if (step % 256 == 0) poll_interrupt();
  }
  code_.clear();
  for (const auto& [atom, slot] : active_.members()) {
    signs_[atom] = 0;
    const Scalar value = -(offset_[slot] + lam * slope_[slot]);
    if (value != 0) code_.add(atom, value);
  }
}

// As the level falls, a correlation tends to its offset, so it can only meet the bound on that
// side: at level |offset| / (1 − sign(offset)·slope).
template <class Scalar>
Maximum<Scalar> LassoSolver<Scalar>::next_entry() const {
  const Scalar *offsets = offset_.data(), *slopes = slope_.data();
  const auto sign_bit = broadcast(Scalar(penalty_.positive ? 0.0 : -0.0));
  return find_maximum<Scalar>(active_.first_slot(), [=](Index i) {
    const auto offset = load(offsets + i), sign = simd::pand(offset, sign_bit);
    const auto approach = simd::psub(broadcast(Scalar(1)), simd::pxor(load(slopes + i), sign));
    return simd::pdiv(simd::pxor(offset, sign),
                      simd::pmax(approach, broadcast(kSlowestApproach<Scalar>)));
  });
}

// A coefficient crosses zero, at level −offset / slope, if it tends to the wrong sign.
template <class Scalar>
Maximum<Scalar> LassoSolver<Scalar>::next_exit() const {
  const Index first = active_.first_slot();
  const auto least = broadcast(std::numeric_limits<Scalar>::min());
  return find_maximum<Scalar>(active_.width() - first, [&](Index i) {
    const auto sign = load(signs_.data() + first + i);
    const auto shrinking = simd::pnegate(simd::pmul(sign, load(slope_.data() + first + i)));
    return simd::pdiv(simd::pmul(sign, load(offset_.data() + first + i)),
                      simd::pmax(shrinking, least));
  });
}

template <class Scalar>
void LassoSolver<Scalar>::enter(Index atom) {
  const Scalar distance = active_.distance(gram_, atom);
  if (distance > 64 * kEpsilon<Scalar> * gram_(atom, atom)) {
    const Scalar pivot = std::sqrt(distance), sign = std::copysign(Scalar(1), offset_[atom]);
    const Scalar* row = active_.add(gram_, atom, pivot);
    active_.accumulate(offset_.data(), -offset_[atom] / pivot, row);
    active_.accumulate(slope_.data(), (sign - slope_[atom]) / pivot, row);
    signs_[atom] = signs_[active_.members().back().slot] = sign;
  }
  offset_[atom] = slope_[atom] = 0;  // keeps it out of next_entry()
}

template <class Scalar>
void LassoSolver<Scalar>::leave(Index slot) {
  const Index position = active_.position_of(slot), atom = active_.members()[position].atom;
  offset_[atom] = 0;
  slope_[atom] = signs_[atom];
  const Scalar* row = active_.remove(position);
  active_.accumulate(offset_.data(), -offset_[slot] / row[slot], row);
  active_.accumulate(slope_.data(), -slope_[slot] / row[slot], row);
  offset_[slot] = slope_[slot] = signs_[slot] = signs_[atom] = 0;
}

template <class Scalar>
bool LassoSolver<Scalar>::is_optimal(RowIn<Scalar> correlations) {
  residual_ = correlations;
  code_.add_product(gram_, -1, residual_);
  const double tolerance = penalty_.tolerance(correlations);
  for (Index i = 0; i < code_.size(); ++i) {
    const Scalar value = code_.values[i];
    const double error = residual_[code_.atoms[i]] - std::copysign(penalty_.lam, value);
    if (!(std::abs(error) <= tolerance) || (penalty_.positive && value < 0)) return false;
  }
  const Scalar largest = penalty_.positive ? residual_.maxCoeff() : residual_.cwiseAbs().maxCoeff();
  return largest <= penalty_.lam + tolerance;
}

template <class Scalar>
void lasso(MatrixIn<Scalar> signals, MatrixIn<Scalar> atoms, LassoPenalty penalty, double l2,
           int threads, MatrixOut<Scalar> codes) {
  const PackedAtoms<Scalar> packed(atoms);
  Matrix<Scalar> gram = gram_matrix(atoms, packed, threads);
  gram.diagonal().array() += Scalar(l2);
  require(all_finite(gram.diagonal()), "l2 is too large for the arrays' precision");
  code_batch(
      signals, packed, threads, [&] { return LassoSolver<Scalar>(in(gram), penalty); },
      [&](Index signal, RowIn<Scalar>, const SparseCode<Scalar>& code) {
        codes.row(signal).setZero();
        code.scatter(codes.row(signal).data());
      });
}

template class LassoSolver<float>;
template class LassoSolver<double>;
template void lasso(MatrixIn<float>, MatrixIn<float>, LassoPenalty, double, int, MatrixOut<float>);
template void lasso(MatrixIn<double>, MatrixIn<double>, LassoPenalty, double, int,
                    MatrixOut<double>);

}  // namespace lassotrack
