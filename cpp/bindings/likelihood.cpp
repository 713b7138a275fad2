#include "bindings/arrays.hpp"
#include "likelihood/fisher_distance.hpp"
#include "likelihood/joint_decision.hpp"

namespace lassotrack {
namespace {

using namespace py::literals;

// Atoms, Gram matrix, classifier, candidates and reference.
using Arrays = std::tuple<Array<float>, Array<float>, Array<float>, Array<float>, Array<float>>;

Array<float> py_joint_decision(const std::vector<Arrays>& arrays, double lam, bool joint,
                               double alpha, int threads) {
  require(!arrays.empty(), "expected at least one modality");
  std::vector<Evidence> modalities;
  for (const auto& [atoms, gram, classifier, candidates, reference] : arrays) {
    modalities.push_back({matrix_in(candidates), matrix_in(atoms), matrix_in(gram),
                          matrix_in(classifier), row_in(reference)});
  }
  const Index rows = Index(modalities.size()), columns = modalities.front().candidates.rows();
  const Array<float> result({4, rows, columns});
  const auto part = [&](Index i) {
    return MatrixOut<float>(result.out() + i * rows * columns, rows, columns);
  };
  const Decision decision{part(0), part(1), part(2), part(3)};
  released([&] { joint_decision(modalities, {lam, joint}, alpha, threads, decision); });
  return result;
}

Array<float> py_fisher_distance(const Array<float>& Y, const Array<float>& D, const Array<float>& m,
                                double l1, double fisher, double eta, double rho, int threads) {
  const auto candidates = matrix_in(Y), atoms = matrix_in(D);
  const Array<float> distances(std::vector<py::ssize_t>{candidates.rows()});
  const auto mean = row_in(m);
  float* to = distances.out();
  released([&] { fisher_distance(candidates, atoms, mean, {l1, fisher, eta}, rho, threads, to); });
  return distances;
}

}  // namespace

void bind_likelihood(py::module_& module) {
  module.def("joint_decision", py_joint_decision, "modalities"_a, "lam"_a, "joint"_a, "alpha"_a,
             "threads"_a);
  module.def("fisher_distance", py_fisher_distance, "candidates"_a, "atoms"_a, "mean"_a, "l1"_a,
             "fisher"_a, "eta"_a, "rho"_a, "threads"_a);
}

}  // namespace lassotrack
