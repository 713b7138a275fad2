#include "bindings/signals.hpp"
#include "coding/coder.hpp"
#include "coding/joint_lasso.hpp"

namespace lassotrack {
namespace {

using namespace py::literals;

// Keeps its array alive.
template <class Scalar>
struct BoundCoder {
  explicit BoundCoder(const Array<Scalar>& D) : array(D), coder(matrix_in(D)) {}

  Array<Scalar> array;
  Coder<Scalar> coder;
};

// Values, columns, and where each row ends.
template <class Scalar>
using CompressedRows = std::tuple<Array<Scalar>, Array<std::int32_t>, Array<std::int64_t>>;
template <class Scalar>
using Codes = std::variant<Array<Scalar>, CompressedRows<Scalar>>;

template <class Scalar>
CompressedRows<Scalar> compress(const std::vector<SparseCode<Scalar>>& codes) {
  using Shape = std::vector<py::ssize_t>;
  const Array<std::int64_t> ends(Shape{py::ssize_t(codes.size())});
  std::int64_t total = 0;
  for (std::int64_t* end = ends.out(); const auto& code : codes) *end++ = total += code.size();
  const Array<Scalar> values(Shape{total});
  const Array<std::int32_t> columns(Shape{total});
  Scalar* value = values.out();
  std::int32_t* column = columns.out();
  for (const SparseCode<Scalar>& code : codes) {
    value = std::copy(code.values.begin(), code.values.end(), value);
    for (const Index atom : code.atoms) *column++ = std::int32_t(atom);
  }
  return {values, columns, ends};
}

template <class Scalar>
Codes<Scalar> collect(Index signals, Index atoms, bool sparse,
                      const std::function<void(const CodeSink<Scalar>&)>& solve) {
  if (sparse) {
    std::vector<SparseCode<Scalar>> codes(signals);
    released([&] { solve([&](Index i, const SparseCode<Scalar>& code) { codes[i] = code; }); });
    return compress(codes);
  }
  const Array<Scalar> codes({signals, atoms});
  const auto sink = dense_sink(matrix_out(codes));
  released([&] { solve(sink); });
  return codes;
}

template <class Scalar>
Codes<Scalar> py_lasso(const Array<Scalar>& X, const BoundCoder<Scalar>& D,
                       const OptionalMask& mask, bool sparse, double lam, bool positive, double l2,
                       int threads) {
  const Signals<Scalar> signals = signals_in(X, mask);
  return collect<Scalar>(signals.count(), D.coder.atoms().rows(), sparse, [&](const auto& sink) {
    D.coder.lasso(signals, {lam, positive}, l2, threads, sink);
  });
}

template <class Scalar>
Codes<Scalar> py_omp(const Array<Scalar>& X, const BoundCoder<Scalar>& D, const OptionalMask& mask,
                     bool sparse, Index n_nonzero, std::optional<double> tol, int threads) {
  const Signals<Scalar> signals = signals_in(X, mask);
  return collect<Scalar>(signals.count(), D.coder.atoms().rows(), sparse, [&](const auto& sink) {
    D.coder.omp(signals, {n_nonzero, tol}, threads, sink);
  });
}

template <class Scalar>
std::vector<Array<Scalar>> py_joint_lasso(const std::vector<Array<Scalar>>& Xs,
                                          const std::vector<Array<Scalar>>& Ds, double lam,
                                          int threads) {
  require(Xs.size() == Ds.size(), "Xs has ", Xs.size(), " modalities, and Ds ", Ds.size());
  std::vector<Array<Scalar>> codes;
  std::vector<JointModality<Scalar>> modalities;
  for (size_t k = 0; k < Xs.size(); ++k) {
    const auto signals = matrix_in(Xs[k]), atoms = matrix_in(Ds[k]);
    codes.push_back(Array<Scalar>({signals.rows(), atoms.rows()}));
    modalities.push_back({signals, atoms, dense_sink(matrix_out(codes.back()))});
  }
  released([&] { joint_lasso(modalities, lam, threads); });
  return codes;
}

template <class Scalar>
void bind_coders(py::module_& module, const char* name) {
  py::class_<BoundCoder<Scalar>>(module, name, py::module_local())
      .def(py::init<const Array<Scalar>&>(), "D"_a);
  py::implicitly_convertible<Array<Scalar>, BoundCoder<Scalar>>();
  module.def("lasso", py_lasso<Scalar>, "X"_a, "D"_a.none(false), "mask"_a, "sparse"_a, "lam"_a,
             "positive"_a, "l2"_a, "threads"_a);
  module.def("omp", py_omp<Scalar>, "X"_a, "D"_a.none(false), "mask"_a, "sparse"_a, "n_nonzero"_a,
             "tol"_a, "threads"_a);
  module.def("joint_lasso", py_joint_lasso<Scalar>, "Xs"_a, "Ds"_a, "lam"_a, "threads"_a);
}

}  // namespace

void bind_coding(py::module_& module) {
  module.attr("MAX_ATOMS") = kMaxAtoms;
  module.attr("MAX_GRAM_ATOMS") = kMaxGramAtoms;
  bind_coders<float>(module, "Coder32");
  bind_coders<double>(module, "Coder64");
}

}  // namespace lassotrack
