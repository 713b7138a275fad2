#include "bindings/signals.hpp"
#include "learning/fisher.hpp"
#include "learning/ksvd.hpp"
#include "learning/mjdl.hpp"
#include "learning/online.hpp"

namespace lassotrack {
namespace {

using namespace py::literals;

using Indices = Array<std::int64_t>;

// Atoms, Gram matrix, classifier and samples.
template <class Scalar>
using Task = std::tuple<Array<Scalar>, Array<Scalar>, Array<Scalar>, Array<Scalar>>;

template <class Scalar>
std::vector<Modality<Scalar>> modalities_of(const std::vector<Task<Scalar>>& tasks) {
  std::vector<Modality<Scalar>> modalities;
  for (const auto& [atoms, gram, classifier, samples] : tasks) {
    modalities.push_back(
        {matrix_out(atoms), matrix_out(gram), matrix_out(classifier), matrix_in(samples)});
  }
  return modalities;
}

template <class Scalar>
void py_ksvd(const Array<Scalar>& X, const Array<Scalar>& D, const OptionalMask& mask,
             Index n_nonzero, Index sweeps, int threads) {
  const Signals<Scalar> signals = signals_in(X, mask);
  const auto atoms = matrix_out(D);
  released([&] { ksvd(signals, atoms, n_nonzero, sweeps, threads); });
}

template <class Scalar>
void py_learn_online(const Array<Scalar>& X, const Indices& order, const Array<Scalar>& D,
                     const Array<Scalar>& code_sums, const Array<Scalar>& signal_sums,
                     const Array<double>& idle, double seen, double lam, Index batch_size,
                     int threads) {
  const OnlineState<Scalar> state{matrix_out(D),
                                  matrix_out(code_sums),
                                  matrix_out(signal_sums),
                                  {idle.out(), row_in(idle).size()}};
  const auto signals = matrix_in(X);
  const auto indices = row_in(order);
  released([&] { learn_online(state, signals, indices, seen, lam, batch_size, threads); });
}

template <class Scalar>
void py_mjdl_regress(const std::vector<Task<Scalar>>& tasks, const Indices& labels, double lam,
                     bool joint, double ridge, int threads) {
  const auto modalities = modalities_of(tasks);
  const Labels classes = row_in(labels);
  released([&] { mjdl_regress(modalities, classes, {lam, joint}, ridge, threads); });
}

template <class Scalar>
void py_mjdl_descend(const std::vector<Task<Scalar>>& tasks, const Indices& atom_labels,
                     const Indices& labels, const Indices& order, const Array<double>& rates,
                     double lam, bool joint, double mu, double decay, double damping, int threads) {
  const Labels atom_classes = row_in(atom_labels), classes = row_in(labels), steps = row_in(order);
  const auto step_rates = row_in(rates);
  const auto modalities = modalities_of(tasks);
  released([&] {
    mjdl_descend(modalities, atom_classes, classes, steps, step_rates,
                 {{lam, joint}, mu, decay, damping}, threads);
  });
}

void py_fisher_learn(const Array<float>& A, const Array<float>& D, const Array<float>& X, double l1,
                     double fisher, double eta, Index iterations) {
  const auto samples = matrix_in(A);
  const auto atoms = matrix_out(D), codes = matrix_out(X);
  released([&] { fisher_learn(samples, atoms, codes, {l1, fisher, eta}, iterations); });
}

template <class Scalar>
void bind_precision(py::module_& module) {
  module.def("ksvd", py_ksvd<Scalar>, "X"_a, "D"_a, "mask"_a, "n_nonzero"_a, "sweeps"_a,
             "threads"_a);
  module.def("learn_online", py_learn_online<Scalar>, "X"_a, "order"_a, "D"_a, "code_sums"_a,
             "signal_sums"_a, "idle"_a, "seen"_a, "lam"_a, "batch_size"_a, "threads"_a);
  module.def("mjdl_regress", py_mjdl_regress<Scalar>, "tasks"_a, "labels"_a, "lam"_a, "joint"_a,
             "ridge"_a, "threads"_a);
  module.def("mjdl_descend", py_mjdl_descend<Scalar>, "tasks"_a, "atom_labels"_a, "labels"_a,
             "order"_a, "rates"_a, "lam"_a, "joint"_a, "mu"_a, "decay"_a, "damping"_a, "threads"_a);
}

}  // namespace

void bind_learning(py::module_& module) {
  bind_precision<float>(module);
  bind_precision<double>(module);
  module.def("fisher_learn", py_fisher_learn, "samples"_a, "atoms"_a, "codes"_a, "l1"_a, "fisher"_a,
             "eta"_a, "iterations"_a);
}

}  // namespace lassotrack
