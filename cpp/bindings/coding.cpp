#include "bindings/arrays.hpp"
#include "coding/lasso.hpp"
#include "coding/omp.hpp"

namespace lassotrack {
namespace {

template <class Scalar, class Code>
Array<Scalar> dense_codes(const Array<Scalar>& X, const Array<Scalar>& D, Code code) {
  const auto signals = matrix_in(X), atoms = matrix_in(D);
  require_codable(signals, atoms);
  const Array<Scalar> codes({signals.rows(), atoms.rows()});
  const auto to = matrix_out(codes);
  released([&] { code(signals, atoms, dense_sink(to)); });
  return codes;
}

template <class Scalar>
Array<Scalar> py_lasso(const Array<Scalar>& X, const Array<Scalar>& D, double lam, bool positive,
                       double l2, int threads) {
  require_weight(lam), require_weight(l2);
  return dense_codes(X, D, [=](auto signals, auto atoms, auto codes) {
    lasso<Scalar>(signals, atoms, {lam, positive}, l2, threads, codes);
  });
}

template <class Scalar>
Array<Scalar> py_omp(const Array<Scalar>& X, const Array<Scalar>& D, Index nonzeros, int threads) {
  return dense_codes(X, D, [=](auto signals, auto atoms, auto codes) {
    omp<Scalar>(signals, atoms, nonzeros, threads, codes);
  });
}

}  // namespace

void bind_coding(py::module_& module) {
  module.def("lasso", py_lasso<float>).def("lasso", py_lasso<double>);
  module.def("omp", py_omp<float>).def("omp", py_omp<double>);
}

}  // namespace lassotrack
