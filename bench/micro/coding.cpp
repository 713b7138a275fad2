// Arguments are the signals' length, the atoms and the signals. The solvers' times include the
// Gram matrix and dense output.
#include <random>

#include "base/gemm.hpp"
#include "coding/coder.hpp"
#include "coding/joint_lasso.hpp"
#include "micro/harness.hpp"

namespace lassotrack::micro {
namespace {

template <class Scalar>
struct CodingProblem {
  explicit CodingProblem(const State& state, bool masked = false)
      : side(std::lround(std::sqrt(state.range(0)))),
        atoms(scene_patches(state.range(1), side, 1).cast<Scalar>()),
        signals(scene_patches(state.range(2), side, 2).cast<Scalar>()),
        codes(signals.rows(), atoms.rows()),
        mask(signals.rows(), signals.cols()),
        input(masked ? Signals<Scalar>(in(signals), in(mask)) : in(signals)) {
    std::mt19937 random;
    for (auto& observed : mask.reshaped()) observed = !masked || random() % 2;
  }

  Matrix<double> residuals() const {
    const Matrix<double> fit = codes.template cast<double>() * atoms.template cast<double>();
    return (signals.template cast<double>() - fit).cwiseProduct(mask.cast<double>());
  }

  // Each atom's correlation with each signal's residual.
  Eigen::ArrayXXd slopes() const { return residuals() * atoms.template cast<double>().transpose(); }

  Eigen::ArrayXXd signs() const { return codes.array().sign().template cast<double>(); }

  Index side;
  Matrix<Scalar> atoms, signals, codes;
  Matrix<std::uint8_t> mask;
  Signals<Scalar> input;
};

template <class Scalar>
constexpr double kRounding = 1000 * std::numeric_limits<Scalar>::epsilon();

template <class Scalar>
void correlations(State& state) {
  CodingProblem<Scalar> problem(state);
  const PackedAtoms<Scalar> packed(in(problem.atoms));
  Matrix<Scalar> products;
  for (auto _ : state) products = packed.correlate(in(problem.signals));
  problem.codes.setZero();
  const double error = relative_error(products.leftCols(packed.count()), problem.slopes().matrix());
  report(state, {"against Eigen in float64", error, kRounding<Scalar>},
         at_peak<Scalar>(double(problem.signals.size()) * packed.count()));
}

template <class Scalar, bool Masked = false>
void lasso_batch(State& state) {
  CodingProblem<Scalar> problem(state, Masked);
  const double lam = 0.1;
  const auto sink = dense_sink(out(problem.codes));
  for (auto _ : state) Coder<Scalar>(in(problem.atoms)).lasso(problem.input, {lam}, 0, 1, sink);
  const Eigen::ArrayXXd slopes = problem.slopes() / lam, signs = problem.signs();
  const double breach = (signs == 0).select(slopes.abs() - 1, (slopes - signs).abs()).maxCoeff();
  report(state, {"optimality conditions, over lam", breach, sizeof(Scalar) == 4 ? 1e-2 : 1e-6});
}

template <class Scalar, bool Masked = false>
void omp_batch(State& state) {
  CodingProblem<Scalar> problem(state, Masked);
  const auto sink = dense_sink(out(problem.codes));
  for (auto _ : state) Coder<Scalar>(in(problem.atoms)).omp(problem.input, {10}, 1, sink);
  const bool full = (problem.codes.array() != 0).count() == 10 * problem.codes.rows();
  const double breach = full ? (problem.slopes() * problem.signs()).abs().maxCoeff() : 1;
  report(state, {"least squares on ten atoms", breach, kRounding<Scalar>});
}

void omp_to_tol(State& state) {
  CodingProblem<float> problem(state);
  const double tol = 0.1;
  const auto sink = dense_sink(out(problem.codes));
  for (auto _ : state)
    Coder<float>(in(problem.atoms)).omp(problem.input, {kMaxAtoms, tol}, 1, sink);
  const double largest = problem.residuals().rowwise().squaredNorm().maxCoeff();
  report(state, {"largest residual, from tol", std::abs(largest / tol - 1), 1e-3});
}

// The second modality is the first, cubed and at unit length.
void joint_lasso_batch(State& state) {
  CodingProblem<float> first(state), second(state);
  for (Matrix<float>* rows : {&second.atoms, &second.signals}) {
    rows->array() = rows->array().cube();
    rows->rowwise().normalize();
  }
  const double lam = 0.2;
  const std::vector<JointModality<float>> modalities{
      {in(first.signals), in(first.atoms), dense_sink(out(first.codes))},
      {in(second.signals), in(second.atoms), dense_sink(out(second.codes))}};
  for (auto _ : state) joint_lasso(modalities, lam, 1);
  const Eigen::ArrayXXd one = first.codes.cast<double>(), two = second.codes.cast<double>();
  const Eigen::ArrayXXd lengths = (one.square() + two.square()).sqrt().max(1e-300);
  const Eigen::ArrayXXd apart = ((first.slopes() / lam - one / lengths).square() +
                                 (second.slopes() / lam - two / lengths).square())
                                    .sqrt();
  const double breach = (lengths > 1e-300).select(apart, apart - 1).maxCoeff();
  report(state, {"optimality conditions, over lam", breach, 1e-2});
}

constexpr auto three_sizes = [](auto* benchmark) {
  benchmark->Args({64, 256, 5000})->Args({256, 512, 2000})->Args({484, 200, 600});
};

BENCHMARK(correlations<float>)->Name("GEMM, float32")->Args({484, 200, 600});
BENCHMARK(correlations<double>)->Name("GEMM, float64")->Args({484, 200, 600});
BENCHMARK(lasso_batch<float>)->Name("lasso, float32")->Apply(three_sizes);
BENCHMARK(lasso_batch<double>)->Name("lasso, float64")->Args({484, 200, 600});
BENCHMARK(omp_batch<float>)->Name("OMP, float32")->Apply(three_sizes)->Args({64, 16000, 1});
BENCHMARK(omp_to_tol)->Name("OMP to tol, float32")->Args({64, 256, 5000});
BENCHMARK(lasso_batch<float, true>)->Name("masked lasso, float32")->Args({64, 256, 5000});
BENCHMARK(omp_batch<float, true>)->Name("masked OMP, float32")->Args({64, 256, 5000});
BENCHMARK(joint_lasso_batch)->Name("joint lasso of two, float32")->Args({484, 200, 600});

}  // namespace
}  // namespace lassotrack::micro
