#include <pybind11/native_enum.h>

#include "bindings/parts.hpp"
#include "tracking/camera_motion.hpp"
#include "tracking/colour_search.hpp"
#include "tracking/detector.hpp"
#include "tracking/local_features.hpp"
#include "tracking/shape_filter.hpp"
#include "tracking/signature.hpp"
#include "tracking/template.hpp"
#include "tracking/upright_box.hpp"
#include "tracking/verifier.hpp"

namespace lassotrack {
namespace {

Detector make_detector(const Pose& target, const py::object& options, const py::object& tuning) {
  const auto option = settings_of(options), tuned = settings_of(tuning);
  return {Window::around(target, option("padding"), option("cells"), tuned("least_margin")),
          {.label_sigma = option("label_sigma"),
           .filter_rate = option("filter_rate"),
           .colour_rate = option("colour_rate"),
           .colour = option("colour"),
           .first_penalty = tuned("first_penalty"),
           .second_penalty = tuned("second_penalty"),
           .colour_weight = tuned("colour_weight"),
           .centre_prior = tuned("centre_prior"),
           .peak_spacing = tuned("peak_spacing"),
           .least_merit = tuned("least_merit"),
           .usual_rate = tuned("usual_rate"),
           .first_response = tuned("first_response"),
           .first_likeness = tuned("first_likeness"),
           .ageing = tuned("ageing"),
           .young_fading = tuned("young_fading"),
           .young_rate = tuned("young_rate"),
           .solve_interval = tuned("solve_interval")}};
}

std::vector<std::pair<Pose, float>> py_blobs(const Detector& detector, const py::array& image,
                                             Levels levels, const Pose& target, const Box& box,
                                             Index count) {
  const Frame frame = frame_in(image, levels);
  const Bounds area{{box[0], box[1]}, {box[0] + box[2], box[1] + box[3]}};
  std::vector<std::pair<Pose, float>> blobs;
  for (const Blob& blob :
       released([&] { return find_blobs(frame, detector.colours(), target, area, count); }))
    blobs.emplace_back(blob.pose, blob.contrast);
  return blobs;
}

Template make_template(const py::object& options, const py::object& tuning) {
  const auto own = settings_of(options), tuned = settings_of(tuning);
  return Template({.scale = own("scale"),
                   .aspect = own("aspect"),
                   .rotation = own("rotation"),
                   .most_spread = tuned("aligned_spread")});
}

void py_learn_template(Template& part, const py::array& image, Levels levels, const Pose& pose,
                       const Pose& given) {
  const Frame frame = frame_in(image, levels);
  released([&] { part.learn(frame, pose, given); });
}

std::optional<Pose> py_align(const Template& part, const py::array& image, Levels levels,
                             const Pose& guess, bool search) {
  const Frame frame = frame_in(image, levels);
  return released([&] { return part.align(frame, guess, search); });
}

ShapeFilter make_shape_filter(const Pose& target, const py::object& axis,
                              const py::object& tuning) {
  const auto own = settings_of(axis), tuned = settings_of(tuning);
  return {target,
          {.step = own("step").value.cast<Pose>(),
           .patches = own("patches"),
           .patch_size = tuned("shape_patch"),
           .sigma = own("sigma"),
           .centring = own("centring"),
           .gain = own("gain"),
           .caution = own("caution"),
           .good_match = tuned("good_match"),
           .penalty = tuned("shape_penalty"),
           .far_steps = own("far_steps")}};
}

using DictionaryArrays = std::tuple<Array<float>, Array<float>, Array<float>, Array<float>>;

Verifier make_verifier(std::shared_ptr<Describer> describer,
                       const std::vector<DictionaryArrays>& arrays, const py::object& options,
                       const py::object& tuning) {
  const auto option = settings_of(options), tuned = settings_of(tuning);
  std::vector<Verifier::Dictionary> dictionaries;
  for (const auto& [atoms, gram, classifier, samples] : arrays) {
    dictionaries.push_back(
        {matrix_in(atoms), matrix_in(gram), matrix_in(classifier), matrix_in(samples)});
  }
  const double lambda1 = option("lambda1");
  return {describer,
          std::move(dictionaries),
          {.loss = {{lambda1 / 2, false}, option("mu"), option("lambda2"), option("damping")},
           .learning_rate = option("learning_rate"),
           .later_weight = option("later_weight"),
           .nearest_background = tuned("nearest_background"),
           .farthest_background = tuned("farthest_background"),
           .steps = option("steps"),
           .permanent_samples = tuned("permanent_samples")}};
}

void bind_detector(py::module_& module) {
  py::native_enum<Look>(module, "Look", "enum.Enum")
      .value("NEAR", Look::kNear)
      .value("ANYWHERE", Look::kAnywhere)
      .value("CENTRE", Look::kCentre)
      .finalize();
  py::class_<Window>(module, "Window", "cpp/tracking/window.hpp")
      .def_readonly("rows", &Window::rows)
      .def_readonly("columns", &Window::columns)
      .def_readonly("box_width", &Window::box_width)
      .def_readonly("box_height", &Window::box_height);
  bind_part<Detector>(module, "Detector", "cpp/tracking/detector.hpp")
      .def(py::init(&make_detector), "target"_a, "options"_a, "tuning"_a)
      .def_property_readonly("window", [](const Detector& detector) { return detector.window(); })
      .def("start", &Detector::start, "region"_a, "pose"_a, WithoutGil())
      .def("blobs", py_blobs, "frame"_a, "levels"_a, "target"_a, "area"_a, "count"_a)
      .def("insist", &Detector::insist, "region"_a, "pose"_a, "rate"_a, WithoutGil());
}

Portrait portrait_in(const Array<float>& portrait) {
  const auto values = row_in(portrait);
  require_shape("a portrait", values, 1, Portrait::SizeAtCompileTime);
  require((values.array() >= 0 && values.array() <= 1).all(),
          "a portrait's values must be from 0 to 1");
  return values.array();
}

std::pair<float, float> match_portraits(const Array<float>& model, const Array<float>& other) {
  const LocalMatch match =
      LocalFeatures(portrait_in(model)).match(LocalFeatures(portrait_in(other)));
  return {match.diversity, match.divergence};
}

}  // namespace

void bind_tracking(py::module_& module) {
  bind_detector(module);
  module.def(
      "blob_span",
      [](const Pose& target) { return blob_stride(target) * std::sqrt(kMostBlobSamples); },
      "target"_a, "The side of the largest square that one search for blobs reads closely enough.");
  module.def("match_portraits", match_portraits, "model"_a, "other"_a,
             "The diversity and the divergence of cpp/tracking/local_features.hpp.");
  module.def(
      "signature_of",
      [](const Array<float>& portrait) {
        return array_of(Matrix<float>(signature_of(portrait_in(portrait))));
      },
      "portrait"_a, "cpp/tracking/signature.hpp");
  py::class_<ShapeReading>(module, "ShapeReading")
      .def_property_readonly("change", [](const ShapeReading& reading) { return reading.change; })
      .def_readonly("match", &ShapeReading::match);
  bind_part<ShapeFilter>(module, "ShapeFilter", "cpp/tracking/shape_filter.hpp")
      .def(py::init(&make_shape_filter), "target"_a, "axis"_a, "tuning"_a)
      .def("follow", &ShapeFilter::follow, "region"_a, "pose"_a, "weight"_a, "rate"_a, "lead"_a,
           WithoutGil());
  bind_part<Template>(module, "Template", "cpp/tracking/template.hpp")
      .def(py::init(&make_template), "options"_a, "tuning"_a)
      .def("learn", py_learn_template, "frame"_a, "levels"_a, "pose"_a, "given"_a)
      .def("align", py_align, "frame"_a, "levels"_a, "guess"_a, "search"_a = false);
  bind_part<Verifier>(module, "Verifier", "cpp/tracking/verifier.hpp")
      .def(py::init(&make_verifier), "describer"_a, "dictionaries"_a, "options"_a, "tuning"_a);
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
  module.def(
      "inner_box", [](const Pose& pose) { return std::tuple_cat(inner_box(pose)); }, "pose"_a);
  module.def("inscribed", inscribed, "box"_a, "like"_a);
}

}  // namespace lassotrack
