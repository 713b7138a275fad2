// The Gram matrix G = D·Dᵀ + l2·I: whole, or a row at a time as a solver asks for it. Both ways
// give the same values to the last bit, so a code does not depend on which one was chosen.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "base/gemm.hpp"
#include "coding/problem.hpp"

namespace lassotrack {

// Signals per GEMM and per unit of parallel work: a multiple of the GEMM's six rows that keeps the
// correlations in cache.
inline constexpr Index kSignalBlock = 48;

template <class Scalar>
Matrix<Scalar> gram_matrix(MatrixIn<Scalar> atoms, const PackedAtoms<Scalar>& packed, int threads);

// The atoms, with whatever a Coder has prepared from them for one call.
template <class Scalar>
struct Dictionary {
  MatrixIn<Scalar> atoms;
  Scalar l2;
  std::atomic<Index>* rows_computed;
  std::shared_ptr<const PackedAtoms<Scalar>> packed = {};  // absent for a few signals
  std::shared_ptr<const Scalar> gram = {};                 // absent if rows are computed on demand
  std::shared_ptr<const Matrix<Scalar>> columns = {};      // Dᵀ, padded to kPanel; only for masks

  // As PackedAtoms::correlate, for signals that are checked to be finite.
  Matrix<Scalar> correlate(MatrixIn<Scalar> signals) const;

  // How many signals to code as one unit of parallel work.
  Index block() const;
};

// One thread's rows of the Gram matrix, over the entries that its current signal has.
template <class Scalar>
class GramRows {
 public:
  explicit GramRows(const Dictionary<Scalar>& dictionary);
  GramRows(const GramRows&) = delete;

  const Dictionary<Scalar>& dictionary() const { return dictionary_; }
  std::span<const Index> entries() const { return entries_; }

  // Comes before each signal, with its mask if signals have one, and ends the life of the rows
  // given so far. Returns whether the matrix has changed.
  bool start(const std::uint8_t* mask) { return !dictionary_.gram && restart(mask); }

  const Scalar* row(Index atom);

  // Ends the life of the rows given so far, so that the next can take their memory.
  void forget();

  // For a signal with a mask: G's diagonal, without l2, and padded to kPanel.
  void squared_lengths(Row<Scalar>& squares) const;

 private:
  bool restart(const std::uint8_t* mask);

  const Dictionary<Scalar>& dictionary_;
  const std::uint8_t* mask_ = nullptr;
  std::vector<Index> entries_, held_;  // held_[i] is the atom of rows_[i]
  std::vector<const Scalar*> row_of_;
  std::vector<Row<Scalar>> rows_;
};

// What a solver reads its Gram matrix through.
template <class Scalar>
class GramView {
 public:
  GramView(MatrixIn<Scalar> whole) : count_(whole.rows()), whole_(whole.data()) {
    require(count_ >= 1 && count_ <= kMaxAtoms, "expected 1 to ", kMaxAtoms, " atoms, not ",
            count_);
    require_shape("the Gram matrix", whole, count_, count_);
  }
  GramView(GramRows<Scalar>& rows)
      : count_(rows.dictionary().atoms.rows()),
        whole_(rows.dictionary().gram.get()),
        rows_(&rows) {}

  Index rows() const { return count_; }
  RowIn<Scalar> row(Index atom) const {
    return {whole_ ? whole_ + atom * count_ : rows_->row(atom), count_};
  }
  Scalar diagonal(Index atom) const { return row(atom)[atom]; }

 private:
  Index count_;
  const Scalar* whole_;
  GramRows<Scalar>* rows_ = nullptr;
};

}  // namespace lassotrack
