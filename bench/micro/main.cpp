// Runs the microbenchmarks on one thread, and prints a Markdown table. Takes Google Benchmark's
// options. The status is 1 if any kernel's error is past its bound.
#include <chrono>
#include <cstdio>

#include "base/simd.hpp"
#include "micro/harness.hpp"

namespace lassotrack::micro {
namespace {

bool all_accurate = true;

class MarkdownReporter : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override {
    std::printf("Peak: %.0f GFLOP/s in float32, with %d lanes\n\n", 2e-9 / at_peak<float>(1),
                int(kLanes<float>));
    std::puts("| Kernel | CPU ms | Share of peak | Error | Of what |\n|---|---|---|---|---|");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const double seconds = run.cpu_accumulated_time / double(run.iterations);
      const double share = run.counters.at("peak_seconds") / seconds;
      std::printf("| %s | %.3g | ", run.benchmark_name().c_str(), 1e3 * seconds);
      if (share > 0) std::printf("%.0f%% ", 100 * share);
      std::printf("| %.1e | %s |\n", run.counters.at("error").value, run.report_label.c_str());
      std::fflush(stdout);
    }
  }
};

template <class Scalar>
double time_multiply_add() {
  constexpr int kChains = 12, kSteps = 20'000;
  Scalar seeds[kChains + kLanes<Scalar>] = {};
  benchmark::DoNotOptimize(seeds);
  const auto start = std::chrono::steady_clock::now();
  Packet<Scalar> sums[kChains];
  const auto factor = load(seeds), term = load(seeds + kChains);
  for (int chain = 0; chain < kChains; ++chain) sums[chain] = load(seeds + chain);
  for (int step = 0; step < kSteps; ++step) {
    for (auto& sum : sums) sum = simd::pmadd(sum, factor, term);
  }
  for (int chain = 0; chain < kChains; ++chain) store(seeds + chain, sums[chain]);
  benchmark::DoNotOptimize(seeds);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / (double(kSteps) * kChains * kLanes<Scalar>);
}

}  // namespace

template <class Scalar>
double at_peak(double multiply_adds) {
  static const double each = [] {
    double best = 1;
    for (int trial = 0; trial < 50; ++trial) best = std::min(best, time_multiply_add<Scalar>());
    return best;
  }();
  return each * multiply_adds;
}

template double at_peak<float>(double);
template double at_peak<double>(double);

void report(State& state, Accuracy accuracy, double peak_seconds) {
  const bool accurate = accuracy.error <= accuracy.bound;
  all_accurate &= accurate;
  state.counters["error"] = accuracy.error;
  state.counters["peak_seconds"] = peak_seconds;
  state.SetLabel(std::string(accuracy.measure) + (accurate ? "" : " **TOO LARGE**"));
}

}  // namespace lassotrack::micro

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  lassotrack::micro::MarkdownReporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) > 0 && lassotrack::micro::all_accurate ? 0
                                                                                             : 1;
}
