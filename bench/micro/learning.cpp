// The learners and the particle likelihoods, at the trackers' sizes.
#include <random>

#include "coding/coder.hpp"
#include "learning/ksvd.hpp"
#include "learning/mjdl.hpp"
#include "learning/online.hpp"
#include "likelihood/fisher_distance.hpp"
#include "likelihood/joint_decision.hpp"
#include "micro/harness.hpp"

namespace lassotrack::micro {
namespace {

constexpr double kLam = 0.1;

// Patches from one small neighbourhood, and so as alike as a tracker's samples.
Matrix<float> nearby(Index count, unsigned seed) {
  return scene_patches(count, 22, seed, 24).cast<float>();
}

Matrix<float> lasso_codes(const Matrix<float>& signals, const Matrix<float>& atoms) {
  Matrix<float> codes(signals.rows(), atoms.rows());
  Coder<float>(in(atoms)).lasso(in(signals), {kLam}, 0, 1, dense_sink(out(codes)));
  return codes;
}

struct TrainedModel {
  TrainedModel() {
    labels.tail(100).setOnes();
    mjdl_regress<float>({modality()}, halves(), {kLam, false}, 0.01, 1);
  }

  Modality<float> modality() { return {out(atoms), out(gram), out(classifier), in(samples)}; }
  Labels halves() const { return {labels.data(), labels.size()}; }

  Matrix<float> samples = nearby(200, 1), atoms = nearby(200, 2);
  Matrix<float> gram = Matrix<float>(200, 200), classifier = Matrix<float>(2, 200);
  Row<std::int64_t> labels = Row<std::int64_t>::Zero(200);
};

template <bool Masked>
void ksvd_sweep(State& state) {
  const Matrix<float> signals = scene_patches(5000, 8, 1).cast<float>();
  const Matrix<float> first = scene_patches(256, 8, 2).cast<float>();
  Matrix<float> atoms, codes(5000, 256);
  Matrix<std::uint8_t> mask(5000, 64);
  std::mt19937 random;
  for (auto& observed : mask.reshaped()) observed = random() % 4 > 0;
  const auto input = Masked ? Signals<float>(in(signals), in(mask)) : in(signals);
  for (auto _ : state) ksvd(input, out(atoms = first), 5, 1, 1);
  const auto misfit = [&](const Matrix<float>& dictionary) {
    omp(in(signals), in(dictionary), 5, 1, dense_sink(out(codes)));
    return relative_error(codes * dictionary, signals);
  };
  report(state, {"residual after, over residual before", misfit(atoms) / misfit(first), 0.95});
}

void online_pass(State& state) {
  const Matrix<float> signals = scene_patches(5000, 8, 1).cast<float>();
  const Matrix<float> first = scene_patches(256, 8, 2).cast<float>();
  const Row<std::int64_t> order = Row<std::int64_t>::LinSpaced(5000, 0, 4999);
  Matrix<float> atoms, code_sums, signal_sums;
  Row<double> idle;
  for (auto _ : state) {
    atoms = first, code_sums.setZero(256, 256), signal_sums.setZero(256, 64), idle.setZero(256);
    learn_online<float>({out(atoms), out(code_sums), out(signal_sums), {idle.data(), 256}},
                        in(signals), {order.data(), 5000}, 0, kLam, 512, 1);
  }
  const auto objective = [&](const Matrix<float>& dictionary) {
    const Matrix<float> codes = lasso_codes(signals, dictionary);
    return (signals - codes * dictionary).squaredNorm() / 2 + kLam * codes.lpNorm<1>();
  };
  report(state,
         {"objective after, over objective before", objective(atoms) / objective(first), 0.95});
}

void mjdl_steps(State& state) {
  const TrainedModel first;
  TrainedModel model = first;
  const Row<std::int64_t> order = Row<std::int64_t>::LinSpaced(100, 0, 198);
  const Row<double> rates = Row<double>::Constant(100, 0.01);
  for (auto _ : state) {
    model.atoms = first.atoms, model.gram = first.gram, model.classifier = first.classifier;
    mjdl_descend<float>({model.modality()}, model.halves(), model.halves(), {order.data(), 100},
                        {rates.data(), 100}, {{kLam, false}, 0.05, 1e-4, 0.2}, 1);
  }
  const Matrix<float> gram = model.atoms * model.atoms.transpose();
  const double error = (model.gram - gram).norm() / (first.gram - gram).norm();
  report(state, {"Gram matrix's update, against recomputing", error, 1e-3});
}

void mjdl_likelihood(State& state) {
  const TrainedModel model;
  const Matrix<float> candidates = nearby(600, 3), reference = nearby(1, 4);
  const Evidence evidence{in(candidates), in(model.atoms), in(model.gram), in(model.classifier),
                          RowIn<float>(reference.data(), reference.size())};
  Matrix<float> parts(4, 600);
  const auto part = [&](Index i) { return MatrixOut<float>(parts.row(i).data(), 1, 600); };
  for (auto _ : state)
    joint_decision({evidence}, {kLam, false}, 0.5, 1, {part(0), part(1), part(2), part(3)});
  const Matrix<float> codes = lasso_codes(candidates, model.atoms);
  const Matrix<float> fits = codes * model.atoms, scores = codes * model.classifier.transpose();
  const Row<float> expected = (fits.rowwise() - reference.row(0)).rowwise().squaredNorm() +
                              (scores.rowwise() - Eigen::RowVector2f(1, 0)).rowwise().squaredNorm();
  report(state, {"against Eq. 16 as printed", relative_error(2 * part(2), expected), 1e-5});
}

void fisher_likelihood(State& state) {
  const Matrix<float> candidates = nearby(300, 1), atoms = nearby(25, 2);
  const Row<float> mean = Row<float>::Zero(25);
  Row<float> found(300);
  for (auto _ : state)
    fisher_distance(in(candidates), in(atoms), {mean.data(), 25}, {2 * kLam, 0, 0}, 1, 1,
                    found.data());
  const Matrix<float> codes = lasso_codes(candidates, atoms), left = candidates - codes * atoms;
  const Row<float> expected = left.rowwise().squaredNorm() + codes.rowwise().lpNorm<1>();
  report(state, {"against the reconstruction", relative_error(found, expected), 1e-5});
}

BENCHMARK(ksvd_sweep<false>)->Name("K-SVD sweep/64/256/5000");
BENCHMARK(ksvd_sweep<true>)->Name("masked K-SVD sweep/64/256/5000");
BENCHMARK(online_pass)->Name("online lasso learning/64/256/5000");
BENCHMARK(mjdl_steps)->Name("100 MJDL steps/484/200");
BENCHMARK(mjdl_likelihood)->Name("MJDL likelihood/484/200/600");
BENCHMARK(fisher_likelihood)->Name("Fisher likelihood/484/25/300");

}  // namespace
}  // namespace lassotrack::micro
