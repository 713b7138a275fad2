#include "coding/omp.hpp"

#include <limits>

#include "coding/batch.hpp"

namespace lassotrack {
namespace {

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
    const Scalar* state = state_.data();
    Scalar negligible = 0;
    while (active_.size() < nonzeros_) {
      const auto [atom, size] = find_maximum<Scalar>(
          active_.first_slot(), [=](Index i) { return simd::pabs(load(state + i)); });
      if (size <= negligible) break;
      negligible = std::max(negligible, kRounding * size);
      const Scalar distance = active_.distance(gram_, atom);
      if (distance > kRounding) {
        const Scalar pivot = std::sqrt(distance);
        active_.accumulate(state_.data(), -state_[atom] / pivot, active_.add(gram_, atom, pivot));
        if (active_.size() % 256 == 0) poll_interrupt();
      }
      state_[atom] = 0;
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
         const std::function<void(Index, const SparseCode<Scalar>&)>& visit) {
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
      [&](Index signal, RowIn<Scalar>, const SparseCode<Scalar>& code) { visit(signal, code); });
}

template void omp(MatrixIn<float>, MatrixIn<float>, Index, int,
                  const std::function<void(Index, const SparseCode<float>&)>&);
template void omp(MatrixIn<double>, MatrixIn<double>, Index, int,
                  const std::function<void(Index, const SparseCode<double>&)>&);

}  // namespace lassotrack
