// Dense layers with rectifiers between them. A layer is a matrix with a row for each output, and
// the bias in its last column. bench/fitting/networks.py has the same network, for fitting.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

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

}  // namespace lassotrack
