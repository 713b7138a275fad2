#include "tracking/outline.hpp"

#include <bit>

#include "bindings/parts.hpp"

namespace lassotrack {
namespace {

using Layers = std::vector<Array<float>>;
using Rows = std::vector<std::vector<float>>;
using CueValues = std::array<double, 6>;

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

Outline make_outline(const py::object& options, const py::object& tuning) {
  const auto option = settings_of(options), tuned = settings_of(tuning);
  return Outline({.maps = {.colour_rate = tuned("map_colour_rate"),
                           .patch_rate = tuned("map_patch_rate"),
                           .mean_rate = tuned("map_mean_rate")},
                  .scale = option("scale"),
                  .aspect = option("aspect"),
                  .rigid_carry = tuned("rigid_carry"),
                  .deforming_carry = tuned("deforming_carry"),
                  .smoothing = tuned("smoothing"),
                  .early_frames = tuned("early_frames"),
                  .least_side = tuned("least_side"),
                  .steady_match = tuned("steady_match"),
                  .steady_width = tuned("steady_width"),
                  .steady_step = tuned("steady_step"),
                  .position_feedback = tuned("position_feedback"),
                  .size_feedback = tuned("size_feedback"),
                  .aspect_feedback = tuned("aspect_feedback"),
                  .feedback_slack = tuned("feedback_slack")});
}

Fit py_fit(Outline& outline, const EdgeNetwork& network, const Perceptron& gate,
           const Region& region, const Motion& motion, const Pose& pose, const Pose& before,
           const CueValues& cues, double trust) {
  return outline.fit(network, gate, region, motion, pose, before, std::bit_cast<Cues>(cues), trust);
}

std::pair<Array<float>, Array<float>> py_inputs(const Outline& outline, const Region& region,
                                                const Motion& motion, const Box& box,
                                                const Pose& pose, const Pose& before,
                                                const CueValues& cues) {
  auto [view, rows] = outline.inputs(region, motion, box, pose, before, std::bit_cast<Cues>(cues));
  return {array_of(std::move(view.maps)), array_of(std::move(rows))};
}

}  // namespace

void bind_outline(py::module_& module) {
  py::class_<Perceptron>(module, "Perceptron", "cpp/tracking/networks.hpp")
      .def(py::init([](const Layers& layers) { return Perceptron(layers_in(layers)); }), "layers"_a)
      .def("apply", py_apply, "rows"_a)
      .def(
          "recur",
          [](const Perceptron& network, std::vector<float> values, std::vector<float> memory) {
            const double chance = network.recur(std::move(values), memory);
            return std::pair(chance, memory);
          },
          "values"_a, "memory"_a);
  py::class_<EdgeNetwork>(module, "EdgeNetwork", "cpp/tracking/networks.hpp")
      .def(py::init([](const Layers& convolutions, const Layers& head) {
             return EdgeNetwork(layers_in(convolutions), layers_in(head));
           }),
           "convolutions"_a, "head"_a)
      .def(
          "apply",
          [](const EdgeNetwork& network, const Array<float>& maps, const Array<float>& cues) {
            return array_of(network.apply(matrix_in(maps), matrix_in(cues)));
          },
          "maps"_a, "cues"_a);
  py::class_<Motion>(module, "Motion", "cpp/tracking/camera_motion.hpp")
      .def_property_readonly("upheaval", &Motion::upheaval)
      .def("stirring", &Motion::stirring, "pose"_a)
      .def(
          "carried",
          [](const Motion& motion, double x, double y) {
            const Point now = motion.back.inverse()({x, y});
            return std::pair(now[0], now[1]);
          },
          "x"_a, "y"_a);
  bind_part<CameraMotion>(module, "CameraMotion", "cpp/tracking/camera_motion.hpp")
      .def(py::init())
      .def("measure", &CameraMotion::measure, "region"_a, "expected"_a, "last"_a, WithoutGil())
      .def("advance", &CameraMotion::advance, "motion"_a)
      .def("forget", &CameraMotion::forget);
  py::class_<Fit>(module, "Fit")
      .def_readonly("presence", &Fit::presence)
      .def_readonly("spread", &Fit::spread)
      .def_readonly("step", &Fit::step)
      .def_readonly("rest", &Fit::rest)
      .def_property_readonly("gate_inputs",
                             [](const Fit& fit) { return array_of(fit.gate_inputs); })
      .def_property_readonly("feedback", [](const Fit& fit) { return fit.feedback; });
  bind_part<Outline>(module, "Outline", "cpp/tracking/outline.hpp")
      .def(py::init(&make_outline), "options"_a, "tuning"_a)
      .def("expected", &Outline::expected, "pose"_a)
      .def(
          "enclosed",
          [](const Outline& outline, const Pose& pose) {
            return inscribed(outline.shown(pose), pose);
          },
          "pose"_a)
      .def("place", &Outline::place, "region"_a, "motion"_a, "pose"_a, "box"_a, WithoutGil())
      .def("fit", py_fit, "network"_a, "gate"_a, "region"_a, "motion"_a, "pose"_a, "before"_a,
           "cues"_a, "trust"_a, WithoutGil())
      .def("inputs", py_inputs, "region"_a, "motion"_a, "box"_a, "pose"_a, "before"_a, "cues"_a);
}

}  // namespace lassotrack
