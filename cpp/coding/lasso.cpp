#include "coding/lasso.hpp"

#include <limits>

#include "base/parallel.hpp"

namespace lassotrack {
namespace {

// An atom whose correlation falls with the level to within this is in the span of the active ones,
// and its entry time would be one rounding error over another.
template <class Scalar>
constexpr Scalar kSlowestApproach = 1024 * kEpsilon<Scalar>;

// Two passes that add a row to the offsets and the slopes, and find the next event on the path.

// As the level falls, a correlation tends to its offset, so it can only meet the bound on that
// side: at level |offset| / (1 − sign(offset)·slope).
template <class Scalar>
struct FindEntry {
  Accumulate<Scalar> offsets, slopes;
  Scalar sign_bit;  // −0, or +0 if codes must not be negative
  RunningMaximum<Scalar> level = {};

  EIGEN_ALWAYS_INLINE void operator()(Index col, const Packet<Scalar>& row) {
    const auto offset = offsets(col, row), sign = simd::pand(offset, broadcast(sign_bit));
    const auto approach = simd::psub(broadcast(Scalar(1)), simd::pxor(slopes(col, row), sign));
    level.see(simd::pdiv(simd::pxor(offset, sign),
                         simd::pmax(approach, broadcast(kSlowestApproach<Scalar>))));
  }
};

// A coefficient crosses zero, at level −offset / slope, if it tends to the wrong sign.
template <class Scalar>
struct FindExit {
  Accumulate<Scalar> offsets, slopes;
  const Scalar* signs;
  RunningMaximum<Scalar> level = {};

  EIGEN_ALWAYS_INLINE void operator()(Index col, const Packet<Scalar>& row) {
    const auto sign = load(signs + col), least = broadcast(std::numeric_limits<Scalar>::min());
    const auto shrinking = simd::pnegate(simd::pmul(sign, slopes(col, row)));
    level.see(simd::pdiv(simd::pmul(sign, offsets(col, row)), simd::pmax(shrinking, least)));
  }
};

}  // namespace

template <class Scalar>
LassoSolver<Scalar>::LassoSolver(GramView<Scalar> gram, LassoPenalty penalty)
    : gram_(gram),
      penalty_(penalty),
      active_(gram.rows()),
      offset_(Row<Scalar>::Zero(active_.max_width())),
      slope_(offset_),
      signs_(offset_),
      sign_bit_(Scalar(penalty.positive ? 0.0 : -0.0)) {
  require_penalty("lam", penalty.lam);
  penalty_.lam = std::min<double>(penalty.lam, std::numeric_limits<Scalar>::max());
}

template <class Scalar>
const SparseCode<Scalar>& LassoSolver<Scalar>::solve(RowIn<Scalar> correlations) {
  require(correlations.size() == gram_.rows(), "got ", correlations.size(), " correlations for ",
          gram_.rows(), " atoms");
  follow_path(correlations);
  measure(correlations);
  // The first test spares nearly every signal the second, which reads the correlations again.
  if (!(breach_ <= kAim<Scalar> * penalty_.lam || breach_ <= penalty_.tolerance(correlations))) {
    if (!repair_) repair_.emplace(gram_, penalty_);
    repair_->solve(correlations, code_);
    measure(correlations);
  }
  return code_;
}

template <class Scalar>
void LassoSolver<Scalar>::follow_path(RowIn<Scalar> correlations) {
  const Index atoms = gram_.rows(), used = active_.width();
  const auto lam = Scalar(penalty_.lam);
  copy_row(correlations.data(), atoms, offset_.data());
  offset_.segment(atoms, used - atoms).setZero();
  slope_.head(used).setZero();
  signs_.segment(atoms, used - atoms).setZero();
  active_.clear();
  move_along(signs_.data(), 0, 0);
  // A path this long is cycling between tied atoms.
  for (Index step = 1; step <= 64 + 16 * active_.size(); ++step) {
    if (std::max(entry_.value, exit_.value) <= lam) break;
    if (exit_.value > entry_.value) {
      leave(active_.first_slot() + exit_.at);
    } else if (signs_[entry_.at] == 0) {
      enter(entry_.at);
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

template <class Scalar>
void LassoSolver<Scalar>::enter(Index atom) {
  const Scalar* row = gram_.row(atom).data();
  const Scalar distance = active_.distance(atom, row[atom]);
  if (!(distance > 64 * kEpsilon<Scalar> * row[atom])) {
    offset_[atom] = slope_[atom] = 0;
    return move_along(signs_.data(), 0, 0);
  }
  const Scalar scale = 1 / std::sqrt(distance), sign = std::copysign(Scalar(1), offset_[atom]);
  const Accumulate<Scalar> offsets{offset_.data(), -offset_[atom] * scale};
  const Accumulate<Scalar> slopes{slope_.data(), (sign - slope_[atom]) * scale};
  slope_[atom] -= sign;  // so that the step leaves it, like the offset, at zero: never an entry
  signs_[atom] = signs_[active_.append(atom)] = sign;
  FindEntry<Scalar> entry{offsets, slopes, sign_bit_};
  active_.fill_atoms(row, scale, entry);
  FindExit<Scalar> exit{offsets, slopes, signs_.data()};
  active_.fill_slots(scale, exit);
  entry_ = entry.level.result(), exit_ = exit.level.result();
}

template <class Scalar>
void LassoSolver<Scalar>::leave(Index slot) {
  const Index position = active_.position_of(slot), atom = active_.members()[position].atom;
  offset_[atom] = 0;
  slope_[atom] = signs_[atom];
  signs_[slot] = signs_[atom] = 0;
  const Scalar* row = active_.remove(position);
  move_along(row, -offset_[slot] / row[slot], -slope_[slot] / row[slot]);
  offset_[slot] = slope_[slot] = 0;
}

// With factors of zero, this only finds the next events.
template <class Scalar>
void LassoSolver<Scalar>::move_along(const Scalar* row, Scalar offset, Scalar slope) {
  const Accumulate<Scalar> offsets{offset_.data(), offset}, slopes{slope_.data(), slope};
  FindEntry<Scalar> entry{offsets, slopes, sign_bit_};
  sweep(row, 0, active_.first_slot(), entry);
  FindExit<Scalar> exit{offsets, slopes, signs_.data()};
  sweep(row, active_.first_slot(), active_.width(), exit);
  entry_ = entry.level.result(), exit_ = exit.level.result();
}

template <class Scalar>
void LassoSolver<Scalar>::measure(RowIn<Scalar> correlations) {
  residual_ = correlations;
  code_.add_product(gram_, -1, residual_);
  const auto lam = Scalar(penalty_.lam);
  Scalar breach =
      (penalty_.positive ? residual_.maxCoeff() : residual_.cwiseAbs().maxCoeff()) - lam;
  bool sound = true;
  for (Index i = 0; i < code_.size(); ++i) {
    const Scalar value = code_.values[i];
    const Scalar error = std::abs(residual_[code_.atoms[i]] - std::copysign(lam, value));
    sound &= !std::isnan(error) && (!penalty_.positive || value >= 0);
    breach = std::max(breach, error);
  }
  breach_ = sound ? breach : std::numeric_limits<double>::infinity();
}

template class LassoSolver<float>;
template class LassoSolver<double>;

}  // namespace lassotrack
