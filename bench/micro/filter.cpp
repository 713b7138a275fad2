// The correlation filter, on a window of 35×35 cells and 16 channels.
#include <random>

#include "filter/correlation.hpp"
#include "filter/peaks.hpp"
#include "micro/harness.hpp"

namespace lassotrack::micro {
namespace {

constexpr MapShape kMap{35, 35, 16};

// Noise, moved `shift` cells to the right and wrapped round.
Matrix<float> noise_map(Index shift) {
  std::mt19937 random(0);
  std::normal_distribution<float> normal;
  Matrix<float> map(kMap.rows, kMap.line());
  for (auto row : map.rowwise()) {
    for (float& value : row) value = normal(random);
    std::rotate(row.begin(), row.end() - shift * kMap.channels, row.end());
  }
  return map;
}

void transform(State& state) {
  const Dft plan(kMap);
  const Matrix<float> map = noise_map(0);
  Matrix<float> cells = map;
  Row<float> spectrum(kMap.spectrum_size());
  for (auto _ : state) plan.forward((cells = map).data(), spectrum.data());
  plan.inverse(spectrum.data(), cells.data());
  const double products = double(map.size()) * double(kMap.rows + kMap.columns) / 2;
  report(state, {"there and back", relative_error(cells, map), 1e-5}, at_peak<float>(products));
}

void solve_and_respond(State& state) {
  const Correlator plan(kMap, 0.6, 9, 9);
  Row<float> first = Row<float>::Zero(kMap.spectrum_size()), moved = first, filter = first;
  plan.transform(noise_map(0).data(), first.data()),
      plan.transform(noise_map(3).data(), moved.data());
  const Matrix<float> mask = Matrix<float>::Ones(9, 9);
  Matrix<float> response(kMap.rows, kMap.columns);
  Peak peak{};
  for (auto _ : state) {
    plan.solve(first.data(), in(mask), 10, 100, filter.data(), out(response));
    plan.respond(filter.data(), moved.data(), out(response));
    peak = find_peaks(in(response), 1, 1).front();
  }
  report(state, {"a known shift, in cells", std::hypot(peak.x - 3, peak.y), 0.05});
}

BENCHMARK(transform)->Name("DFT/35/35/16");
BENCHMARK(solve_and_respond)->Name("filter, solve and respond/35/35/16");

}  // namespace
}  // namespace lassotrack::micro
