// The Cholesky factor of the active atoms' Gram matrix, as atoms come and go.
//
// With G_AA = L·Lᵀ, the rows kept are [L⁻¹·G_A: | L⁻¹]. The left part has a column for every atom,
// and holds Lᵀ in the active ones. The right part has a slot for every active atom. Kept this way,
// no step needs a triangular solve: moving the code along a row's right part changes all the
// correlations by its left part, and updates and downdates are vector operations on whole rows.
#pragma once

#include <algorithm>
#include <cmath>

#include "coding/row_passes.hpp"
#include "coding/row_products.hpp"

namespace lassotrack {

template <class Scalar>
class ActiveSet {
 public:
  struct Member {
    Index atom, slot;  // both are columns
  };

  explicit ActiveSet(Index atoms) : atoms_(atoms), first_slot_(round_up(atoms, kPair<Scalar>)) {}

  Index size() const { return Index(members_.size()); }
  const std::vector<Member>& members() const { return members_; }
  Index first_slot() const { return first_slot_; }
  Index width() const { return width_; }
  // The most columns a row can have: the length for a vector that is combined with rows.
  Index max_width() const { return first_slot_ + round_up(atoms_ + 1, kPair<Scalar>); }
  const Scalar* row(Index position) const { return rows_.data() + position * rows_.cols(); }

  void clear() {
    members_.clear();
    free_slots_.clear();
    width_ = next_slot_ = first_slot_;
  }

  // The squared distance from an atom of squared length `square` to the span of the active ones.
  Scalar distance(Index atom, Scalar square) const {
    Scalar spanned = 0;
    const Index stride = rows_.cols();
    for (Index at = atom, end = size() * stride; at < end; at += stride) {
      spanned += rows_.data()[at] * rows_.data()[at];
    }
    return square - spanned;
  }

  // A Cholesky update has three parts. This makes an inactive atom the last member, and returns its
  // slot. Its row is then made by the next two, which take one over the root of its distance(), and
  // hand the row to a pass (row_passes.hpp) while it is still in registers.
  Index append(Index atom) {
    if (free_slots_.empty() && next_slot_ == width_) widen();
    members_.push_back({atom, free_slots_.empty() ? next_slot_++ : free_slots_.back()});
    if (!free_slots_.empty()) free_slots_.pop_back();
    return members_.back().slot;
  }

  template <class Pass>
  EIGEN_ALWAYS_INLINE void fill_slots(Scalar scale, Pass&& pass) {
    const Elimination<Scalar> step = elimination(scale);
    const auto slot = broadcast(Scalar(members_.back().slot)), one = broadcast(Scalar(1));
    step.run(first_slot_, width_, pass, [=](Index col) {
      return simd::pand(simd::pcmp_eq(simd::plset<Packet<Scalar>>(Scalar(col)), slot), one);
    });
  }

  // `from` is the atom's row of the Gram matrix.
  template <class From, class Pass>
  EIGEN_ALWAYS_INLINE void fill_atoms(const From* from, Scalar scale, Pass&& pass) {
    Elimination<Scalar> step = elimination(scale);
    const bool cached = size() < 16 || size() * first_slot_ * sizeof(Scalar) <= kFirstCache;
    // The Gram matrix is read in place as far as its type and its lack of padding allow.
    Index col = 0;
    if constexpr (std::is_same_v<From, Scalar>) {
      if (cached)
        col = step.long_blocks(0, atoms_, pass, [=](Index at) { return load(from + at); });
    }
    const Index end = first_slot_;
    if (col == end) return;
    store(step.fresh + end - kPair<Scalar>, broadcast(Scalar(0)));
    store(step.fresh + end - kLanes<Scalar>, broadcast(Scalar(0)));
    copy_row(from + col, atoms_ - col, step.fresh + col);
    if (!cached) step.first = row(eliminate_by_rows(step.atom));
    step.run(col, end, pass, [=](Index at) { return load(step.fresh + at); });
  }

  // Cholesky downdate: Givens rotations gather a member's slot into one row, which is dropped.
  // Returns that row, the direction lost, which stays valid until the next append().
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
    rotate_rows(rows_.row(position).data(), rows_.cols(), width_, rotations_);
    for (Index i = position; i < last; ++i) rows_(i, slot) = 0;
    members_.erase(members_.begin() + position);
    free_slots_.push_back(slot);
    return row(last);
  }

  Index position_of(Index slot) const {
    const auto holds = [&](const Member& member) { return member.slot == slot; };
    return std::find_if(members_.begin(), members_.end(), holds) - members_.begin();
  }

 private:
  static constexpr size_t kFirstCache = 32 * 1024;  // bytes

  // Does most of the last row's elimination in the way that suits rows beyond the first cache.
  // Returns how many earlier rows it has dealt with.
  Index eliminate_by_rows(Index atom) {
    const Index count = (size() - 1) / 8 * 8;
    while (Index(positions_.size()) < count) positions_.push_back(Index(positions_.size()));
    weights_.resize(count);
    for (Index i = 0; i < count; ++i) weights_[i] = -row(i)[atom];
    add_rows<Scalar>({rows_.data(), rows_.cols()}, {positions_.data(), size_t(count)},
                     weights_.data(), first_slot_, rows_.row(size() - 1).data());
    return count;
  }

  Elimination<Scalar> elimination(Scalar scale) {
    return {rows_.data(), rows_.row(size() - 1).data(), rows_.cols(), members_.back().atom, scale};
  }

  void widen() {
    width_ += kPair<Scalar>;
    if (width_ > rows_.cols()) {
      const Index slots = std::max<Index>({32, kPair<Scalar>, 2 * rows_.rows()});
      rows_.conservativeResize(slots, first_slot_ + slots);
    }
    rows_.template block<Eigen::Dynamic, kPair<Scalar>>(0, next_slot_, size(), kPair<Scalar>)
        .setZero();
  }

  Index atoms_, first_slot_, width_ = first_slot_, next_slot_ = first_slot_;
  Matrix<Scalar> rows_;
  std::vector<Member> members_;
  std::vector<Index> free_slots_, positions_;
  std::vector<Scalar> weights_;
  std::vector<Rotation<Scalar>> rotations_;
};

}  // namespace lassotrack
