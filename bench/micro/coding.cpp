// Arguments are the signals' length, the atoms and the signals. The solvers' times include the
// Gram matrix and dense output.
#include "base/gemm.hpp"
#include "coding/lasso.hpp"
#include "coding/omp.hpp"
#include "micro/harness.hpp"

namespace lassotrack::micro {
namespace {

template <class Scalar>
struct CodingProblem {
  explicit CodingProblem(const State& state)
      : side(std::lround(std::sqrt(state.range(0)))),
        atoms(scene_patches(state.range(1), side, 1).cast<Scalar>()),
        signals(scene_patches(state.range(2), side, 2).cast<Scalar>()),
        codes(signals.rows(), atoms.rows()) {}

  // Each atom's correlation with each signal's residual.
  Eigen::ArrayXXd slopes() const {
    const Matrix<double> exact = atoms.template cast<double>();
    const Matrix<double> fit = codes.template cast<double>() * exact;
    return (signals.template cast<double>() - fit) * exact.transpose();
  }

  Eigen::ArrayXXd signs() const { return codes.array().sign().template cast<double>(); }

  Index side;
  Matrix<Scalar> atoms, signals, codes;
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

template <class Scalar>
void lasso_batch(State& state) {
  CodingProblem<Scalar> problem(state);
  const double lam = 0.1;
  const auto sink = dense_sink(out(problem.codes));
  for (auto _ : state) lasso(in(problem.signals), in(problem.atoms), {lam}, 0, 1, sink);
  const Eigen::ArrayXXd slopes = problem.slopes() / lam, signs = problem.signs();
  const double breach = (signs == 0).select(slopes.abs() - 1, (slopes - signs).abs()).maxCoeff();
  report(state, {"optimality conditions, over lam", breach, sizeof(Scalar) == 4 ? 1e-2 : 1e-6});
}

template <class Scalar>
void omp_batch(State& state) {
  CodingProblem<Scalar> problem(state);
  const auto sink = dense_sink(out(problem.codes));
  for (auto _ : state) omp(in(problem.signals), in(problem.atoms), 10, 1, sink);
  const bool full = (problem.codes.array() != 0).count() == 10 * problem.codes.rows();
  const double breach = full ? (problem.slopes() * problem.signs()).abs().maxCoeff() : 1;
  report(state, {"least squares on ten atoms", breach, kRounding<Scalar>});
}

constexpr auto three_sizes = [](auto* benchmark) {
  benchmark->Args({64, 256, 5000})->Args({256, 512, 2000})->Args({484, 200, 600});
};

BENCHMARK(correlations<float>)->Name("GEMM, float32")->Args({484, 200, 600});
BENCHMARK(correlations<double>)->Name("GEMM, float64")->Args({484, 200, 600});
BENCHMARK(lasso_batch<float>)->Name("lasso, float32")->Apply(three_sizes);
BENCHMARK(lasso_batch<double>)->Name("lasso, float64")->Args({484, 200, 600});
BENCHMARK(omp_batch<float>)->Name("OMP, float32")->Apply(three_sizes);

}  // namespace
}  // namespace lassotrack::micro
