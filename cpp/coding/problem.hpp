// What the solvers are given, and the checks on it.
#pragma once

#include <cstdint>
#include <limits>

#include "base/types.hpp"

namespace lassotrack {

template <class Scalar>
inline constexpr Scalar kEpsilon = std::numeric_limits<Scalar>::epsilon();

// The solvers count columns, of which there are two for each atom, in float32.
inline constexpr Index kMaxAtoms = Index(1) << 22;

template <class Scalar>
MatrixIn<Scalar> rows_between(MatrixIn<Scalar> matrix, Index begin, Index end) {
  return {matrix.data() + begin * matrix.cols(), end - begin, matrix.cols()};
}

template <class Dense>
void require_shape(const char* name, const Dense& matrix, Index rows, Index cols) {
  require(matrix.rows() == rows && matrix.cols() == cols, name, " must be ", rows, "×", cols,
          ", not ", matrix.rows(), "×", matrix.cols());
}

inline void require_penalty(const char* name, double value) {
  require(value >= 0 && std::isfinite(value), name, " must be finite and at least 0, not ", value);
}

using Mask = MatrixIn<std::uint8_t>;

// Signals, of which some entries may be missing.
template <class Scalar>
struct Signals {
  Signals(MatrixIn<Scalar> all) : values(all) {}
  // `observed` is not zero where an entry counts. The others may hold anything.
  Signals(MatrixIn<Scalar> all, Mask observed) : values(all), mask(observed.data()) {
    require_shape("the mask", observed, all.rows(), all.cols());
  }

  Index count() const { return values.rows(); }
  Index dim() const { return values.cols(); }
  const std::uint8_t* mask_of(Index signal) const { return mask ? mask + signal * dim() : nullptr; }

  // Sets the missing entries to zero in `row`, which belongs to the given signal.
  template <class Value>
  void clear_missing(Index signal, Value* row) const {
    const std::uint8_t* observed = mask_of(signal);
    for (Index k = 0, end = observed ? dim() : 0; k < end; ++k) row[k] = observed[k] ? row[k] : 0;
  }

  // A copy of some signals, with zeros where entries are missing.
  Matrix<Scalar> zero_filled(Index begin, Index end) const {
    Matrix<Scalar> rows = rows_between(values, begin, end);
    for (Index signal = begin; signal < end; ++signal) {
      clear_missing(signal, rows.row(signal - begin).data());
    }
    return rows;
  }

  MatrixIn<Scalar> values;
  const std::uint8_t* mask = nullptr;
};

}  // namespace lassotrack
