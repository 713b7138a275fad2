#include "learning/ksvd.hpp"

#include "base/parallel.hpp"
#include "coding/omp.hpp"
#include "learning/atoms.hpp"

namespace lassotrack {
namespace {

template <class Scalar>
struct Use {
  Index signal;
  Scalar weight;
};

// One sweep's state: what the codes leave of each signal, and which signals use each atom.
template <class Scalar>
class Sweep {
 public:
  Sweep(const Signals<Scalar>& signals, MatrixOut<Scalar> atoms, Index n_nonzero, int threads)
      : signals_(signals), atoms_(atoms), residuals_(signals.values), uses_(atoms.rows()) {
    std::vector<SparseCode<Scalar>> codes(signals.count());
    omp_normalised<Scalar>(signals, in(atoms), {n_nonzero}, threads,
                           [&](Index signal, const SparseCode<Scalar>& code) {
                             codes[signal] = code;
                             code.add_product(atoms, -1, residuals_.row(signal));
                             signals.clear_missing(signal, residuals_.row(signal).data());
                           });
    for (Index signal = 0; signal < signals.count(); ++signal) {
      const SparseCode<Scalar>& code = codes[signal];
      for (Index i = 0; i < code.size(); ++i) {
        uses_[code.atoms[i]].push_back({signal, code.values[i]});
      }
    }
  }

  void update_atom(Index atom) {
    if (signals_.mask) return update_masked_atom(atom);
    const Row<Scalar> old = atoms_.row(atom);
    Row<Scalar> direction = old, sum(old.size());
    // The error without this atom, residual + weight · old, is never formed.
    const auto project = [&](const Use<Scalar>& use, Scalar overlap) {
      return residuals_.row(use.signal).dot(direction) + use.weight * overlap;
    };
    for (int iteration = 0; iteration < 2; ++iteration) {
      const Scalar overlap = old.dot(direction);
      Scalar along_old = 0;
      sum.setZero();
      for (const Use<Scalar>& use : uses_[atom]) {
        const Scalar weight = project(use, overlap);
        sum += weight * residuals_.row(use.signal);
        along_old += weight * use.weight;
      }
      if (!set_unit(direction, sum + along_old * old)) return;
    }
    const Scalar overlap = old.dot(direction);
    for (Use<Scalar>& use : uses_[atom]) {
      const Scalar weight = project(use, overlap);
      residuals_.row(use.signal) += use.weight * old - weight * direction;
      use.weight = weight;
    }
    atoms_.row(atom) = direction;
  }

  // An unused atom becomes the worst-represented signal.
  void replace_unused() {
    const auto worst = descending(residuals_.rowwise().squaredNorm().template cast<double>());
    size_t next = 0;
    for (Index atom = 0; atom < atoms_.rows() && next < worst.size(); ++atom) {
      if (!uses_[atom].empty()) continue;
      const Index signal = worst[next++];
      set_unit(atoms_.row(atom), signals_.zero_filled(signal, signal + 1));
    }
  }

  // K-SVD sticks where one atom stands for two directions while another is nearly idle. The idle
  // atom is moved to split the overworked one, where that should gain more than it loses.
  void split_overworked() {
    const Index count = atoms_.rows();
    Row<double> gains(count), losses(count);
    Matrix<Scalar> spreads(count, atoms_.cols());
    for (Index atom = 0; atom < count; ++atom) {
      gains[atom] = main_residual(atom, spreads.row(atom));
      Row<Scalar> overlaps = atoms_.row(atom).lazyProduct(atoms_.transpose()).cwiseAbs2();
      overlaps[atom] = 0;
      losses[atom] = energy(atom) * (1 - overlaps.maxCoeff());
      poll_interrupt();
    }
    const std::vector<Index> overworked = descending(gains), idle = descending(-losses);
    std::vector<bool> moved(count, false);
    size_t next = 0;
    for (const Index spare : idle) {
      const Index busy = overworked[next];
      if (uses_[spare].empty() || moved[spare] || spare == busy) continue;
      if (moved[busy] || !(gains[busy] > losses[spare]) || next >= size_t(count) / 8) break;
      const Row<Scalar> shift = std::sqrt(Scalar(gains[busy]) / energy(busy)) * spreads.row(busy);
      set_unit(atoms_.row(spare), atoms_.row(busy) + shift);
      set_unit(atoms_.row(busy), atoms_.row(busy) - shift);
      moved[spare] = moved[busy] = true;
      ++next;
    }
  }

