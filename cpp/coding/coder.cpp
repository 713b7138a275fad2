#include "coding/coder.hpp"

#include "coding/batch.hpp"
#include "coding/row_products.hpp"

namespace lassotrack {
namespace {

// A guess at the non-zeros of a code that stops at `tol`.
constexpr Index kUsualNonzeros = 16;
// Packing the atoms pays from about this many signals.
constexpr Index kSignalsToPack = 8;
// Signals copied to float64 at a time.
constexpr Index kFloat64Chunk = 64 * kSignalBlock;

// A row alone is bound by memory, and takes four times as long for each multiply-add. The whole
// matrix needs half the multiply-adds, but a large one is slow to write.
bool whole_gram_pays(double rows, Index atoms, Index dim) {
  return atoms <= kMaxGramAtoms &&
         4 * rows * dim >= atoms * (dim / 2.0 + std::min(atoms / 64.0, 128.0));
}

// Whether float32 leaves room for the promised accuracy, when correlations are sums of this size.
bool resolved_in_float32(double size, double breach, double lam) {
  return breach + 4 * kEpsilon<float> * size <= 5 * kAim<float> * lam;
}

}  // namespace

template <class Scalar>
struct Coder<Scalar>::Float64 {
  explicit Float64(MatrixIn<Scalar> from) : atoms(from.template cast<double>()), coder(in(atoms)) {}

