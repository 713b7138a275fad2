#include "learning/fisher.hpp"

#include "base/linear_algebra.hpp"
#include "base/parallel.hpp"
#include "coding/lasso.hpp"

namespace lassotrack {
namespace {

void update_atoms(MatrixIn<float> samples, MatrixOut<float> atoms, MatrixIn<float> codes) {
  const Matrix<float> uses = codes.transpose();
  Matrix<float> targets = Matrix<float>::Zero(atoms.rows(), atoms.cols());
  const Index whole = atoms.cols() / kPanel<float> * kPanel<float>, rest = atoms.cols() - whole;
  multiply<float>({uses.data(), uses.cols()}, {samples.data(), samples.cols()},
                  {targets.data(), targets.cols()}, uses.rows(), uses.cols(), whole);
  targets.rightCols(rest) = uses.lazyProduct(samples.rightCols(rest));
  Matrix<float> shared = matrix_product(in(uses), codes);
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

void fisher_code(MatrixIn<float> rows, MatrixIn<float> atoms, RowIn<float> mean,
                 const FisherLoss& loss, int threads,
                 const std::function<void(Index, const SparseCode<float>&, const float*)>& sink) {
  require_penalty("l1", loss.l1);
  require_penalty("fisher", loss.fisher);
  require_penalty("eta", loss.eta);
  require_shape("the mean code", mean, 1, atoms.rows());
  const PackedAtoms<float> packed(atoms);
  Matrix<float> gram = gram_matrix(atoms, packed, 1);
  gram.diagonal().array() += float(loss.fisher * (1 + loss.eta));
  require(all_finite(gram), "the Fisher term is too large");
  parallel_for(rows.rows(), kSignalBlock, threads, [&](Index begin, Index end) {
    Matrix<float> correlations = packed.correlate(rows_between(rows, begin, end));
    correlations.leftCols(atoms.rows()).rowwise() += float(loss.fisher) * mean;
    require(all_finite(correlations), "the samples and codes must be finite");
    LassoSolver<float> solver(in(gram), {loss.l1 / 2});
    for (Index i = begin; i < end; ++i) {
      const float* own = correlations.row(i - begin).data();
      sink(i, solver.solve({own, atoms.rows()}), own);
    }
  });
}

void fisher_learn(MatrixIn<float> samples, MatrixOut<float> atoms, MatrixOut<float> codes,
                  const FisherLoss& loss, Index iterations) {
  require(samples.rows() > 0, "expected at least one sample");
  require_shape("the samples", samples, samples.rows(), atoms.cols());
  require_shape("the codes", codes, samples.rows(), atoms.rows());
  for (Index iteration = 0; iteration < iterations; ++iteration) {
    const Row<float> mean = codes.colwise().mean();
    const auto keep = dense_sink(codes);
    fisher_code(samples, in(atoms), {mean.data(), mean.size()}, loss, 1,
                [&](Index row, const SparseCode<float>& code, const float*) { keep(row, code); });
    update_atoms(samples, atoms, in(codes));
  }
}

}  // namespace lassotrack