 private:
  void update_masked_atom(Index atom) {
    const Index dim = atoms_.cols();
    const Row<Scalar> old = atoms_.row(atom);
    Row<Scalar> direction = old, sums(dim), energies(dim), observed(dim), error(dim);
    // Sets `observed` and `error`, the residual without this atom, and fits `direction` to it.
    const auto fit = [&](const Use<Scalar>& use) {
      observed.setOnes();
      signals_.clear_missing(use.signal, observed.data());
      error = residuals_.row(use.signal) + use.weight * old.cwiseProduct(observed);
      const Scalar square = direction.cwiseAbs2().dot(observed);
      return square > kEpsilon<Scalar> ? error.dot(direction) / square : 0;
    };
    for (int iteration = 0; iteration < 2; ++iteration) {
      sums.setZero(), energies.setZero();
      for (const Use<Scalar>& use : uses_[atom]) {
        const Scalar weight = fit(use);
        sums += weight * error;
        energies += weight * weight * observed;
      }
      // The ridge holds an entry that few of the atom's users have near its present value.
      const Scalar ridge = Scalar(0.05) * energies.maxCoeff();
      sums += ridge * direction;
      energies.array() += ridge;
      if (!set_unit(direction, sums.cwiseQuotient(energies))) return;
    }
    for (Use<Scalar>& use : uses_[atom]) {
      use.weight = fit(use);
      residuals_.row(use.signal) = error - use.weight * direction.cwiseProduct(observed);
    }
    atoms_.row(atom) = direction;
  }

  Scalar energy(Index atom) const {
    Scalar sum = 0;
    for (const Use<Scalar>& use : uses_[atom]) sum += use.weight * use.weight;
    return sum;
  }

  // Finds the main direction of the residuals of an atom's users, and returns the energy along it.
  template <class Target>
  Scalar main_residual(Index atom, Target&& direction) const {
    Row<Scalar> sum = Row<Scalar>::Zero(atoms_.cols());
    for (const Use<Scalar>& use : uses_[atom]) sum += residuals_.row(use.signal);
    Scalar captured = 0;
    for (int iteration = 0; iteration < 3; ++iteration) {
      if (!set_unit(direction, sum)) return 0;
      sum.setZero();
      captured = 0;
      for (const Use<Scalar>& use : uses_[atom]) {
        const Scalar weight = residuals_.row(use.signal).dot(direction);
        sum += weight * residuals_.row(use.signal);
        captured += weight * weight;
      }
    }
    return captured;
  }

  Signals<Scalar> signals_;
  MatrixOut<Scalar> atoms_;
  Matrix<Scalar> residuals_;
  std::vector<std::vector<Use<Scalar>>> uses_;
};

}  // namespace

template <class Scalar>
void ksvd(const Signals<Scalar>& signals, MatrixOut<Scalar> atoms, Index n_nonzero, Index sweeps,
          int threads) {
  require(sweeps >= 0, "sweeps must be at least 0, not ", sweeps);
  for (Index remaining = sweeps - 1; remaining >= 0; --remaining) {
    Sweep<Scalar> sweep(signals, atoms, n_nonzero, threads);
    for (Index atom = 0; atom < atoms.rows(); ++atom) {
      sweep.update_atom(atom);
      poll_interrupt();
    }
    if (remaining >= 2) sweep.split_overworked();
    if (remaining >= 1) sweep.replace_unused();
  }
}

template void ksvd(const Signals<float>&, MatrixOut<float>, Index, Index, int);
template void ksvd(const Signals<double>&, MatrixOut<double>, Index, Index, int);

}  // namespace lassotrack
