#include "coding/omp.hpp"

#include <limits>

#include "coding/active_set.hpp"
#include "coding/batch.hpp"

namespace lassotrack {
namespace {

// The pass that adds a row to the correlations, and finds the largest in size.
template <class Scalar>
struct FindLargest {
  Accumulate<Scalar> correlations;
  RunningMaximum<Scalar> size = {};

  EIGEN_ALWAYS_INLINE void operator()(Index col, const Packet<Scalar>& row) {
    size.see(simd::pabs(correlations(col, row)));
  }
};

// Works on unit atoms, and returns codes for atoms of the lengths given.
template <class Scalar>
class OmpSolver {
 public:
  OmpSolver(MatrixIn<Scalar> gram, const Row<Scalar>& lengths, Index nonzeros)
      : gram_(gram),
        lengths_(lengths),
        nonzeros_(nonzeros),
        active_(gram.rows()),
        state_(Row<Scalar>::Zero(active_.max_width())) {}

  const SparseCode<Scalar>& solve(RowIn<Scalar> correlations) {
    constexpr Scalar kRounding = 16 * std::numeric_limits<Scalar>::epsilon();
    const Index atoms = gram_.rows();
    state_.head(atoms) = correlations;
    state_.segment(atoms, active_.width() - atoms).setZero();
    active_.clear();
    Maximum<Scalar> next = largest();
    const Scalar negligible = kRounding * next.value;
    while (active_.size() < nonzeros_ && next.value > negligible) {
      const Index atom = next.at;
      const Scalar distance = active_.distance(gram_, atom);
      if (!(distance > kRounding) || is_active(atom)) {
        state_[atom] = 0;
        next = largest();
        continue;
      }
      const Scalar scale = 1 / std::sqrt(distance);
      FindLargest<Scalar> pass{{state_.data(), -state_[atom] * scale}};
      active_.append(atom);
      // After the last atom, only the code matters.
      if (active_.size() < nonzeros_) active_.fill_atoms(gram_, scale, pass);
      active_.fill_slots(scale, pass.correlations);
      next = pass.size.result();
      if (active_.size() % 256 == 0) poll_interrupt();
    }
    code_.clear();
    for (const auto& [atom, slot] : active_.members()) {
      code_.add(atom, -state_[slot] / lengths_[atom]);
      require(std::isfinite(code_.values.back()),
              "the codes overflow: X is too large for atoms this small");
    }
    return code_;
  }

 private:
  Maximum<Scalar> largest() const {
    RunningMaximum<Scalar> size;
    sweep(state_.data(), 0, active_.first_slot(),
          [&](Index, const Packet<Scalar>& values) { size.see(simd::pabs(values)); });
    return size.result();
  }

  // Rounding can leave an active atom a little correlation, and a little distance from the span.
  bool is_active(Index atom) const {
    return std::ranges::any_of(active_.members(), [=](auto member) { return member.atom == atom; });
  }

  MatrixIn<Scalar> gram_;
  const Row<Scalar>& lengths_;
  Index nonzeros_;
  ActiveSet<Scalar> active_;
  Row<Scalar> state_;  // correlations with the residual and, in the slots, minus the code
  SparseCode<Scalar> code_;
};

}  // namespace

template <class Scalar>
void omp(MatrixIn<Scalar> signals, MatrixIn<Scalar> atoms, Index nonzeros, int threads,
         const CodeSink<Scalar>& sink) {
  Matrix<Scalar> unit = atoms;
  Row<Scalar> lengths(atoms.rows());
  for (Index atom = 0; atom < atoms.rows(); ++atom) {
    lengths[atom] = atoms.row(atom).stableNorm();
    require(std::isfinite(lengths[atom]), "D must be finite");
    if (lengths[atom] > 0) unit.row(atom) /= lengths[atom];
  }
  const PackedAtoms<Scalar> packed(in(unit));
  const Matrix<Scalar> gram = gram_matrix(in(unit), packed, threads);
  code_batch(
      signals, packed, threads, [&] { return OmpSolver<Scalar>(in(gram), lengths, nonzeros); },
      [&](Index signal, RowIn<Scalar>, const SparseCode<Scalar>& code) { sink(signal, code); });
}

template void omp(MatrixIn<float>, MatrixIn<float>, Index, int, const CodeSink<float>&);
template void omp(MatrixIn<double>, MatrixIn<double>, Index, int, const CodeSink<double>&);

}  // namespace lassotrack
