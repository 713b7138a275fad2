#include "coding/multimodal.hpp"

#include "base/parallel.hpp"

namespace lassotrack {

template <class Scalar>
MultimodalSolver<Scalar>::MultimodalSolver(const std::vector<MatrixIn<Scalar>>& grams,
                                           MultimodalPenalty penalty)
    : grams_(grams), exact_correlations_(grams.size()), codes_(grams.size()) {
  require(!grams.empty(), "expected at least one modality");
  if (!penalty.joint || grams.size() == 1) {
    for (const MatrixIn<Scalar>& gram : grams)
      separate_.emplace_back(gram, LassoPenalty{penalty.lam});
    return;
  }
  require_penalty("lam", penalty.lam);
  std::vector<GramView<double>> views;
  exact_grams_.reserve(grams.size());
  for (const MatrixIn<Scalar>& gram : grams) {
    require_shape("each Gram matrix", gram, grams[0].rows(), grams[0].rows());
    require(all_finite(gram), "the Gram matrices must be finite");
    views.emplace_back(in(exact_grams_.emplace_back(gram.template cast<double>())));
  }
  joint_.emplace(views, penalty.on_group(grams.size()), kAim<Scalar>);
}

template <class Scalar>
const std::vector<SparseCode<Scalar>>& MultimodalSolver<Scalar>::solve(
    const std::vector<RowIn<Scalar>>& correlations) {
  std::vector<RowIn<double>> exact;
  for (size_t k = 0; k < codes_.size(); ++k) {
    require(all_finite(correlations[k]), "the signals and atoms must be finite");
    if (joint_) {
      exact_correlations_[k] = correlations[k].template cast<double>();
      exact.emplace_back(exact_correlations_[k].data(), exact_correlations_[k].size());
    } else {
      codes_[k] = separate_[k].solve(correlations[k]);
    }
  }
  if (!joint_) return codes_;
  joint_->solve(exact);
  for (size_t k = 0; k < codes_.size(); ++k) {
    codes_[k].atoms = joint_->code(k).atoms;
    codes_[k].values.assign(joint_->code(k).values.begin(), joint_->code(k).values.end());
  }
  return codes_;
}

template <class Scalar>
void MultimodalSolver<Scalar>::refresh(size_t modality, const std::vector<Index>& atoms) {
  if (!joint_) return;
  Matrix<double>& exact = exact_grams_[modality];
  for (const Index atom : atoms) {
    exact.row(atom) = grams_[modality].row(atom).template cast<double>();
    for (Index other = 0; other < exact.rows(); ++other) exact(other, atom) = exact(atom, other);
  }
}

template <class Scalar>
void code_modalities(
    const std::vector<MatrixIn<Scalar>>& signals, const std::vector<MatrixIn<Scalar>>& atoms,
    const std::vector<MatrixIn<Scalar>>& grams, MultimodalPenalty penalty, int threads,
    const std::function<void(Index, const std::vector<SparseCode<Scalar>>&)>& sink) {
  require(!signals.empty(), "expected at least one modality");
  const Index count = signals[0].rows();
  std::vector<PackedAtoms<Scalar>> packed;
  for (size_t k = 0; k < signals.size(); ++k) {
    require_shape("the signals", signals[k], count, atoms[k].cols());
    require_shape("the Gram matrix", grams[k], atoms[k].rows(), atoms[k].rows());
    packed.emplace_back(atoms[k]);
  }
  const Index share = round_up(std::max<Index>(count / std::max(threads, 1), 1), kSignalBlock);
  parallel_for(count, share, threads, [&](Index first, Index last) {
    MultimodalSolver<Scalar> solver(grams, penalty);
    std::vector<Matrix<Scalar>> products(signals.size());
    std::vector<RowIn<Scalar>> correlations;
    for (Index begin = first; begin < last; begin += kSignalBlock) {
      const Index end = std::min(begin + kSignalBlock, last);
      for (size_t k = 0; k < signals.size(); ++k)
        products[k] = packed[k].correlate(rows_between(signals[k], begin, end));
      for (Index signal = begin; signal < end; ++signal) {
        correlations.clear();
        for (size_t k = 0; k < signals.size(); ++k)
          correlations.emplace_back(products[k].row(signal - begin).data(), atoms[k].rows());
        sink(signal, solver.solve(correlations));
      }
      poll_interrupt();
    }
  });
}

template class MultimodalSolver<float>;
template class MultimodalSolver<double>;
template void code_modalities(
    const std::vector<MatrixIn<float>>&, const std::vector<MatrixIn<float>>&,
    const std::vector<MatrixIn<float>>&, MultimodalPenalty, int,
    const std::function<void(Index, const std::vector<SparseCode<float>>&)>&);
template void code_modalities(
    const std::vector<MatrixIn<double>>&, const std::vector<MatrixIn<double>>&,
    const std::vector<MatrixIn<double>>&, MultimodalPenalty, int,
    const std::function<void(Index, const std::vector<SparseCode<double>>&)>&);

}  // namespace lassotrack
