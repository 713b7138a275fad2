#include "learning/mjdl.hpp"

#include "base/linear_algebra.hpp"
#include "base/parallel.hpp"
#include "learning/atoms.hpp"

namespace lassotrack {
namespace {

constexpr double kRunaway = 1e12;

// One modality's share of a step.
template <class Scalar>
class Descent {
 public:
  Descent(Modality<Scalar> model, Labels atom_labels, const MjdlLoss& loss)
      : model_(model), atom_labels_(atom_labels), loss_(loss) {}

  RowIn<Scalar> correlate(Index sample) {
    correlations_.noalias() = model_.samples.row(sample) * model_.atoms.transpose();
    return {correlations_.data(), correlations_.size()};
  }

  // Writes Eq. 12, and the lower half of the matrix in Eq. 11, over the code's support.
  void differentiate(const SparseCode<Scalar>& code, Index label,
                     Eigen::Ref<Eigen::VectorXd> gradient, Eigen::Ref<Eigen::MatrixXd> system) {
    error_ = -Row<Scalar>::Unit(model_.classifier.rows(), label);  // W·c − y
    code.add_product(model_.classifier.transpose(), 1, error_);
    for (Index i = 0; i < code.size(); ++i) {
      const Index atom = code.atoms[i];
      const double ideal = atom_labels_[atom] == label;
      gradient[i] = (1 - loss_.mu) * error_.dot(model_.classifier.col(atom)) +
                    loss_.mu * (code.values[i] - ideal);
      for (Index j = 0; j <= i; ++j) system(i, j) = model_.gram(atom, code.atoms[j]);
      system(i, i) += loss_.damping;
    }
  }

  // `delta` is Eq. 11's, or null to leave the atoms. A step that would leave the model non-finite,
  // as undamped ones can, is not taken.
  void step(Index sample, const SparseCode<Scalar>& code, const double* delta, Scalar rate) {
    if (!(error_.squaredNorm() < kRunaway)) return;
    if (delta && code.size() > 0) {
      delta_.atoms = code.atoms, delta_.values.assign(delta, delta + code.size());
      code.add_product(model_.gram, -1, correlations_);  // now those of the residual
      move_atoms({model_.samples.row(sample).data(), model_.samples.cols()}, code, rate);
    }
    model_.classifier *= Scalar(std::max(0.0, 1 - rate * loss_.decay));  // Eq. 9
    for (Index i = 0; i < code.size(); ++i) {
      model_.classifier.col(code.atoms[i]) -=
          Scalar(rate * (1 - loss_.mu) * code.values[i]) * error_.transpose();
    }
  }

 private:
  // Eq. 10 moves active atom i by rate · (cᵢ·pull − δᵢ·residual). That has rank two, so the Gram
  // matrix follows in O(atoms × active).
  void move_atoms(RowIn<Scalar> sample, const SparseCode<Scalar>& code, Scalar rate) {
    const Index size = code.size();
    residual_ = sample;
    code.add_product(model_.atoms, -1, residual_);
    pull_.setZero(sample.size());
    delta_.add_product(model_.atoms, 1, pull_);
    pull_correlations_.setZero(model_.atoms.rows());
    delta_.add_product(model_.gram, 1, pull_correlations_);

    moved_.resize(size, sample.size());
    lengths_.resize(size);
    for (Index i = 0; i < size; ++i) {
      moved_.row(i) = model_.atoms.row(code.atoms[i]) + rate * code.values[i] * pull_ -
                      rate * delta_.values[i] * residual_;
      lengths_[i] = moved_.row(i).norm();
      if (!(lengths_[i] > Scalar(1e-3) && std::isfinite(lengths_[i]))) return;
    }
    for (Index i = 0; i < size; ++i) {
      const Index atom = code.atoms[i];
      const Scalar scale = 1 / lengths_[i];
      model_.atoms.row(atom) = scale * moved_.row(i);
      model_.gram.row(atom) =
          scale * (model_.gram.row(atom) + rate * code.values[i] * pull_correlations_ -
                   rate * delta_.values[i] * correlations_);
    }
    for (Index i = 0; i < size; ++i) {
      const auto atom = model_.atoms.row(code.atoms[i]);
      const Scalar with_pull = rate * atom.dot(pull_), with_residual = rate * atom.dot(residual_);
      for (Index j = 0; j < size; ++j) {
        Scalar& entry = model_.gram(code.atoms[i], code.atoms[j]);
        entry += code.values[j] * with_pull - delta_.values[j] * with_residual;
        entry /= lengths_[j];
      }
    }
    for (const Index atom : code.atoms) mirror(atom);
    // Rounding must not build up over a long video, so one row a step is computed afresh. A very
    // long step would magnify the error already there, and has all its rows recomputed.
    const auto l1_norm = [size](const SparseCode<Scalar>& sparse) {
      return RowIn<Scalar>(sparse.values.data(), size).cwiseAbs().sum();
    };
    if (rate * l1_norm(code) * l1_norm(delta_) < 2) return recompute(code.atoms[steps_++ % size]);
    for (const Index atom : code.atoms) recompute(atom);
  }

