#include "learning/mjdl.hpp"

#include <Eigen/Cholesky>

#include "base/parallel.hpp"
#include "coding/coder.hpp"
#include "learning/atoms.hpp"

namespace lassotrack {
namespace {

template <class Scalar>
class Descent {
 public:
  Descent(Modality<Scalar> model, Labels atom_labels, const MjdlLoss& loss)
      : model_(model),
        atom_labels_(atom_labels),
        loss_(loss),
        solver_(in(model.gram), {loss.lam}) {}

  // A step that would leave the model non-finite, as undamped ones can, is not taken.
  void step(RowIn<Scalar> sample, Index label, Scalar rate) {
    correlations_.noalias() = sample * model_.atoms.transpose();
    require(all_finite(correlations_), "the samples must be finite");
    const auto& code = solver_.solve({correlations_.data(), correlations_.size()});
    error_ = -Row<Scalar>::Unit(model_.classifier.rows(), label);  // W·c − y
    code.add_product(model_.classifier.transpose(), 1, error_);
    if (!(error_.squaredNorm() < kRunaway)) return;
    if (code.size() > 0 && solve_delta(code, label)) move_atoms(sample, code, rate);

    model_.classifier *= Scalar(std::max(0.0, 1 - rate * loss_.decay));  // Eq. 9
    for (Index i = 0; i < code.size(); ++i) {
      model_.classifier.col(code.atoms[i]) -=
          Scalar(rate * (1 - loss_.mu) * code.values[i]) * error_.transpose();
    }
  }

 private:
  static constexpr Scalar kRunaway = Scalar(1e12);

  bool solve_delta(const SparseCode<Scalar>& code, Index label) {
    const Index size = code.size();
    system_.resize(size, size);
    gradient_.resize(size);
    for (Index i = 0; i < size; ++i) {
      const Index atom = code.atoms[i];
      const double ideal = atom_labels_[atom] == label;
      gradient_[i] = (1 - loss_.mu) * error_.dot(model_.classifier.col(atom)) +  // Eq. 12
                     loss_.mu * (code.values[i] - ideal);
      for (Index j = 0; j <= i; ++j) system_(i, j) = model_.gram(atom, code.atoms[j]);
      system_(i, i) += loss_.damping;
    }
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(system_);
    if (factor.info() != Eigen::Success) return false;
    factor.solveInPlace(gradient_);  // Eq. 11
    delta_.clear();
    for (Index i = 0; i < size; ++i) delta_.add(code.atoms[i], Scalar(gradient_[i]));
    return gradient_.squaredNorm() < kRunaway;
  }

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
                   rate * delta_.values[i] * solver_.residual_correlations());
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
  LassoSolver<Scalar> solver_;
  SparseCode<Scalar> delta_;
  Row<Scalar> correlations_, error_, residual_, pull_, pull_correlations_, lengths_;
  Matrix<Scalar> moved_;
  Eigen::MatrixXd system_;
  Eigen::VectorXd gradient_;
  Index steps_ = 0;
};

template <class Scalar>
void require_task(const Modality<Scalar>& model, MatrixIn<Scalar> samples, Labels labels) {
  const Index count = model.atoms.rows();
  require_shape("the Gram matrix", model.gram, count, count);
  require_shape("the classifier", model.classifier, model.classifier.rows(), count);
  require_shape("the samples", samples, labels.size(), model.atoms.cols());
  require_indices("labels", labels, model.classifier.rows());
}

}  // namespace

template <class Scalar>
void mjdl_initialise(Modality<Scalar> model, MatrixIn<Scalar> samples, Labels labels, double lam,
                     double ridge, int threads) {
  require_task(model, samples, labels);
  require_penalty("ridge", ridge);
  const Index count = model.atoms.rows();
  const Coder<Scalar> coder(in(model.atoms));
  model.gram = coder.gram(threads);
  std::vector<SparseCode<Scalar>> codes(samples.rows());
  coder.lasso(samples, {lam}, 0, threads,
              [&](Index sample, const SparseCode<Scalar>& code) { codes[sample] = code; });

  Eigen::MatrixXd normal = ridge * Eigen::MatrixXd::Identity(count, count);
  Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(count, model.classifier.rows());
  for (Index sample = 0; sample < samples.rows(); ++sample) {
    const SparseCode<Scalar>& code = codes[sample];
    for (Index i = 0; i < code.size(); ++i) {
      weights(code.atoms[i], labels[sample]) += code.values[i];
      for (Index j = 0; j < code.size(); ++j) {
        normal(code.atoms[j], code.atoms[i]) += double(code.values[i]) * code.values[j];
      }
    }
  }
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(normal);
  require(factor.info() == Eigen::Success, "ridge is too small for these samples");
  factor.solveInPlace(weights);  // Eq. 14
  model.classifier = weights.transpose().cast<Scalar>();
}

template <class Scalar>
void mjdl_descend(Modality<Scalar> model, Labels atom_labels, MatrixIn<Scalar> samples,
                  Labels labels, Labels order, RowIn<double> rates, const MjdlLoss& loss) {
  require_task(model, samples, labels);
  require_shape("the atoms' labels", atom_labels, 1, model.atoms.rows());
  require_indices("the order", order, samples.rows());
  require_shape("the rates", rates, 1, order.size());
  require(all_finite(rates), "the rates must be finite");
  require_penalty("mu", loss.mu);
  require_penalty("decay", loss.decay);
  require_penalty("damping", loss.damping);
  Descent<Scalar> descent(model, atom_labels, loss);
  for (Index i = 0; i < order.size(); ++i) {
    descent.step({samples.row(order[i]).data(), samples.cols()}, labels[order[i]],
                 Scalar(rates[i]));
    poll_interrupt();
  }
}

template void mjdl_initialise(Modality<float>, MatrixIn<float>, Labels, double, double, int);
template void mjdl_initialise(Modality<double>, MatrixIn<double>, Labels, double, double, int);
template void mjdl_descend(Modality<float>, Labels, MatrixIn<float>, Labels, Labels, RowIn<double>,
                           const MjdlLoss&);
template void mjdl_descend(Modality<double>, Labels, MatrixIn<double>, Labels, Labels,
                           RowIn<double>, const MjdlLoss&);

}  // namespace lassotrack