  Matrix<double> atoms;
  Coder<double> coder;
};

template <class Scalar>
Coder<Scalar>::Coder(MatrixIn<Scalar> atoms) : atoms_(atoms) {
  require(atoms.size() > 0 && atoms.rows() <= kMaxAtoms, "D must have 1 to ", kMaxAtoms,
          " atoms that are not empty, but is ", atoms.rows(), "×", atoms.cols());
  squares_.resize(round_up(atoms.rows(), kPanel<Scalar>));
  square_in_place(atoms, squares_.data());
  const Scalar least = std::sqrt(std::numeric_limits<Scalar>::min());
  const auto squares = squares_.head(atoms.rows());
  longest_ = std::sqrt(squares.maxCoeff());
  if (squares.minCoeff() >= least && squares.sum() <= 1 / least) return;
  for (Index atom = 0; atom < atoms.rows(); ++atom) {
    if (squares_[atom] >= least && squares_[atom] <= 1 / least) continue;
    require(all_finite(atoms.row(atom)), "D must be finite, but atom ", atom, " is not");
    extreme_ |= (atoms.row(atom).array() != 0).any();
  }
}

template <class Scalar>
Coder<Scalar>::Coder(MatrixIn<Scalar> atoms, MatrixIn<Scalar> gram) : Coder(atoms) {
  require_shape("the Gram matrix", gram, atoms.rows(), atoms.rows());
  kept_.gram = {gram.data(), [](const Scalar*) {}};
}

template <class Scalar>
auto Coder<Scalar>::kept() const -> Kept {
  const std::lock_guard lock(mutex_);
  return kept_;
}

template <class Scalar>
Dictionary<Scalar> Coder<Scalar>::without_gram(bool packed, double l2) const {
  require_penalty("l2", l2);
  const Scalar largest = Scalar(longest_ * longest_);
  require(std::isfinite(largest), "D must be finite, and small enough to square");
  require(std::isfinite(largest + Scalar(l2)), "l2 is too large for the arrays' precision: ", l2);
  Dictionary<Scalar> dictionary{atoms_, Scalar(l2), &rows_computed_, kept().packed};
  if (packed && !dictionary.packed) {
    dictionary.packed = std::make_shared<PackedAtoms<Scalar>>(atoms_);
    const std::lock_guard lock(mutex_);
    kept_.packed = dictionary.packed;
  }
  return dictionary;
}

template <class Scalar>
Dictionary<Scalar> Coder<Scalar>::prepare(Index count, Index rows_each, double l2,
                                          int threads) const {
  const Index atoms = atoms_.rows();
  const double rows = double(rows_computed_) + double(count) * double(rows_each);
  const Kept before = kept();
  const bool whole = before.gram || whole_gram_pays(rows, atoms, atoms_.cols());
  Dictionary<Scalar> dictionary = without_gram(whole || count >= kSignalsToPack, l2);
  dictionary.gram = before.gram;
  if (!whole || (before.gram && before.l2 == dictionary.l2)) return dictionary;

  // Another l2 gets a copy, since a call on another thread may be reading the old matrix.
  const auto gram = std::make_shared<Matrix<Scalar>>(
      before.gram ? Matrix<Scalar>(MatrixIn<Scalar>(before.gram.get(), atoms, atoms))
                  : gram_matrix(atoms_, *dictionary.packed, threads));
  for (Index atom = 0; atom < atoms; ++atom) (*gram)(atom, atom) = squares_[atom] + dictionary.l2;
  dictionary.gram = {gram, gram->data()};
  const std::lock_guard lock(mutex_);
  kept_.gram = dictionary.gram, kept_.l2 = dictionary.l2;
  return dictionary;
}

template <class Scalar>
Dictionary<Scalar> Coder<Scalar>::prepare(const Signals<Scalar>& signals, Index rows_each,
                                          double l2, int threads) const {
  require_shape("X", signals.values, signals.count(), atoms_.cols());
  if (!signals.mask) return prepare(signals.count(), rows_each, l2, threads);
  Dictionary<Scalar> dictionary = without_gram(signals.count() >= kSignalsToPack, l2);
  if ((dictionary.columns = kept().columns)) return dictionary;
  const auto columns = std::make_shared<Matrix<Scalar>>(atoms_.cols(), squares_.size());
  columns->leftCols(atoms_.rows()) = atoms_.transpose();
  columns->rightCols(squares_.size() - atoms_.rows()).setZero();
  const std::lock_guard lock(mutex_);
  kept_.columns = dictionary.columns = columns;
  return dictionary;
}

template <class Scalar>
Matrix<Scalar> Coder<Scalar>::gram(int threads) const {
  const Index atoms = atoms_.rows();
  require(atoms <= kMaxGramAtoms, "expected at most ", kMaxGramAtoms, " atoms, not ", atoms);
  return MatrixIn<Scalar>(prepare(atoms, kMaxAtoms, 0, threads).gram.get(), atoms, atoms);
}

// The length that c·D would have if the atoms were orthogonal. Rounding errors scale with it.
template <class Scalar>
double Coder<Scalar>::magnitude(const SparseCode<Scalar>& code) const {
  double sum = 0;
  for (Index i = 0; i < code.size(); ++i) {
    sum += double(code.values[i]) * code.values[i] * squares_[code.atoms[i]];
  }
  return std::sqrt(sum);
}

template <class Scalar>
void Coder<Scalar>::lasso(const Signals<Scalar>& signals, LassoPenalty penalty, double l2,
                          int threads, const CodeSink<Scalar>& sink) const {
  require_penalty("lam", penalty.lam);
  constexpr bool kSingle = std::is_same_v<Scalar, float>;
  // The weaker the penalty, the more atoms a code takes. The first signal stands for them all.
  const double strength = signals.count() > 0 ? longest_ * signals.values.row(0).norm() : 0;
  const double dense = double(std::min(atoms_.rows(), atoms_.cols()));
  const auto rows_each = Index(std::min(dense, 1 + 2 * strength / penalty.lam));
  std::vector<Index> unresolved;
  std::mutex adding;
  const double reach = longest_ / (2 * penalty.lam);
  code_batch(signals, prepare(signals, rows_each, l2, threads), threads, [&](auto& rows) {
    return [&, solver = LassoSolver<Scalar>(rows, penalty)](const BatchItem<Scalar>& item) mutable {
      if (!kSingle) return sink(item.index, solver.solve(item.correlations));
      const double length = item.signal.norm();
      const auto resolved = [&](double magnitude, double breach) {
        return resolved_in_float32(longest_ * (length + magnitude), breach, penalty.lam);
      };
      if (resolved(0, 0)) {
        const SparseCode<Scalar>& code = solver.solve(item.correlations);
        // At the optimum, lam·‖c‖₁ ≤ ½‖x‖². That bound usually spares measuring the code.
        if (resolved(length * length * reach, solver.breach()) ||
            resolved(magnitude(code), solver.breach())) {
          return sink(item.index, code);
        }
      }
      const std::lock_guard lock(adding);
      unresolved.push_back(item.index);
    };
  });
  for (size_t at = 0; at < unresolved.size(); at += kFloat64Chunk) {
    const size_t count = std::min<size_t>(kFloat64Chunk, unresolved.size() - at);
    lasso_in_float64(signals, {unresolved.data() + at, count}, penalty, l2, threads, sink);
  }
}

template <class Scalar>
void Coder<Scalar>::lasso_in_float64(const Signals<Scalar>& signals, std::span<const Index> chosen,
                                     LassoPenalty penalty, double l2, int threads,
                                     const CodeSink<Scalar>& sink) const {
  auto float64 = kept().float64;
  if (!float64) {
    float64 = std::make_shared<Float64>(atoms_);
    const std::lock_guard lock(mutex_);
    kept_.float64 = float64;
  }
  const Coder<double>& coder = float64->coder;
  const Index count = Index(chosen.size()), dim = signals.dim();
  Matrix<double> values(count, dim);
  Matrix<std::uint8_t> mask(signals.mask ? count : 0, dim);
  for (Index i = 0; i < count; ++i) {
    std::copy_n(signals.values.row(chosen[i]).data(), dim, values.row(i).data());
    if (signals.mask) std::copy_n(signals.mask_of(chosen[i]), dim, mask.row(i).data());
  }
  const auto copies = signals.mask ? Signals<double>(in(values), in(mask)) : in(values);
  // A penalty this small leaves dense codes.
  code_batch(copies, coder.prepare(copies, dim, l2, threads), threads, [&](auto& rows) {
    return [&, solver = LassoSolver<double>(rows, penalty)](const BatchItem<double>& item) mutable {
      SparseCode<double> exact = solver.solve(item.correlations);
      // A code of huge terms that cancel would not survive its rounding to float32. Only then is
      // the penalty raised.
      const double length = item.signal.norm();
      for (LassoPenalty raised = penalty;
           kEpsilon<float> * coder.magnitude(exact) > 4 * kAim<float> * length;) {
        raised.lam = std::max(4 * raised.lam, kEpsilon<float> / 16 * length * coder.longest_);
        exact = LassoSolver<double>(rows, raised).solve(item.correlations);
      }
      SparseCode<Scalar> code;
      for (Index i = 0; i < exact.size(); ++i) {
        code.add(exact.atoms[i], coefficient<Scalar>(exact.values[i]));
      }
      sink(chosen[item.index], code);
    };
  });
}

template <class Scalar>
void Coder<Scalar>::omp(const Signals<Scalar>& signals, OmpLimits limits, int threads,
                        const CodeSink<Scalar>& sink, const Scalar* divisors) const {
  require(limits.n_nonzero >= 1, "n_nonzero must be at least 1, not ", limits.n_nonzero);
  if (limits.tol) require_penalty("tol", *limits.tol);
  if (extreme_) return omp_normalised(signals, atoms_, limits, threads, sink);
  const Index rows_each =
      std::min({limits.n_nonzero, atoms_.cols(), limits.tol ? kUsualNonzeros : kMaxAtoms});
  code_batch(signals, prepare(signals, rows_each, 0, threads), threads, [&](auto& rows) {
    return [&, solver = OmpSolver<Scalar>(rows, squares_, limits)](
               const BatchItem<Scalar>& item) mutable {
      if (item.new_mask) solver.remeasure_atoms();
      sink(item.index, solver.solve(item.signal, item.correlations, divisors));
    };
  });
}

template class Coder<float>;
template class Coder<double>;

}  // namespace lassotrack
