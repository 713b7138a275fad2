#include "features/normalise.hpp"

#include "base/parallel.hpp"

namespace lassotrack {

void normalise_rows(MatrixOut<float> rows, bool centre, int threads, const Row<float>& weights) {
  parallel_for(rows.rows(), 64, threads, [&](Index begin, Index end) {
    // Through aligned memory, since Eigen sums a view in an order that depends on its address.
    Row<float> row;
    for (Index i = begin; i < end; ++i) {
      row = rows.row(i);
      const float mean = centre ? row.mean() : 0;
      if (weights.size() > 0) {
        row = (row.array() - mean) * weights.array();
      } else {
        row.array() -= mean;
      }
      const float length = row.norm();
      require(std::isfinite(length), "a feature must be finite");
      rows.row(i) = row * (length > 1e-4f * std::max(1.f, std::abs(mean)) ? 1 / length : 0);
    }
  });
}

}  // namespace lassotrack
