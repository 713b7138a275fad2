#include "coding/joint_solver.hpp"

#include <utility>

#include "base/parallel.hpp"

namespace lassotrack {
namespace {

// Below this share of the largest correlation, lam is lost in the rounding of the Hessian.
constexpr double kLeastJointLam = 1e-10;
// A step may bring in this many atoms, or half as many as the support has.
constexpr Index kJoiners = 8;
// Far more than any real problem takes. Over a matrix that is no Gram matrix, f may fall for ever.
constexpr Index kMostSteps = 500;
// Subproblems up to this width are kept for the next signal.
constexpr Index kWidestKept = 128;

// Column 0 of a factor is for b, and the working set follows.
Index factor_width(size_t working) { return round_up(Index(working) + 1, kPair<double>); }

}  // namespace

JointSolver::Subproblem::Subproblem(Index width)
    : hessian(width, width), linear(width), solver(in(hessian), {0.5, true}) {}

JointSolver::JointSolver(const std::vector<GramView<double>>& grams, double lam, double aim)
    : modalities_(grams.begin(), grams.end()), atoms_(grams.front().rows()), lam_(lam), aim_(aim) {
  squares_.setZero(round_up(atoms_, kPair<double>));
}

void JointSolver::solve(const std::vector<RowIn<double>>& correlations) {
  double largest = 0;
  for (const RowIn<double>& products : correlations) {
    largest = std::max(largest, products.cwiseAbs().maxCoeff());
  }
  const double lam = std::max({lam_, kLeastJointLam * largest, std::numeric_limits<double>::min()});
  for (size_t k = 0; k < modalities_.size(); ++k) {
    modalities_[k].correlations = correlations[k] * (1 / lam);
  }
  minimise(std::max(aim_, 64 * kEpsilon<double> * largest / lam));
  for (Modality& modality : modalities_) {
    for (double& value : modality.code.values) value *= lam;
  }
}

void JointSolver::minimise(double tolerance) {
  working_.clear(), eta_.clear();
  double objective = evaluate();
  double least_breach = std::numeric_limits<double>::infinity();
  // Steps too small for the objective to judge are taken on trust, while they lower the breach.
  for (Index unjudged = 0, steps = 0; unjudged < 8 && steps < kMostSteps + atoms_; ++steps) {
    const double breach = measure();
    if (!(breach > tolerance)) return;
    if (breach < 0.9 * least_breach) least_breach = breach, unjudged = 0;
    poll_interrupt();
    add_violators(tolerance);
    const size_t size = working_.size();
    from_atoms_ = working_, from_ = eta_;
    from_.resize(size, 0), to_.assign(size, 0);
    Subproblem& subproblem = model();
    if (!all_finite(subproblem.linear)) return;
    const auto& minimum =
        subproblem.solver.solve({subproblem.linear.data(), subproblem.linear.size()});
    for (Index i = 0; i < minimum.size(); ++i) to_[minimum.atoms[i] - 1] = minimum.values[i];

    double slope = 0, total = 0;
    for (size_t i = 0; i < size; ++i) {
      slope += (1 - lengths_[i] * lengths_[i]) / 2 * (to_[i] - from_[i]);
      total += from_[i];
    }
    const double before = objective,
                 rounding = 64 * kEpsilon<double> * (total - before + magnitude());
    for (double step = 1;; step = step > 1e-9 ? step / 4 : 0) {
      working_.clear(), eta_.clear();
      for (size_t i = 0; i < size; ++i) {
        const double eta = step == 0 ? from_[i] : (1 - step) * from_[i] + step * to_[i];
        if (eta > 0) working_.push_back(from_atoms_[i]), eta_.push_back(eta);
      }
      objective = evaluate();
      if (step == 0) return;
      if (objective <= before + 1e-4 * step * std::min(slope, 0.0) + rounding) break;
    }
    unjudged = objective < before - rounding ? 0 : unjudged + 1;
  }
}

// Makes a row of the factor from an atom's row of [b | G], from column `begin` on.
EIGEN_ALWAYS_INLINE void JointSolver::eliminate(Modality& modality, Index row, Index position,
                                                Index begin, double scale, auto&& pass) {
  const Index size = Index(working_.size()), width = factor_width(size);
  const double* gram = modality.gram.row(working_[position]).data();
  double* source = scratch_.data();
  source[0] = modality.correlations[working_[position]];
  for (Index i = std::max<Index>(begin - 1, 0); i < size; ++i) source[i + 1] = gram[working_[i]];
  const Elimination<double> step{modality.factor.data(), modality.factor.row(row).data(),
                                 modality.factor.cols(), position + 1, scale};
  step.run(begin, width, pass, [=](Index col) { return load(source + col); });
}

// Sets the factors and the codes for the current η, and returns f.
double JointSolver::evaluate() {
  const Index size = Index(eta_.size());
  const Index room = factor_width(size + std::max(kJoiners, size / 2));
  const auto ignore = [](Index, const Packet<double>&) {};
  scratch_.assign(room, 0);
  double objective = 0;
  for (Modality& modality : modalities_) {
    if (modality.factor.cols() < room) modality.factor.resize(room, room);
    modality.scales.resize(size);
    modality.code.atoms = working_;
    modality.code.values.resize(size);
  }
  // Row by row across the modalities, so that their square roots overlap.
  for (Index i = 0; i < size; ++i) {
    const double ridge = 1 / eta_[i];
    for (Modality& modality : modalities_) {
      double spanned = 0;
      for (Index m = 0; m < i; ++m)
        spanned += modality.factor(m, i + 1) * modality.factor(m, i + 1);
      const double distance = std::max(modality.gram.diagonal(working_[i]) - spanned, 0.0);
      modality.scales[i] = 1 / std::sqrt(distance + ridge);
      eliminate(modality, i, i, 0, modality.scales[i], ignore);
      const double solved = modality.code.values[i] = modality.factor(i, 0);
      objective -= solved * solved / 2;
    }
    objective += eta_[i] / 2;
  }
  for (Modality& modality : modalities_) {
    double* values = modality.code.values.data();
    for (Index i = size - 1; i >= 0; --i) {
      const double value = values[i] *= modality.scales[i];
      for (Index m = 0; m < i; ++m) values[m] -= modality.factor(m, i + 1) * value;
    }
  }
  return objective;
}

// Σ c²·Gⱼⱼ. Where terms of the code cancel, the objective's rounding error grows with this.
double JointSolver::magnitude() const {
  double sum = 0;
  for (const Modality& modality : modalities_) {
    const SparseCode<double>& code = modality.code;
    for (Index i = 0; i < code.size(); ++i) {
      sum += code.values[i] * code.values[i] * modality.gram.diagonal(code.atoms[i]);
    }
  }
  return sum;
}

// Sets u, and returns the largest breach of an optimality condition. Leaves `squares_` zero on the
// support, whose ‖uⱼ‖ are in `lengths_`.
double JointSolver::measure() {
  squares_.setZero();
  for (Modality& modality : modalities_) {
    modality.residual = modality.correlations;
    modality.code.add_product(modality.gram, -1, modality.residual);
    squares_.head(atoms_) += modality.residual.cwiseAbs2();
  }
  double breach = 0;
  lengths_.clear();
  for (const Index atom : working_) {
    lengths_.push_back(std::sqrt(std::exchange(squares_[atom], 0)));
    breach = std::max(breach, std::abs(lengths_.back() - 1));
  }
  return std::max(breach, std::sqrt(squares_.maxCoeff()) - 1);
}

void JointSolver::add_violators(double tolerance) {
  for (Index left = std::max(kJoiners, Index(eta_.size()) / 2); left > 0; --left) {
    RunningMaximum<double> largest;
    sweep(squares_.data(), 0, squares_.size(),
          [&](Index, const Packet<double>& squares) { largest.see(squares); });
    const auto [atom, square] = largest.result();
    if (!(std::sqrt(square) > 1 + tolerance)) return;
    working_.push_back(atom), lengths_.push_back(std::sqrt(square));
    squares_[atom] = 0;
  }
}

// Entry i + 1 is for member i of the working set, as in the factors.
JointSolver::Subproblem& JointSolver::model() {
  const Index support = Index(eta_.size()), size = Index(working_.size());
  const Index width = factor_width(size);
  if (!subproblems_.contains(width)) {
    subproblems_.erase(subproblems_.upper_bound(kWidestKept), subproblems_.end());
  }
  Subproblem& subproblem = subproblems_.try_emplace(width, width).first->second;
  Matrix<double>& hessian = subproblem.hessian;
  Row<double>& linear = subproblem.linear;
  hessian.setZero(), linear.setZero();

  // Far from the minimum, plain Newton steps are much too short. With this scaling, which is 1 at
  // the minimum, the step is exact for orthogonal atoms that are equally long in every modality.
  for (Index i = 0; i < size; ++i) {
    const double length = std::max(lengths_[i], 1.0);
    to_[i] = std::sqrt((length + 1) / 2) / length;
  }
  const auto ignore = [](Index, const Packet<double>&) {};
  const Index known = (support + 1) / kPair<double> * kPair<double>;
  for (Modality& modality : modalities_) {
    for (Index i = 0; i < support && size > support; ++i) {
      eliminate(modality, i, i, known, modality.scales[i], ignore);
    }
    const double* weights = linear.data();
    for (Index i = 0; i < size; ++i) linear[i + 1] = to_[i] * modality.residual[working_[i]];
    for (Index i = 0; i < size; ++i) {
      const Accumulate<double> add{hessian.row(i + 1).data(), 1};
      const auto weight = broadcast(weights[i + 1]);
      eliminate(modality, support, i, 0, 1, [&](Index col, const Packet<double>& row) {
        add(col, simd::pmul(simd::pmul(weight, load(weights + col)), row));
      });
    }
  }
  for (Index i = 0; i < size; ++i) linear[i + 1] = lengths_[i] * lengths_[i] / 2, to_[i] = 0;
  for (Index i = 0; i < support; ++i) linear += eta_[i] * hessian.row(i + 1);
  return subproblem;
}

}  // namespace lassotrack
