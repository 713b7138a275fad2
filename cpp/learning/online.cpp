#include "learning/online.hpp"

#include "base/parallel.hpp"
#include "coding/coder.hpp"
#include "learning/atoms.hpp"

namespace lassotrack {
namespace {

// An atom is replaced after this many rounds without use, or after one if it has never been used.
// A round is a batch, or as many signals as there are atoms if that is more.
constexpr double kPatience = 16;

template <class Scalar>
class OnlineLearner {
 public:
  OnlineLearner(OnlineState<Scalar> state, double lam, int threads)
      : state_(state), lam_(lam), threads_(threads) {}

  void learn(const Matrix<Scalar>& batch, double seen) {
    codes_.resize(batch.rows());
    Coder<Scalar>(in(state_.atoms))
        .lasso(in(batch), {lam_}, 0, threads_,
               [&](Index signal, const SparseCode<Scalar>& code) { codes_[signal] = code; });
    // The sums remember about this many signals. The paper's memory (section 3.4) is a fixed share
    // of those seen, and no one share suited both short runs on many atoms and long runs on few.
    const double memory = std::sqrt((seen + batch.rows()) * state_.atoms.rows());
    add_to_sums(batch, Scalar(std::exp(-batch.rows() / memory)));
    replace_unused(batch);
    update_atoms();
  }

 private:
  void add_to_sums(const Matrix<Scalar>& batch, Scalar decay) {
    // Sums that have decayed to nothing are cleared, since subnormal numbers are slow.
    const Scalar least = std::sqrt(std::numeric_limits<Scalar>::min());
    for (MatrixOut<Scalar>* sums : {&state_.code_sums, &state_.signal_sums}) {
      for (Scalar& sum : std::span(sums->data(), sums->size())) {
        sum = std::abs(sum) < least ? 0 : decay * sum;
      }
    }
    state_.idle.array() += double(batch.rows());
    const auto unit = Scalar(1 / lam_);
    for (Index signal = 0; signal < batch.rows(); ++signal) {
      const SparseCode<Scalar>& code = codes_[signal];
      for (Index i = 0; i < code.size(); ++i) {
        const Index atom = code.atoms[i];
        const Scalar value = unit * code.values[i];
        state_.idle[atom] = 0;
        state_.signal_sums.row(atom) += value * (unit * batch.row(signal));
        Scalar* sums = state_.code_sums.row(atom).data();
        for (Index j = 0; j < code.size(); ++j) {
          sums[code.atoms[j]] += value * (unit * code.values[j]);
        }
      }
    }
    require(all_finite(state_.signal_sums) && all_finite(state_.code_sums.diagonal()),
            "lam is too small for signals this large: ", lam_);
  }

  void replace_unused(const Matrix<Scalar>& batch) {
    const Index count = state_.atoms.rows();
    std::vector<Index> unused;
    for (Index atom = 0; atom < count; ++atom) {
      const double patience = state_.code_sums(atom, atom) > 0 ? kPatience : 1;
      if (state_.idle[atom] >= patience * std::max(count, batch.rows())) unused.push_back(atom);
    }
    if (unused.empty()) return;
    Row<double> errors(batch.rows());
    Row<Scalar> residual;
    for (Index signal = 0; signal < batch.rows(); ++signal) {
      codes_[signal].add_product(state_.atoms, -1, residual = batch.row(signal));
      errors[signal] = (residual * Scalar(1 / lam_)).squaredNorm();
    }
    const std::vector<Index> worst = descending(errors);
    for (size_t i = 0; i < std::min(unused.size(), worst.size()); ++i) {
      const Index atom = unused[i];
      // Even as an atom itself, a signal would keep a residual as long as lam.
      if (!(errors[worst[i]] > 1.01 && set_unit(state_.atoms.row(atom), batch.row(worst[i]))))
        break;
      state_.code_sums.row(atom).setZero(), state_.code_sums.col(atom).setZero();
      state_.signal_sums.row(atom).setZero();
      state_.idle[atom] = 0;
    }
  }

  // Eq. 7, on the sphere: atom j points along Bⱼ − Σᵢ Aⱼᵢ·Dᵢ, over i ≠ j. The sum is one GEMM for a
  // group of atoms, corrected for those of the group that have moved since.
  void update_atoms() {
    constexpr Index kGroup = 12;
    const Index count = state_.atoms.rows(), dim = state_.atoms.cols();
    const Index width = round_up(dim, kPanel<Scalar>);
    padded_.setZero(count, width);
    padded_.leftCols(dim) = state_.atoms;
    Matrix<Scalar> fits(kGroup, width), weights;
    Row<Scalar> direction;
    for (Index first = 0; first < count; first += kGroup) {
      const Index size = std::min(kGroup, count - first);
      weights = state_.code_sums.middleRows(first, size);
      for (Index i = 0; i < size; ++i) weights.row(i).segment(first, i + 1).setZero();
      multiply<Scalar>({weights.data(), count}, {padded_.data(), width}, {fits.data(), width}, size,
                       count, width);
      for (Index atom = first; atom < first + size; ++atom) {
        if (!(state_.code_sums(atom, atom) > 0)) continue;
        direction = state_.signal_sums.row(atom) - fits.row(atom - first).head(dim);
        for (Index moved = first; moved < atom; ++moved) {
          direction -= state_.code_sums(atom, moved) * state_.atoms.row(moved);
        }
        set_unit(state_.atoms.row(atom), direction);
        padded_.row(atom).head(dim) = state_.atoms.row(atom);
      }
      poll_interrupt();
    }
  }

  OnlineState<Scalar> state_;
  double lam_;
  int threads_;
  std::vector<SparseCode<Scalar>> codes_;
  Matrix<Scalar> padded_;  // the atoms, as the GEMM reads them
};

}  // namespace

template <class Scalar>
void learn_online(OnlineState<Scalar> state, MatrixIn<Scalar> signals, RowIn<std::int64_t> order,
                  double seen, double lam, Index batch_size, int threads) {
  const Index count = state.atoms.rows(), dim = state.atoms.cols();
  require_shape("X", signals, signals.rows(), dim);
  require_shape("the sums of codes", state.code_sums, count, count);
  require_shape("the sums of signals", state.signal_sums, count, dim);
  require_shape("the idle counts", state.idle, 1, count);
  require_indices("the order", order, signals.rows());
  require_penalty("the count of signals seen", seen);
  require(lam > 0 && std::isfinite(lam), "lam must be finite and above 0, not ", lam);
  require(batch_size >= 1, "batch_size must be at least 1, not ", batch_size);

  OnlineLearner<Scalar> learner(state, lam, threads);
  Matrix<Scalar> batch;
  for (Index done = 0; done < order.size(); done += batch.rows()) {
    batch.resize(std::min(batch_size, order.size() - done), dim);
    for (Index i = 0; i < batch.rows(); ++i) batch.row(i) = signals.row(order[done + i]);
    learner.learn(batch, seen + done);
  }
}

template void learn_online(OnlineState<float>, MatrixIn<float>, RowIn<std::int64_t>, double, double,
                           Index, int);
template void learn_online(OnlineState<double>, MatrixIn<double>, RowIn<std::int64_t>, double,
                           double, Index, int);

}  // namespace lassotrack
