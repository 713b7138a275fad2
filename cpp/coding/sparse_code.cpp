#include "coding/sparse_code.hpp"

namespace lassotrack {

template <class Scalar>
CodeSink<Scalar> dense_sink(MatrixOut<Scalar> codes) {
  return [codes](Index signal, const SparseCode<Scalar>& code) mutable {
    codes.row(signal).setZero();
    code.scatter(codes.row(signal).data());
  };
}

template CodeSink<float> dense_sink(MatrixOut<float>);
template CodeSink<double> dense_sink(MatrixOut<double>);

}  // namespace lassotrack
