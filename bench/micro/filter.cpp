// The correlation filter, on a window of 41×41 cells and 32 channels.
#include <random>

#include "filter/correlation.hpp"
#include "filter/peaks.hpp"
#include "micro/harness.hpp"

namespace lassotrack::micro {
namespace {

constexpr MapShape kMap{41, 41, 32};
constexpr CellRange kWhole{0, 0, kMap.rows, kMap.columns};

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

Row<float> spectrum_of(const Matrix<float>& map) {
  Row<float> spectrum(kMap.spectrum_size());
  Dft(kMap, kWhole).forward(map.data(), spectrum.data());
  return spectrum;
}

void transform(State& state) {
  const Matrix<float> map = noise_map(0);
  Row<float> spectrum;
  for (auto _ : state) spectrum = spectrum_of(map);
  Matrix<float> back(map.rows(), map.cols());
  Dft(kMap, kWhole).inverse(spectrum.data(), back.data());
  const double products = double(kMap.spectrum_size()) * (kMap.rows + 2 * kMap.columns);
  report(state, {"there and back", relative_error(back, map), 1e-5}, at_peak<float>(products));
}

void learn_and_detect(State& state) {
  const Row<float> first = spectrum_of(noise_map(0)), moved = spectrum_of(noise_map(3));
  Matrix<float> mask = Matrix<float>::Zero(kMap.rows, kMap.columns), response = mask;
  mask.block(16, 16, 9, 9).setOnes();
  Row<float> filter(first.size());
  Peak peak{};
  for (auto _ : state) {
    solve_filter(kMap, first.data(), in(mask), 0.6, {10, 100}, filter.data());
    filter_response(kMap, filter.data(), moved.data(), out(response));
    peak = find_peaks(in(response), 1, 1).front();
  }
  report(state, {"a known shift, in cells", std::hypot(peak.x - 3, peak.y), 0.05});
}

BENCHMARK(transform)->Name("DFT/41/41/32");
BENCHMARK(learn_and_detect)->Name("filter, learn and detect/41/41/32");

}  // namespace
}  // namespace lassotrack::micro
