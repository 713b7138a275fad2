// Convolutions as matrix products. The channels of a cell lie together, so a row of the kernel
// meets one run of memory, and the input is never unfolded. Only this file knows the type of the
// weights and how they are packed.
#pragma once

#include "base/gemm.hpp"

namespace lassotrack {

// A square of cells, inside a border of zeros that is one cell wide.
class FeatureMaps {
 public:
  FeatureMaps(Index side, Index channels)
      : side_(side), channels_(channels), values_(Row<float>::Zero((side + 2) * line())) {}

  Index side() const { return side_; }
  Index channels() const { return channels_; }
  // The distance between rows.
  Index line() const { return (side_ + 2) * channels_; }

  float* at(Index y, Index x) { return values_.data() + (y + 1) * line() + (x + 1) * channels_; }
  const float* at(Index y, Index x) const { return const_cast<FeatureMaps*>(this)->at(y, x); }

 private:
  Index side_, channels_;
  Row<float> values_;
};

enum class Activation { kLinear, kRectified };

class Convolution {
 public:
  // `layer` has a row for each output: the kernel's rows, columns and channels, and then the bias.
  // The kernel's side is 1 or 3.
  Convolution(MatrixIn<float> layer, Index inputs, Index outputs, Index kernel);

  // to = activation(kernel ∗ from + bias + added). The stride is the ratio of the maps' sides. `to`
  // has the outputs and then zeros, up to a multiple of kPanel, and may be `added` itself.
  void apply(const FeatureMaps& from, FeatureMaps& to, Activation activation,
             const FeatureMaps* added = nullptr) const;

 private:
  Index inputs_, kernel_;
  PackedAtoms<float> weights_;
  Row<float> bias_;
};

// to = activation(to + small), where each cell of `small` stands for four.
void add_doubled(const FeatureMaps& small, FeatureMaps& to, Activation activation);

}  // namespace lassotrack
