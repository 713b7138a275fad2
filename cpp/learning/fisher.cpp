#include "learning/fisher.hpp"

#include "coding/lasso.hpp"

namespace lassotrack {
namespace {

void update_codes(MatrixIn<float> samples, MatrixIn<float> atoms, MatrixOut<float> codes,
                  const FisherLoss& loss) {
  const PackedAtoms<float> packed(atoms);
  Matrix<float> gram = gram_matrix(atoms, packed, 1);
  gram.diagonal().array() += float(loss.fisher * (1 + loss.eta));
  Matrix<float> correlations = packed.correlate(samples).leftCols(atoms.rows());
  const Row<float> pull = float(loss.fisher) * codes.colwise().mean();
  correlations.rowwise() += pull;
  require(all_finite(correlations) && all_finite(gram), "the samples and codes must be finite");
  LassoSolver<float> solver(in(gram), {loss.l1 / 2});
  codes.setZero();
  for (Index i = 0; i < samples.rows(); ++i) {
    solver.solve({correlations.row(i).data(), atoms.rows()}).scatter(codes.row(i).data());
  }
}

void update_atoms(MatrixIn<float> samples, MatrixOut<float> atoms, MatrixIn<float> codes) {
  const Matrix<float> targets = codes.transpose() * samples;
  Matrix<float> shared = codes.transpose() * codes;
  shared.diagonal().setZero();
  Row<float> direction;
  for (Index atom = 0; atom < atoms.rows(); ++atom) {
    direction = targets.row(atom);
    direction.noalias() -= shared.row(atom) * atoms;
    const float length = direction.norm();
    if (length > 1e-12f && std::isfinite(length)) atoms.row(atom) = direction / length;
  }
}

}  // namespace

void fisher_learn(MatrixIn<float> samples, MatrixOut<float> atoms, MatrixOut<float> codes,
                  const FisherLoss& loss, Index iterations) {
  require(samples.rows() > 0, "expected at least one sample");
  require_shape("the samples", samples, samples.rows(), atoms.cols());
  require_shape("the codes", codes, samples.rows(), atoms.rows());
  require_penalty("l1", loss.l1);
  require_penalty("fisher", loss.fisher);
  require_penalty("eta", loss.eta);
  for (Index iteration = 0; iteration < iterations; ++iteration) {
    update_codes(samples, in(atoms), codes, loss);
    update_atoms(samples, atoms, in(codes));
  }
}

}  // namespace lassotrack
