// The box network, with random weights.
#include "micro/harness.hpp"
#include "network/box_network.hpp"

namespace lassotrack::micro {
namespace {

Matrix<float> random_layer(Index outputs, Index values) {
  return Matrix<float>::Random(outputs, values + 1) * std::sqrt(3 / float(values));
}

void convolution(State& state) {
  const Index side = state.range(0), channels = state.range(1), run = 3 * channels;
  const Matrix<float> layer = random_layer(channels, 3 * run);
  const Convolution kernel(in(layer), channels, channels, 3);
  FeatureMaps from(side, channels), to = from;
  for (Index y = 0; y < side; ++y) RowOut<float>(from.at(y, 0), side * channels).setRandom();
  for (auto _ : state) kernel.apply(from, to, Activation::kLinear), benchmark::ClobberMemory();
  Matrix<float> found(side * side, channels), unfolded(side * side, 3 * run + 1);
  for (Index cell = 0; cell < side * side; ++cell) {
    const Index y = cell / side, x = cell % side;
    const auto row = [&](Index down) { return RowIn<float>(from.at(y + down, x - 1), run); };
    unfolded.row(cell) << row(-1), row(0), row(1), 1;
    found.row(cell) = RowIn<float>(to.at(y, x), channels);
  }
  const Matrix<float> expected = unfolded.lazyProduct(layer.transpose());
  report(state, {"the unfolded product", relative_error(found, expected), 1e-5},
         at_peak<float>(double(side * side * channels * 3 * run)));
}

// Only the colours, the best similarity and what is read off the atoms link the two views. So
// shuffling the atoms must change nothing, and their values must matter.
void box_network(State& state) {
  std::map<std::string, Matrix<float>> layers;
  for (const auto& [name, inputs, outputs, kernel] : BoxNetwork::shapes())
    layers[name] = random_layer(outputs, kernel * kernel * inputs);
  const BoxNetwork network(layers);
  const BoxView view = BoxView::Random().abs();
  CellDictionary dictionary = network.learn(BoxView::Random().abs(), own_edges());
  ViewEdges edges = ViewEdges::Zero();
  for (auto _ : state) benchmark::DoNotOptimize(edges = network.estimate(view, dictionary).edges);
  const auto change = [&] {
    return (network.estimate(view, dictionary).edges - edges).abs().maxCoeff();
  };
  dictionary.atoms.rowwise().reverseInPlace();
  const float mismatched = change();
  dictionary.values.colwise().reverseInPlace();
  report(state, {"the atoms' order, against their values", change() / mismatched, 1e-2});
}

BENCHMARK(convolution)->Name("3x3 convolution")->Args({16, 32})->Args({4, 96});
BENCHMARK(box_network)->Name("box network");

}  // namespace
}  // namespace lassotrack::micro
