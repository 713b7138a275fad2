// Histograms in a grid of cells, where a vote is shared bilinearly between the four nearest cells.
// Votes are gathered by the block between four cell centres, so each is one four-lane addition.
#pragma once

#include "base/simd.hpp"

namespace lassotrack {

class CellPool {
 public:
  CellPool(Index rows, Index columns, Index bins)
      : rows_(rows),
        columns_(columns),
        bins_(round_up(bins, 4)),
        votes_(Eigen::Array4Xf::Zero(4, (rows + 1) * (columns + 1) * bins_)),
        counts_((rows + 2) * (columns + 2), bins_) {}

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

  // Turns the votes into the cells' histograms, and is ready for new votes.
  void tally() {
    const Index bins = bins_, line = (columns_ + 2) * bins;
    counts_.setZero();
    float* votes = votes_.data();
    for (Index row = 0; row <= rows_; ++row) {
      float* counts = counts_.data() + row * line;
      for (Index i = 0; i < (columns_ + 1) * bins; i += 4, votes += 16, counts += 4) {
        simd::PacketBlock<Quad, 4> shares;
        for (int k = 0; k < 4; ++k) {
          shares.packet[k] = load_quad(votes + 4 * k);
          simd::pstoreu(votes + 4 * k, quad_of(0));
        }
        simd::ptranspose(shares);
        for (int k = 0; k < 4; ++k) {
          float* cell = counts + k / 2 * line + k % 2 * bins;
          simd::pstoreu(cell, simd::padd(load_quad(cell), shares.packet[k]));
        }
      }
    }
  }

  float* histogram(Index row, Index column) {
    return counts_.row((row + 1) * (columns_ + 2) + column + 1).data();
  }

 private:
  Index rows_, columns_, bins_;
  Eigen::Array4Xf votes_;
  Matrix<float> counts_;  // with a border of cells that catches the shares falling outside
};

}  // namespace lassotrack
