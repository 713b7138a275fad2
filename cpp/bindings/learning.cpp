#include "base/parallel.hpp"
#include "bindings/arrays.hpp"
#include "learning/fisher.hpp"
#include "learning/ksvd.hpp"
#include "learning/mjdl.hpp"

namespace lassotrack {
namespace {

using Indices = Array<std::int64_t>;

// Atoms, Gram matrix, classifier and samples.
template <class Scalar>
using Task = std::tuple<Array<Scalar>, Array<Scalar>, Array<Scalar>, Array<Scalar>>;

Labels indices_in(const Indices& array, Index limit) {
  const Labels indices = row_in(array);
  require(((indices.array() >= 0) && (indices.array() < limit)).all(), "an index is out of range");
  return indices;
}

template <class Scalar>
struct CheckedTask {
  CheckedTask(const Task<Scalar>& task, const Indices& sample_labels)
      : model{matrix_out(std::get<0>(task)), matrix_out(std::get<1>(task)),
              matrix_out(std::get<2>(task))},
        samples(matrix_in(std::get<3>(task))),
        labels(indices_in(sample_labels, model.classifier.rows())) {
    require_codable(samples, model.atoms);
    const Index atoms = model.atoms.rows();
    require(model.gram.rows() == atoms && model.gram.cols() == atoms &&
                model.classifier.cols() == atoms && labels.size() == samples.rows(),
            "the atoms, Gram matrix, classifier, samples and labels disagree in shape");
  }

  Modality<Scalar> model;
  MatrixIn<Scalar> samples;
  Labels labels;
};

template <class Scalar>
void py_ksvd(const Array<Scalar>& X, const Array<Scalar>& D, Index nonzeros, Index sweeps,
             int threads) {
  const auto signals = matrix_in(X);
  const auto atoms = matrix_out(D);
  require_codable(signals, atoms);
  require(sweeps >= 0, "sweeps must not be negative");
  released([&] { ksvd(signals, atoms, nonzeros, sweeps, threads); });
}

template <class Scalar>
void py_mjdl_initialise(const Task<Scalar>& arrays, const Indices& labels, double lam, double ridge,
                        int threads) {
  require_weight(lam), require_weight(ridge);
  const CheckedTask<Scalar> task(arrays, labels);
  released([&] { mjdl_initialise(task.model, task.samples, task.labels, lam, ridge, threads); });
}

template <class Scalar>
void py_mjdl_descend(const std::vector<Task<Scalar>>& arrays, const Indices& atom_labels,
                     const Indices& labels, const Indices& order, const Array<double>& rates,
                     double lam, double mu, double decay, double damping, int threads) {
  for (const double weight : {lam, mu, decay, damping}) require_weight(weight);
  const Labels classes = row_in(atom_labels), steps = indices_in(order, labels.size());
  const auto step_rates = row_in(rates);
  require(step_rates.size() == steps.size() && all_finite(step_rates),
          "expected a finite rate for each step");
  std::vector<CheckedTask<Scalar>> tasks;
  for (const Task<Scalar>& task : arrays) {
    tasks.emplace_back(task, labels);
    require(classes.size() == tasks.back().model.atoms.rows(), "expected a label for each atom");
  }
  released([&] {
    parallel_for(Index(tasks.size()), 1, threads, [&](Index k, Index) {
      mjdl_descend(tasks[k].model, classes, tasks[k].samples, tasks[k].labels, steps, step_rates,
                   {lam, mu, decay, damping});
    });
  });
}

void py_fisher_learn(const Array<float>& A, const Array<float>& D, const Array<float>& X, double l1,
                     double fisher, double eta, Index iterations) {
  for (const double weight : {l1, fisher, eta}) require_weight(weight);
  const auto samples = matrix_in(A);
  const auto atoms = matrix_out(D), codes = matrix_out(X);
  require_codable(samples, atoms);
  require(samples.rows() > 0 && codes.rows() == samples.rows() && codes.cols() == atoms.rows(),
          "expected a code for each of one or more samples");
  released([&] { fisher_learn(samples, atoms, codes, {l1, fisher, eta}, iterations); });
}

template <class Scalar>
void bind_precision(py::module_& module) {
  module.def("ksvd", py_ksvd<Scalar>);
  module.def("mjdl_initialise", py_mjdl_initialise<Scalar>);
  module.def("mjdl_descend", py_mjdl_descend<Scalar>);
}

}  // namespace

void bind_learning(py::module_& module) {
  bind_precision<float>(module);
  bind_precision<double>(module);
  module.def("fisher_learn", py_fisher_learn);
}

}  // namespace lassotrack
