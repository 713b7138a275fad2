// Steps that the learners share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "coding/problem.hpp"

namespace lassotrack {

// Leaves `target` alone, and returns false, if `direction` is zero or not finite.
template <class Target, class Scalar = typename std::decay_t<Target>::Scalar>
bool set_unit(Target&& target, const std::type_identity_t<Row<Scalar>>& direction) {
  const Scalar length = direction.stableNorm();
  if (!(length > 0 && std::isfinite(length))) return false;
  target = direction / length;
  return true;
}

// The indices of `values` from the largest down, with NaN as 0.
inline std::vector<Index> descending(const Row<double>& values) {
  const Row<double> keys = values.array().isNaN().select(0, values);
  std::vector<Index> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return keys[a] > keys[b]; });
  return order;
}

inline void require_indices(const char* name, RowIn<std::int64_t> indices, Index limit) {
  for (const std::int64_t index : indices) {
    require(index >= 0 && index < limit, name, " must be from 0 to ", limit - 1, ", not ", index);
  }
}

}  // namespace lassotrack
