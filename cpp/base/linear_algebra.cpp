#include "base/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace lassotrack {
namespace {

void rotate_rows(Matrix<double>& matrix, Index p, Index q, double cosine, double sine) {
  double *first = &matrix(p, 0), *second = &matrix(q, 0);
  for (Index k = 0, end = matrix.cols(); k < end; ++k) {
    const double a = first[k], b = second[k];
    first[k] = cosine * a - sine * b, second[k] = sine * a + cosine * b;
  }
}

// One cyclic sweep of Jacobi's method, which takes `matrix` towards a diagonal one and turns the
// rows of `vectors` with it. Returns whether any entry was still above float32's rounding.
bool jacobi_sweep(Matrix<double>& matrix, Matrix<double>& vectors) {
  bool rotated = false;
  for (Index p = 0; p < matrix.rows(); ++p) {
    for (Index q = p + 1; q < matrix.rows(); ++q) {
      const double first = matrix(p, p), second = matrix(q, q), shared = matrix(p, q);
      if (shared * shared <= 1e-14 * std::abs(first * second)) continue;
      const double gap = (second - first) / 2;
      const double tangent =
          shared / (gap + std::copysign(std::sqrt(gap * gap + shared * shared), gap));
      const double cosine = 1 / std::sqrt(1 + tangent * tangent);
      rotate_rows(matrix, p, q, cosine, tangent * cosine);
      rotate_rows(vectors, p, q, cosine, tangent * cosine);
      matrix(p, p) = first - tangent * shared, matrix(q, q) = second + tangent * shared;
      matrix(p, q) = matrix(q, p) = 0;
      for (Index k = 0; k < matrix.rows(); ++k)
        matrix(k, p) = matrix(p, k), matrix(k, q) = matrix(q, k);
      rotated = true;
    }
  }
  return rotated;
}

}  // namespace

Matrix<float> matrix_product(MatrixIn<float> left, MatrixIn<float> right) {
  require(left.cols() == right.rows(), left.cols(), " columns cannot multiply ", right.rows(),
          " rows");
  return left * right;
}

bool cholesky_solve(Eigen::Ref<Eigen::MatrixXd> system, Eigen::Ref<Eigen::MatrixXd> values) {
  require(system.rows() == system.cols() && system.rows() == values.rows(), "a system of ",
          system.rows(), "×", system.cols(), " cannot solve for ", values.rows(), " values");
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(system);
  if (factor.info() != Eigen::Success) return false;
  if (values.cols() == 1) {
    factor.solveInPlace(values.col(0));  // which packs nothing
  } else {
    factor.solveInPlace(values);
  }
  return true;
}

Matrix<float> leading_eigenvectors(MatrixIn<float> symmetric, Index count) {
  constexpr int kMostSweeps = 30;  // fewer than ten are usual
  const Index size = symmetric.rows();
  require(symmetric.cols() == size && count >= 0 && count <= size, "a matrix of ", size, "×",
          symmetric.cols(), " does not have ", count, " eigenvectors");
  require(all_finite(symmetric), "only a finite matrix has eigenvectors");
  Matrix<double> matrix = symmetric.cast<double>(), vectors = Matrix<double>::Identity(size, size);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    if (!jacobi_sweep(matrix, vectors)) break;
  }
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::pair(matrix(a, a), a) < std::pair(matrix(b, b), b);
  });
  Matrix<float> leading(size, count);
  for (Index k = 0; k < size; ++k) {
    for (Index i = 0; i < count; ++i) leading(k, i) = float(vectors(order[size - count + i], k));
  }
  return leading;
}

}  // namespace lassotrack
