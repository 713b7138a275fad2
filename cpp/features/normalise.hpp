// The scaling that every feature gets before it is coded.
#pragma once

#include "base/parallel.hpp"

namespace lassotrack {

// Brings each row to unit length in place, after removing its mean if `centre`. A row with nothing
// in it but rounding becomes zero.
inline void normalise_rows(MatrixOut<float> rows, bool centre, int threads) {
  parallel_for(rows.rows(), 64, threads, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      auto row = rows.row(i).array();
      // Not mean(): Eigen sums a bare view in an order that depends on its address.
      const float mean = centre ? (row * (1 / float(row.size()))).sum() : 0;
      const float length = std::sqrt((row - mean).square().sum());
      require(std::isfinite(length), "a feature must be finite");
      row = (row - mean) * (length > 1e-4f * std::max(1.f, std::abs(mean)) ? 1 / length : 0);
    }
  });
}

}  // namespace lassotrack
