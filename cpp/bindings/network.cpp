#include "bindings/parts.hpp"
#include "network/perceptron.hpp"
#include "tracking/box_model.hpp"

namespace lassotrack {
namespace {

using Layers = std::vector<Array<float>>;
using Rows = std::vector<std::vector<float>>;
using FourEdges = std::array<float, 4>;

std::vector<Matrix<float>> layers_in(const Layers& arrays) {
  std::vector<Matrix<float>> layers;
  for (const Array<float>& array : arrays) layers.emplace_back(matrix_in(array));
  return layers;
}

Rows py_apply(const Perceptron& network, const Rows& given) {
  Matrix<float> rows(given.size(), network.inputs());
  for (Index i = 0; i < rows.rows(); ++i) {
    require(Index(given[i].size()) == rows.cols(), "the perceptron takes ", rows.cols(),
            " values, not ", given[i].size());
    rows.row(i) = RowIn<float>(given[i].data(), rows.cols());
  }
  const Matrix<float> outputs = network.apply(rows);
  Rows results;
  for (const auto& row : outputs.rowwise()) results.emplace_back(row.begin(), row.end());
  return results;
}

BoxNetwork make_box_network(const StateArrays& arrays) {
  std::map<std::string, Matrix<float>> layers;
  for (const auto& [name, array] : arrays) layers[name] = matrix_in(array);
  return BoxNetwork(layers);
}

BoxView view_in(const Array<float>& array) {
  const MatrixIn<float> planes = matrix_in(array);
  require(planes.rows() == 3 && planes.cols() == kViewPlane, "a view must be 3x", kViewPlane);
  return Eigen::Map<const BoxView>(planes.data());
}

std::tuple<FourEdges, FourEdges, float> py_compare(const BoxNetwork& network,
                                                   const Array<float>& first,
                                                   const FourEdges& edges,
                                                   const Array<float>& view) {
  const auto [found, spreads, presence] =
      network.estimate(view_in(view), network.learn(view_in(first), ViewEdges(edges.data())));
  return {{found[0], found[1], found[2], found[3]},
          {spreads[0], spreads[1], spreads[2], spreads[3]},
          presence};
}

}  // namespace

void bind_network(py::module_& module) {
  py::class_<Perceptron>(module, "Perceptron", "cpp/network/perceptron.hpp")
      .def(py::init([](const Layers& layers) { return Perceptron(layers_in(layers)); }), "layers"_a)
      .def("apply", py_apply, "rows"_a)
      .def(
          "recur",
          [](const Perceptron& network, std::vector<float> values, std::vector<float> memory) {
            const double chance = network.recur(std::move(values), memory);
            return std::pair(chance, memory);
          },
          "values"_a, "memory"_a);
  py::class_<BoxNetwork>(module, "BoxNetwork", "cpp/network/box_network.hpp")
      .def(py::init(&make_box_network), "layers"_a)
      .def("compare", py_compare, "first"_a, "edges"_a, "view"_a);
  py::class_<Fit>(module, "Fit", "cpp/tracking/box_model.hpp")
      .def_readonly("steps", &Fit::steps)
      .def_readonly("spreads", &Fit::spreads)
      .def_readonly("presence", &Fit::presence);
  bind_part<BoxModel>(module, "BoxModel", "cpp/tracking/box_model.hpp")
      .def(py::init())
      .def("learn", &BoxModel::learn, "network"_a, "region"_a, "box"_a, WithoutGil())
      .def("fit", &BoxModel::fit, "network"_a, "region"_a, "box"_a, WithoutGil());
}

}  // namespace lassotrack
