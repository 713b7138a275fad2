#include "coding/joint_lasso.hpp"

#include <deque>

#include "base/parallel.hpp"
#include "coding/coder.hpp"
#include "coding/joint_solver.hpp"

namespace lassotrack {

template <class Scalar>
void joint_lasso(const std::vector<JointModality<Scalar>>& modalities, double lam, int threads) {
  require_penalty("lam", lam);
  require(!modalities.empty(), "expected at least one modality");
  const Index count = modalities[0].signals.rows(), atoms = modalities[0].atoms.rows();
  for (const JointModality<Scalar>& modality : modalities) {
    require_shape("each D", modality.atoms, atoms, modality.atoms.cols());
    require_shape("each X", modality.signals, count, modality.atoms.cols());
  }
  if (lam == 0 || modalities.size() == 1) {  // nothing is shared
    for (const JointModality<Scalar>& modality : modalities) {
      Coder<Scalar>(modality.atoms).lasso(modality.signals, {lam}, 0, threads, modality.sink);
    }
    return;
  }

  std::deque<Matrix<double>> copies;
  std::deque<Coder<double>> coders;
  std::vector<Dictionary<double>> dictionaries;
  for (const JointModality<Scalar>& modality : modalities) {
    coders.emplace_back(in(copies.emplace_back(modality.atoms.template cast<double>())));
    dictionaries.push_back(coders.back().prepare(count, JointSolver::kUsualRows, 0, threads));
  }
  parallel_for(count, dictionaries[0].block(), threads, [&](Index begin, Index end) {
    std::vector<Matrix<double>> products;
    for (size_t k = 0; k < modalities.size(); ++k) {
      const Matrix<double> block =
          rows_between(modalities[k].signals, begin, end).template cast<double>();
      products.push_back(dictionaries[k].correlate(in(block)));
    }
    std::deque<GramRows<double>> rows(dictionaries.begin(), dictionaries.end());
    JointSolver solver({rows.begin(), rows.end()}, lam, kAim<Scalar>);
    SparseCode<Scalar> code;
    for (Index signal = begin; signal < end; ++signal) {
      std::vector<RowIn<double>> correlations;
      for (size_t k = 0; k < modalities.size(); ++k) {
        rows[k].start(nullptr);
        correlations.emplace_back(products[k].row(signal - begin).data(), atoms);
      }
      solver.solve(correlations);
      for (size_t k = 0; k < modalities.size(); ++k) {
        const SparseCode<double>& exact = solver.code(k);
        code.clear();
        for (Index i = 0; i < exact.size(); ++i) {
          const Scalar value = coefficient<Scalar>(exact.values[i]);
          if (value != 0) code.add(exact.atoms[i], value);
        }
        modalities[k].sink(signal, code);
      }
    }
  });
}

template void joint_lasso(const std::vector<JointModality<float>>&, double, int);
template void joint_lasso(const std::vector<JointModality<double>>&, double, int);

}  // namespace lassotrack
