// Array types shared by every stage. Matrices are row-major: rows are signals and rows are atoms.
#pragma once

#include <Eigen/Core>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace lassotrack {

using Index = Eigen::Index;

template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class Scalar>
using Row = Eigen::Matrix<Scalar, 1, Eigen::Dynamic>;

// Views of contiguous memory that someone else owns.
template <class Scalar>
using MatrixIn = Eigen::Map<const Matrix<Scalar>>;
template <class Scalar>
using MatrixOut = Eigen::Map<Matrix<Scalar>>;
template <class Scalar>
using RowIn = Eigen::Map<const Row<Scalar>>;
template <class Scalar>
using RowOut = Eigen::Map<Row<Scalar>>;

template <class Dense>
MatrixIn<typename Dense::Scalar> in(const Dense& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols()};
}

template <class Scalar>
MatrixOut<Scalar> out(Matrix<Scalar>& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols()};
}

template <class... Parts>
[[noreturn]] EIGEN_DONT_INLINE void refuse(Parts... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

// Reports a broken precondition, in a message of texts and values. Python sees a ValueError.
template <class... Parts>
EIGEN_ALWAYS_INLINE void require(bool condition, const Parts&... parts) {
  if (!condition) refuse(parts...);
}

// Faster than Eigen's allFinite(), which does not vectorise: x·0 is NaN unless x is finite.
template <class Derived>
bool all_finite(const Eigen::MatrixBase<Derived>& values) {
  return (values.array() * typename Derived::Scalar(0)).sum() == 0;
}

constexpr Index round_up(Index value, Index multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline constexpr double kPi = 3.14159265358979323846;

}  // namespace lassotrack
