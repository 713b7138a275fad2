// The two kinds of small network that the tracker's fitted numbers are the weights of. A layer is a
// matrix with a row for each output, and the bias in its last column. bench/fitting/networks.py has
// the same networks, for fitting.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

// Dense layers with rectifiers between them.
class Perceptron {
 public:
  explicit Perceptron(std::vector<Matrix<float>> layers);

  Index inputs() const { return layers_.front().cols() - 1; }
  Index outputs() const { return layers_.back().rows(); }

  // A row of outputs for each row of inputs.
  Matrix<float> apply(const Matrix<float>& rows) const;

  // As a recurrent network, whose last inputs are its `memory`. The outputs are log odds, and a
  // rate and a goal for each remembered value. Returns the probability.
  double recur(std::vector<float> values, std::vector<float>& memory) const;

 private:
  std::vector<Matrix<float>> layers_;
};

// From square maps over twice a box, to some outputs for each of its left, right, top and bottom
// edges. A convolution over 2×2 blocks halves the maps, and 3×3 ones of rising dilation are added
// to that. One perceptron then serves all four edges. It sees each channel's mean and maximum along
// the edge, at each distance from outside the box to past its middle, and that edge's cues.
class EdgeNetwork {
 public:
  static constexpr Index kMapSide = 32;

  EdgeNetwork(std::vector<Matrix<float>> convolutions, std::vector<Matrix<float>> head);

  // `maps` has a row for each map, with values in 0..1, and `cues` a row for each edge.
  Matrix<float> apply(const Matrix<float>& maps, const Matrix<float>& cues) const;

 private:
  std::vector<Matrix<float>> convolutions_;
  Perceptron head_;
};

}  // namespace lassotrack
