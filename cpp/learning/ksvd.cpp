#include "learning/ksvd.hpp"

#include <numeric>

#include "base/parallel.hpp"
#include "coding/omp.hpp"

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
  Sweep(MatrixIn<Scalar> signals, MatrixOut<Scalar> atoms, Index nonzeros, int threads)
      : signals_(signals), atoms_(atoms), residuals_(signals), uses_(atoms.rows()) {
    std::vector<SparseCode<Scalar>> codes(signals.rows());
    omp<Scalar>(signals, in(atoms), nonzeros, threads,
                [&](Index signal, const SparseCode<Scalar>& code) {
                  codes[signal] = code;
                  code.add_product(atoms, -1, residuals_.row(signal));
                });
    for (Index signal = 0; signal < signals.rows(); ++signal) {
      const SparseCode<Scalar>& code = codes[signal];
      for (Index i = 0; i < code.size(); ++i) {
        uses_[code.atoms[i]].push_back({signal, code.values[i]});
      }
    }
  }

  void update_atom(Index atom) {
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
    const Row<Scalar> errors = residuals_.rowwise().squaredNorm();
    const std::vector<Index> worst = descending(errors);
    size_t next = 0;
    for (Index atom = 0; atom < atoms_.rows() && next < worst.size(); ++atom) {
      if (uses_[atom].empty()) set_unit(atoms_.row(atom), signals_.row(worst[next++]));
    }
  }

  // K-SVD sticks where one atom stands for two directions while another is nearly idle. The idle
  // atom is moved to split the overworked one, where that should gain more than it loses.
  void split_overworked() {
    const Index count = atoms_.rows();
    Row<Scalar> gains(count), losses(count);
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
      const Row<Scalar> shift = std::sqrt(gains[busy] / energy(busy)) * spreads.row(busy);
      set_unit(atoms_.row(spare), atoms_.row(busy) + shift);
      set_unit(atoms_.row(busy), atoms_.row(busy) - shift);
      moved[spare] = moved[busy] = true;
      ++next;
    }
  }

 private:
  template <class Target>
  static bool set_unit(Target&& target, const Row<Scalar>& direction) {
    const Scalar length = direction.stableNorm();
    if (!(length > 0 && std::isfinite(length))) return false;
    target = direction / length;
    return true;
  }

  static std::vector<Index> descending(const Row<Scalar>& values) {
    const Row<Scalar> keys = values.array().isNaN().select(0, values);
    std::vector<Index> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return keys[a] > keys[b]; });
    return order;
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

  MatrixIn<Scalar> signals_;
  MatrixOut<Scalar> atoms_;
  Matrix<Scalar> residuals_;
  std::vector<std::vector<Use<Scalar>>> uses_;
};

}  // namespace

template <class Scalar>
void ksvd(MatrixIn<Scalar> signals, MatrixOut<Scalar> atoms, Index nonzeros, Index sweeps,
          int threads) {
  for (Index remaining = sweeps - 1; remaining >= 0; --remaining) {
    Sweep<Scalar> sweep(signals, atoms, nonzeros, threads);
    for (Index atom = 0; atom < atoms.rows(); ++atom) {
      sweep.update_atom(atom);
      poll_interrupt();
    }
    if (remaining >= 2) sweep.split_overworked();
    if (remaining >= 1) sweep.replace_unused();
  }
}

template void ksvd(MatrixIn<float>, MatrixOut<float>, Index, Index, int);
template void ksvd(MatrixIn<double>, MatrixOut<double>, Index, Index, int);

}  // namespace lassotrack
