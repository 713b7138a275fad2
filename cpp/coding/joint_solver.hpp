// Newton's method for the problem in joint_lasso.hpp, one signal at a time.
//
// Correlations and codes are divided by lam. With uᵏ = bᵏ − cᵏGᵏ and Aᵏ = Gᵏ + diag(1/η) on the
// support, the code is cᵏ = bᵏ(Aᵏ)⁻¹, and
//
//   f(η) = ½Σⱼηⱼ − ½Σₖ cᵏ·bᵏ,   ∂f/∂ηⱼ = ½(1 − ‖uⱼ‖²),   ∂²f/∂ηᵢ∂ηⱼ = Σₖ uᵏᵢuᵏⱼ(G − G·A⁻¹·G)ᵏᵢⱼ.
#pragma once

#include <deque>
#include <map>

#include "coding/lasso.hpp"

namespace lassotrack {

class JointSolver {
 public:
  // About how many rows of each Gram matrix a signal reads.
  static constexpr Index kUsualRows = 48;

  // `aim` is the breach of the optimality conditions to stop at, as a share of lam.
  JointSolver(const std::vector<GramView<double>>& grams, double lam, double aim);

  // Takes each modality's correlations with its atoms.
  void solve(const std::vector<RowIn<double>>& correlations);

  const SparseCode<double>& code(size_t modality) const { return modalities_[modality].code; }

 private:
  struct Modality {
    explicit Modality(GramView<double> view) : gram(view) {}

    GramView<double> gram;
    Row<double> correlations, residual;  // b and u, for every atom
    // With A = C·Cᵀ, row i is that of C⁻¹·[b | G], over the working set. Left of the diagonal, C
    // is those rows' transpose; `scales` is one over its diagonal.
    Matrix<double> factor;
    std::vector<double> scales;
    SparseCode<double> code;
  };

  // The quadratic model's minimum over η ≥ 0.
  struct Subproblem {
    explicit Subproblem(Index width);

    Matrix<double> hessian;
    Row<double> linear;
    LassoSolver<double> solver;
  };

  void minimise(double tolerance);
  double evaluate();
  double magnitude() const;
  double measure();
  void add_violators(double tolerance);
  void eliminate(Modality& modality, Index row, Index position, Index begin, double scale,
                 auto&& pass);
  Subproblem& model();

  std::vector<Modality> modalities_;
  Index atoms_;
  double lam_, aim_;
  std::vector<Index> working_;  // the support, and then any violators
  std::vector<double> eta_;     // of the support
  Row<double> squares_;         // ‖uⱼ‖², for every atom
  std::vector<Index> from_atoms_;
  std::vector<double> from_, to_, lengths_, scratch_;  // over the working set
  std::map<Index, Subproblem> subproblems_;            // by width
};

}  // namespace lassotrack
