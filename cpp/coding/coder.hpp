// A dictionary, and what is worth keeping between calls: its packed atoms and its Gram matrix.
#pragma once

#include <mutex>

#include "coding/lasso.hpp"
#include "coding/omp.hpp"

namespace lassotrack {

// The Gram matrix of this many atoms takes 2 GiB in float64. With more, it is never built.
inline constexpr Index kMaxGramAtoms = 16384;

// The Gram matrix is built once it would cost less than the rows asked for so far. Until then, and
// for signals with a mask, only the rows in use are computed. Safe from several threads at once.
template <class Scalar>
class Coder {
 public:
  // The arrays must stay unchanged for the coder's life.
  explicit Coder(MatrixIn<Scalar> atoms);
  Coder(MatrixIn<Scalar> atoms, MatrixIn<Scalar> gram);

  MatrixIn<Scalar> atoms() const { return atoms_; }

  // A float32 signal whose `lam` is too close to float32's rounding is solved in float64.
  void lasso(const Signals<Scalar>& signals, LassoPenalty penalty, double l2, int threads,
             const CodeSink<Scalar>& sink) const;

  // With `divisors`, each atom's coefficients are divided by its own.
  void omp(const Signals<Scalar>& signals, OmpLimits limits, int threads,
           const CodeSink<Scalar>& sink, const Scalar* divisors = nullptr) const;

  // A copy of D·Dᵀ, which the coder keeps from then on.
  Matrix<Scalar> gram(int threads) const;

  // For a solver that will read about `rows_each` Gram rows for each signal.
  Dictionary<Scalar> prepare(const Signals<Scalar>& signals, Index rows_each, double l2,
                             int threads) const;
  // The same, for `count` signals without a mask.
  Dictionary<Scalar> prepare(Index count, Index rows_each, double l2, int threads) const;

 private:
  template <class>
  friend class Coder;

  struct Float64;

  // A call works on a copy, so the lock is never held for long.
  struct Kept {
    std::shared_ptr<const PackedAtoms<Scalar>> packed;
    std::shared_ptr<const Matrix<Scalar>> columns;
    std::shared_ptr<const Scalar> gram;
    Scalar l2 = 0;  // on that matrix's diagonal
    std::shared_ptr<const Float64> float64;
  };

  Kept kept() const;
  Dictionary<Scalar> without_gram(bool packed, double l2) const;
  double magnitude(const SparseCode<Scalar>& code) const;
  void lasso_in_float64(const Signals<Scalar>& signals, std::span<const Index> chosen,
                        LassoPenalty penalty, double l2, int threads,
                        const CodeSink<Scalar>& sink) const;

  MatrixIn<Scalar> atoms_;
  Row<Scalar> squares_;   // the atoms' squared lengths, padded with zeros to kPanel
  double longest_ = 0;    // length
  bool extreme_ = false;  // whether products of squares could overflow or vanish
  mutable std::mutex mutex_;
  mutable Kept kept_;
  mutable std::atomic<Index> rows_computed_{0};
};

}  // namespace lassotrack
