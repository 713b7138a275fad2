// Codes of one signal in several modalities, from Gram matrices that may change between signals.
#pragma once

#include "coding/joint_solver.hpp"

namespace lassotrack {

struct MultimodalPenalty {
  // For each modality alone.
  double lam;
  // Whether the modalities share one support (joint_lasso.hpp). The penalty on a group is then
  // lam·√K, which gives K copies of one modality that modality's own code.
  bool joint;

  double on_group(size_t modalities) const { return lam * std::sqrt(double(modalities)); }
};

template <class Scalar>
class MultimodalSolver {
 public:
  MultimodalSolver(const std::vector<MatrixIn<Scalar>>& grams, MultimodalPenalty penalty);

  // Whether the codes of the modalities have the same atoms, in the same order.
  bool joint() const { return joint_.has_value(); }

  // Takes each modality's correlations. The codes stay valid until the next call.
  const std::vector<SparseCode<Scalar>>& solve(const std::vector<RowIn<Scalar>>& correlations);

  // Says that these rows and columns of a modality's Gram matrix have changed.
  void refresh(size_t modality, const std::vector<Index>& atoms);

 private:
  std::vector<MatrixIn<Scalar>> grams_;
  std::deque<LassoSolver<Scalar>> separate_;
  std::vector<Matrix<double>> exact_grams_;
  std::vector<Row<double>> exact_correlations_;
  std::optional<JointSolver> joint_;
  std::vector<SparseCode<Scalar>> codes_;
};

// Codes a batch, and calls sink(signal, codes) from several threads at a time.
template <class Scalar>
void code_modalities(
    const std::vector<MatrixIn<Scalar>>& signals, const std::vector<MatrixIn<Scalar>>& atoms,
    const std::vector<MatrixIn<Scalar>>& grams, MultimodalPenalty penalty, int threads,
    const std::function<void(Index, const std::vector<SparseCode<Scalar>>&)>& sink);

}  // namespace lassotrack