  void recompute(Index atom) {
    model_.gram.row(atom).noalias() = model_.atoms.row(atom) * model_.atoms.transpose();
    mirror(atom);
  }

  void mirror(Index atom) {
    for (Index other = 0; other < model_.gram.rows(); ++other) {
      model_.gram(other, atom) = model_.gram(atom, other);
    }
  }

  Modality<Scalar> model_;
  Labels atom_labels_;
  MjdlLoss loss_;
  SparseCode<Scalar> delta_;
  Row<Scalar> correlations_, error_, residual_, pull_, pull_correlations_, lengths_;
  Matrix<Scalar> moved_;
  Index steps_ = 0;
};

// Adds the Hessian of the penalty on joint codes, which lie one after another.
template <class Scalar>
void add_coupling(const std::vector<SparseCode<Scalar>>& codes, double lam,
                  Eigen::MatrixXd& system) {
  const Index count = Index(codes.size()), size = codes.front().size();
  Eigen::VectorXd group(count);
  for (Index i = 0; i < size; ++i) {
    for (Index k = 0; k < count; ++k) group[k] = codes[k].values[i];
    const double length = std::max(group.norm(), 1e-12);
    group /= length;
    for (Index k = 0; k < count; ++k) {
      for (Index l = 0; l <= k; ++l)
        system(k * size + i, l * size + i) += lam / length * ((k == l) - group[k] * group[l]);
    }
  }
}

// For one modality, or for several whose codes are joint.
template <class Scalar>
void descend_together(const std::vector<Modality<Scalar>>& modalities, Labels atom_labels,
                      Labels labels, Labels order, RowIn<double> rates, const MjdlLoss& loss) {
  std::vector<Descent<Scalar>> descents;
  std::vector<MatrixIn<Scalar>> grams;
  for (const Modality<Scalar>& modality : modalities)
    descents.emplace_back(modality, atom_labels, loss), grams.push_back(in(modality.gram));
  MultimodalSolver<Scalar> solver(grams, loss.penalty);
  const Index count = Index(descents.size());
  std::vector<RowIn<Scalar>> correlations;
  Eigen::MatrixXd system;
  Eigen::VectorXd delta;
  for (Index i = 0; i < order.size(); ++i) {
    correlations.clear();
    for (Descent<Scalar>& descent : descents) correlations.push_back(descent.correlate(order[i]));
    const auto& codes = solver.solve(correlations);
    const Index size = codes.front().size();
    system.setZero(count * size, count * size), delta.resize(count * size);
    for (Index k = 0; k < count; ++k) {
      descents[k].differentiate(codes[k], labels[order[i]], delta.segment(k * size, size),
                                system.block(k * size, k * size, size, size));
    }
    if (solver.joint()) add_coupling(codes, loss.penalty.on_group(count), system);
    const bool sound = cholesky_solve(system, delta) && delta.squaredNorm() < kRunaway;  // Eq. 11
    for (Index k = 0; k < count; ++k) {
      descents[k].step(order[i], codes[k], sound ? delta.data() + k * size : nullptr,
                       Scalar(rates[i]));
      solver.refresh(k, codes[k].atoms);
    }
    poll_interrupt();
  }
}

template <class Scalar>
void require_tasks(const std::vector<Modality<Scalar>>& modalities, Labels labels) {
  require(!modalities.empty(), "expected at least one modality");
  const Index count = modalities.front().atoms.rows();
  for (const auto& [atoms, gram, classifier, samples] : modalities) {
    require_shape("the atoms", atoms, count, atoms.cols());
    require_shape("the Gram matrix", gram, count, count);
    require_shape("the classifier", classifier, classifier.rows(), count);
    require_shape("the samples", samples, labels.size(), atoms.cols());
    require_indices("labels", labels, classifier.rows());
  }
}

}  // namespace

template <class Scalar>
void mjdl_regress(std::vector<Modality<Scalar>> modalities, Labels labels,
                  MultimodalPenalty penalty, double ridge, int threads) {
  require_tasks(modalities, labels);
  require_penalty("ridge", ridge);
  std::vector<MatrixIn<Scalar>> samples, atoms, grams;
  for (Modality<Scalar>& model : modalities) {
    require(all_finite(model.atoms), "the atoms must be finite");
    model.gram = gram_matrix(in(model.atoms), PackedAtoms<Scalar>(in(model.atoms)), threads);
    samples.push_back(model.samples), atoms.push_back(in(model.atoms));
    grams.push_back(in(model.gram));
  }
  std::vector<std::vector<SparseCode<Scalar>>> codes(labels.size());
  code_modalities<Scalar>(samples, atoms, grams, penalty, threads,
                          [&](Index sample, const auto& found) { codes[sample] = found; });

  for (size_t k = 0; k < modalities.size(); ++k) {
    MatrixOut<Scalar>& classifier = modalities[k].classifier;
    Eigen::MatrixXd normal =
        ridge * Eigen::MatrixXd::Identity(classifier.cols(), classifier.cols());
    Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(classifier.cols(), classifier.rows());
    for (Index sample = 0; sample < labels.size(); ++sample) {
      const SparseCode<Scalar>& code = codes[sample][k];
      for (Index i = 0; i < code.size(); ++i) {
        weights(code.atoms[i], labels[sample]) += code.values[i];
        for (Index j = 0; j < code.size(); ++j) {
          normal(code.atoms[j], code.atoms[i]) += double(code.values[i]) * code.values[j];
        }
      }
    }
    require(cholesky_solve(normal, weights), "ridge is too small for these samples");  // Eq. 14
    classifier = weights.transpose().cast<Scalar>();
  }
}

template <class Scalar>
void mjdl_descend(const std::vector<Modality<Scalar>>& modalities, Labels atom_labels,
                  Labels labels, Labels order, RowIn<double> rates, const MjdlLoss& loss,
                  int threads) {
  require_tasks(modalities, labels);
  require_shape("the atoms' labels", atom_labels, 1, modalities.front().atoms.rows());
  require_indices("the order", order, labels.size());
  require_shape("the rates", rates, 1, order.size());
  require(all_finite(rates), "the rates must be finite");
  require_penalty("mu", loss.mu);
  require_penalty("decay", loss.decay);
  require_penalty("damping", loss.damping);
  if (loss.penalty.joint)
    return descend_together(modalities, atom_labels, labels, order, rates, loss);
  parallel_for(Index(modalities.size()), 1, threads, [&](Index k, Index) {
    descend_together<Scalar>({modalities[k]}, atom_labels, labels, order, rates, loss);
  });
}

template void mjdl_regress(std::vector<Modality<float>>, Labels, MultimodalPenalty, double, int);
template void mjdl_regress(std::vector<Modality<double>>, Labels, MultimodalPenalty, double, int);
template void mjdl_descend(const std::vector<Modality<float>>&, Labels, Labels, Labels,
                           RowIn<double>, const MjdlLoss&, int);
template void mjdl_descend(const std::vector<Modality<double>>&, Labels, Labels, Labels,
                           RowIn<double>, const MjdlLoss&, int);

}  // namespace lassotrack
