// Histograms in a grid of cells, where a vote is shared bilinearly between the four nearest cells.
// Votes are gathered by the block between four cell centres, so each is one four-lane addition.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

class CellPool {
 public:
  CellPool(Index rows, Index columns, Index bins)
      : columns_(columns), bins_(bins), votes_(4, (rows + 1) * (columns + 1) * bins) {}

  void clear() { votes_.setZero(); }

  // The first slot of the block whose lower right cell is (row, column); bins follow it.
  Index block(Index row, Index column) const { return (row * (columns_ + 1) + column) * bins_; }

  // The shares of a vote that lies these fractions of the way across and down its block are
  // shares_across(x) * shares_down(y).
  static Eigen::Array4f shares_across(float x) { return {1 - x, x, 1 - x, x}; }
  static Eigen::Array4f shares_down(float y) { return {1 - y, 1 - y, y, y}; }

  // Slot i is the four floats from 4·i. A raw pointer stays in a register through a loop of votes.
  float* slots() { return votes_.data(); }
  static void vote(float* slots, Index slot, const Eigen::Array4f& shares) {
    Eigen::Map<Eigen::Array4f>(slots + 4 * slot) += shares;
  }

  void histogram(Index row, Index column, float* __restrict counts) const {
    const float* upper = votes_.data() + 4 * block(row, column);
    const float* lower = votes_.data() + 4 * block(row + 1, column);
    for (Index bin = 0, bins = bins_; bin < bins; ++bin) {
      counts[bin] = upper[4 * bin + 3] + upper[4 * (bins + bin) + 2] + lower[4 * bin + 1] +
                    lower[4 * (bins + bin)];
    }
  }

 private:
  Index columns_, bins_;
  Eigen::Array<float, 4, Eigen::Dynamic> votes_;
};

}  // namespace lassotrack
