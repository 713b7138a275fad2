// Signals and their mask, as the solvers' bindings take them.
#pragma once

#include "bindings/arrays.hpp"
#include "coding/problem.hpp"

namespace lassotrack {

// Bytes, because NumPy's booleans may hold values that C++'s may not.
using OptionalMask = std::optional<Array<std::uint8_t>>;

template <class Scalar>
Signals<Scalar> signals_in(const Array<Scalar>& X, const OptionalMask& mask) {
  return mask ? Signals<Scalar>(matrix_in(X), matrix_in(*mask)) : matrix_in(X);
}

}  // namespace lassotrack
