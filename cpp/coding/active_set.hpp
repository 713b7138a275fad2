// The Cholesky factor of the active atoms' Gram matrix, as atoms come and go.
//
// With G_AA = L·Lᵀ, the rows kept are [L⁻¹·G_A: | L⁻¹]. The left part has a column for every atom,
// and holds Lᵀ in the active ones. The right part has a slot for every active atom. Kept this way,
// no step needs a triangular solve: moving the code along a row's right part changes all the
// correlations by its left part, and updates and downdates are vector operations on whole rows.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/simd.hpp"

namespace lassotrack {

// The non-zeros of one code.
template <class Scalar>
struct SparseCode {
  std::vector<Index> atoms;
  std::vector<Scalar> values;

  Index size() const { return Index(atoms.size()); }
  void clear() { atoms.clear(), values.clear(); }
  void add(Index atom, Scalar value) { atoms.push_back(atom), values.push_back(value); }

  // Writes the non-zeros into a row that holds zeros.
  void scatter(Scalar* dense) const {
    for (Index i = 0; i < size(); ++i) dense[atoms[i]] = values[i];
  }

  // Adds factor · code · rows to `sum`.
  template <class Rows, class Sum>
  void add_product(const Rows& rows, Scalar factor, Sum&& sum) const {
    for (Index i = 0; i < size(); ++i) {
      sum += factor * values[i] * rows.row(atoms[i]).template cast<Scalar>();
    }
  }
};

template <class Scalar>
class ActiveSet {
 public:
  static constexpr Index kBlock = 4 * kLanes<Scalar>;

  struct Member {
    Index atom, slot;  // both are columns
  };

  explicit ActiveSet(Index atoms) : atoms_(atoms), first_slot_(round_up(atoms, kBlock)) {}

  Index size() const { return Index(members_.size()); }
  const std::vector<Member>& members() const { return members_; }
  Index first_slot() const { return first_slot_; }
  Index width() const { return width_; }
  // The most columns a row can have: the length for a vector that is combined with rows.
  Index max_width() const { return first_slot_ + round_up(atoms_ + 1, kBlock); }
  const Scalar* row(Index position) const { return rows_.data() + position * rows_.cols(); }

  void clear() {
    members_.clear();
    free_slots_.clear();
    width_ = next_slot_ = first_slot_;
  }

  // The squared distance from an atom to the span of the active ones.
  template <class Gram>
  Scalar distance(const Gram& gram, Index atom) const {
    Scalar spanned = 0;
    for (Index i = 0; i < size(); ++i) spanned += row(i)[atom] * row(i)[atom];
    return Scalar(gram(atom, atom)) - spanned;
  }

  // Cholesky update: makes an inactive atom the last member, and returns its row. `pivot` is the
  // root of its distance().
  template <class Gram>
  const Scalar* add(const Gram& gram, Index atom, Scalar pivot) {
    constexpr Index lanes = kLanes<Scalar>;
    const Index slot = take_slot();
    RowOut<Scalar> fresh(rows_.row(size()).data(), width_);
    fresh.head(atoms_) = gram.row(atom).template cast<Scalar>();
    fresh.tail(width_ - atoms_).setZero();
    fresh[slot] = 1;
    Index col = 0;
    for (; col + 8 * lanes <= width_; col += 8 * lanes) eliminate<8>(atom, col, 1 / pivot);
    if (col < width_) eliminate<4>(atom, col, 1 / pivot);
    members_.push_back({atom, slot});
    return fresh.data();
  }

  // Cholesky downdate: Givens rotations gather a member's slot into one row, which is dropped.
  // Returns that row, the direction lost, which stays valid until the next add().
  const Scalar* remove(Index position) {
    const Index slot = members_[position].slot, last = size() - 1;
    rotations_.clear();
    Scalar gathered = rows_(position, slot), squares = gathered * gathered;
    for (Index i = position + 1; i <= last; ++i) {
      const Scalar entry = rows_(i, slot);
      squares += entry * entry;
      const Scalar length = std::sqrt(squares);
      rotations_.push_back({gathered / length, entry / length});
      gathered = length;
    }
    for (Index col = 0; col < width_; col += kBlock) rotate(position, col);
    for (Index i = position; i < last; ++i) rows_(i, slot) = 0;
    members_.erase(members_.begin() + position);
    free_slots_.push_back(slot);
    return row(last);
  }

  Index position_of(Index slot) const {
    const auto holds = [&](const Member& member) { return member.slot == slot; };
    return std::find_if(members_.begin(), members_.end(), holds) - members_.begin();
  }

  // vector += factor · row, over the columns in use.
  void accumulate(Scalar* vector, Scalar factor, const Scalar* row) const {
    const auto scale = broadcast(factor);
    for (Index col = 0, width = width_; col < width; col += kBlock) {
      for (Index i = col; i < col + kBlock; i += kLanes<Scalar>) {
        store(vector + i, simd::pmadd(scale, load(row + i), load(vector + i)));
      }
    }
  }

 private:
  struct Rotation {
    Scalar cosine, sine;
  };

  Index take_slot() {
    if (!free_slots_.empty()) {
      const Index slot = free_slots_.back();
      free_slots_.pop_back();
      return slot;
    }
    if (next_slot_ == width_) {
      width_ += kBlock;
      if (width_ > rows_.cols()) {
        const Index slots = std::max(kBlock, 2 * rows_.rows());
        rows_.conservativeResize(slots, first_slot_ + slots);
      }
      rows_.block(0, next_slot_, size(), kBlock).setZero();
    }
    return next_slot_++;
  }

  template <int Packets>
  EIGEN_ALWAYS_INLINE void eliminate(Index atom, Index col, Scalar scale) {
    constexpr Index lanes = kLanes<Scalar>;
    const Index stride = rows_.cols();
    Scalar* const fresh = rows_.data() + size() * stride;
    Packet<Scalar> sums[Packets];
    for (int p = 0; p < Packets; ++p) sums[p] = load(fresh + col + p * lanes);
    for (const Scalar* earlier = rows_.data(); earlier != fresh; earlier += stride) {
      const auto weight = broadcast(earlier[atom]);
      for (int p = 0; p < Packets; ++p) {
        sums[p] = simd::pnmadd(weight, load(earlier + col + p * lanes), sums[p]);
      }
    }
    for (int p = 0; p < Packets; ++p) {
      store(fresh + col + p * lanes, simd::pmul(sums[p], broadcast(scale)));
    }
  }

  EIGEN_ALWAYS_INLINE void rotate(Index position, Index col) {
    constexpr Index lanes = kLanes<Scalar>;
    const Index stride = rows_.cols();
    Scalar* current = rows_.data() + position * stride + col;
    Packet<Scalar> carry[4];
    for (int p = 0; p < 4; ++p) carry[p] = load(current + p * lanes);
    for (const Rotation& rotation : rotations_) {
      const auto cosine = broadcast(rotation.cosine), sine = broadcast(rotation.sine);
      for (int p = 0; p < 4; ++p) {
        const auto next = load(current + stride + p * lanes);
        store(current + p * lanes, simd::pnmadd(sine, carry[p], simd::pmul(cosine, next)));
        carry[p] = simd::pmadd(cosine, carry[p], simd::pmul(sine, next));
      }
      current += stride;
    }
    for (int p = 0; p < 4; ++p) store(current + p * lanes, carry[p]);
  }

  Index atoms_, first_slot_, width_ = first_slot_, next_slot_ = first_slot_;
  Matrix<Scalar> rows_;
  std::vector<Member> members_;
  std::vector<Index> free_slots_;
  std::vector<Rotation> rotations_;
};

}  // namespace lassotrack
