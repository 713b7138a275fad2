#include "coding/omp.hpp"

#include "base/parallel.hpp"
#include "coding/coder.hpp"

namespace lassotrack {
namespace {

// The pass that adds a row to the correlations, and finds the atom at the smallest angle.
template <class Scalar, bool Weighted>
struct FindLargest {
  Accumulate<Scalar> correlations;
  const Scalar* weights;
  RunningMaximum<Scalar> size = {};

  EIGEN_ALWAYS_INLINE void operator()(Index col, const Packet<Scalar>& row) {
    const auto sizes = simd::pabs(correlations(col, row));
    size.see(Weighted ? simd::pmul(sizes, load(weights + col)) : sizes);
  }
};

}  // namespace

template <class Scalar>
OmpSolver<Scalar>::OmpSolver(GramRows<Scalar>& rows, const Row<Scalar>& squares, OmpLimits limits)
    : rows_(rows),
      whole_squares_(squares),
      limits_(limits),
      most_(std::min(limits.n_nonzero, rows.dictionary().atoms.cols())),
      squares_(squares),
      weights_(squares.size()),
      active_(rows.dictionary().atoms.rows()),
      state_(active_.max_width()) {
  static_assert(kPanel<Scalar> == kPair<Scalar>, "the weights are read as far as the first slot");
  set_weights();
}

template <class Scalar>
void OmpSolver<Scalar>::remeasure_atoms() {
  rows_.squared_lengths(squares_);
  most_ = std::min(limits_.n_nonzero, Index(rows_.entries().size()));
  set_weights();
}

// An atom whose observed part is no more than rounding has no angle, and is never chosen. Atoms
// that all have unit length, to rounding, need no weights.
template <class Scalar>
void OmpSolver<Scalar>::set_weights() {
  const auto squares = squares_.head(rows_.dictionary().atoms.rows());
  unit_ = (squares.array() - 1).abs().maxCoeff() <= kRounding;
  if (unit_) return void(weights_.setOnes());
  for (Index col = 0; col < squares_.size(); col += kLanes<Scalar>) {
    const auto square = load(squares_.data() + col);
    const auto least = simd::pmul(load(whole_squares_.data() + col), broadcast(kEpsilon<Scalar>));
    const auto weight = simd::pdiv(broadcast(Scalar(1)), simd::psqrt(square));
    store(weights_.data() + col, simd::pand(simd::pcmp_lt(least, square), weight));
  }
}

template <class Scalar>
const SparseCode<Scalar>& OmpSolver<Scalar>::solve(RowIn<Scalar> signal, RowIn<Scalar> correlations,
                                                   const Scalar* divisors) {
  const GramView<Scalar> gram(rows_);
  active_.clear();
  code_.clear();
  const double energy = limits_.tol ? signal.template cast<double>().squaredNorm() : 0;
  if (most_ == 0 || (limits_.tol && energy <= *limits_.tol)) return code_;

  Maximum<Scalar> next = restart(correlations.data());
  const Scalar negligible = kRounding * next.value;
  for (double explained = 0; next.value > negligible;) {
    const Index atom = next.at;
    const Scalar distance = active_.distance(atom, squares_[atom]);
    if (!(distance > kRounding * squares_[atom]) ||
        (4 * distance < squares_[atom] && is_active(atom))) {
      state_[atom] = 0;
      next = restart(state_.data());
      continue;
    }
    const Scalar scale = 1 / std::sqrt(distance), step = -state_[atom] * scale;
    const Index width = active_.width();
    active_.append(atom);
    if (active_.width() > width) state_.template segment<kPair<Scalar>>(width).setZero();
    const Accumulate<Scalar> move{state_.data(), step};
    active_.fill_slots(scale, move);
    // After the last atom, only the code matters.
    if (active_.size() == most_) break;
    if (limits_.tol && meets_tol(signal, energy, explained += double(step) * step)) break;
    // A signal reads each row once, and a few signals share too few rows to be worth the cache.
    if (!rows_.dictionary().packed) rows_.forget();
    const auto search = [&](auto pass) {
      active_.fill_atoms(gram.row(atom).data(), scale, pass);
      return pass.size.result();
    };
    next = unit_ ? search(FindLargest<Scalar, false>{move, nullptr})
                 : search(FindLargest<Scalar, true>{move, weights_.data()});
    if (active_.size() % 256 == 0) poll_interrupt();
  }
  for (const auto& [atom, slot] : active_.members()) {
    code_.add(atom, coefficient<Scalar>(divisors ? -state_[slot] / divisors[atom] : -state_[slot]));
  }
  return code_;
}

// Takes these as the residual's correlations, and finds the atom at the smallest angle.
template <class Scalar>
Maximum<Scalar> OmpSolver<Scalar>::restart(const Scalar* correlations) {
  Scalar* const state = state_.data();
  const Scalar* const weights = weights_.data();
  RunningMaximum<Scalar> size;
  sweep(correlations, 0, active_.first_slot(), [&](Index col, const Packet<Scalar>& values) {
    store(state + col, values);
    size.see(simd::pmul(simd::pabs(values), load(weights + col)));
  });
  return size.result();
}

// Rounding can leave an active atom a little correlation, and a little distance from the span.
template <class Scalar>
bool OmpSolver<Scalar>::is_active(Index atom) const {
  return std::ranges::any_of(active_.members(), [=](auto member) { return member.atom == atom; });
}

// The residual's energy is the signal's less what the steps explained. Where that difference is
// too close to `tol` to be trusted, the residual itself is measured.
template <class Scalar>
bool OmpSolver<Scalar>::meets_tol(RowIn<Scalar> signal, double energy, double explained) {
  const double excess = energy - explained - *limits_.tol;
  if (std::abs(excess) > 256 * kEpsilon<Scalar> * energy) return excess < 0;
  const MatrixIn<Scalar>& atoms = rows_.dictionary().atoms;
  residual_ = signal.template cast<double>();
  for (const auto& [atom, slot] : active_.members()) {
    residual_ += double(state_[slot]) * atoms.row(atom).template cast<double>();
  }
  double left = 0;
  for (const Index k : rows_.entries()) left += residual_[k] * residual_[k];
  return left <= *limits_.tol;
}

template <class Scalar>
void omp_normalised(const Signals<Scalar>& signals, MatrixIn<Scalar> atoms, OmpLimits limits,
                    int threads, const CodeSink<Scalar>& sink) {
  Matrix<Scalar> unit = atoms;
  Row<Scalar> lengths(atoms.rows());
  for (Index atom = 0; atom < atoms.rows(); ++atom) {
    lengths[atom] = atoms.row(atom).stableNorm();
    require(std::isfinite(lengths[atom]), "D must be finite, but atom ", atom, "'s length is not");
    if (lengths[atom] > 0) {
      unit.row(atom) /= lengths[atom];
    } else {
      unit.row(atom).setZero();
    }
  }
  Coder<Scalar>(in(unit)).omp(signals, limits, threads, sink, lengths.data());
}

template class OmpSolver<float>;
template class OmpSolver<double>;
template void omp_normalised(const Signals<float>&, MatrixIn<float>, OmpLimits, int,
                             const CodeSink<float>&);
template void omp_normalised(const Signals<double>&, MatrixIn<double>, OmpLimits, int,
                             const CodeSink<double>&);

}  // namespace lassotrack
