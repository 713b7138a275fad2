#include <map>

#include "bindings/arrays.hpp"
#include "features/describer.hpp"
#include "features/hog.hpp"
#include "features/lbp.hpp"
#include "features/normalise.hpp"
#include "features/window_cells.hpp"

namespace lassotrack {
namespace {

// Runs extract(images, count, shape, features) for a feature with `depth` values in each cell.
template <class Extract>
Array<float> cell_features(const Array<float>& images, Index cell, Index depth, Extract extract) {
  const ImageShape shape = image_shape(images, 1, cell);
  const Index count = images.shape(0);
  const Array<float> features({count, shape.height / cell, shape.width / cell, depth});
  const float* from = images.in();
  float* to = features.out();
  released([&] { extract(from, count, shape, to); });
  return features;
}

Array<float> py_hog(const Array<float>& images, Index cell, int threads) {
  return cell_features(images, cell, kHogChannels, [=](auto from, auto count, auto shape, auto to) {
    hog(from, count, shape, cell, threads, to);
  });
}

Array<float> py_lbp(const Array<float>& images, Index cell, int threads) {
  return cell_features(images, cell, kLbpBins, [=](auto from, auto count, auto shape, auto to) {
    lbp(from, count, shape, cell, threads, to);
  });
}

Array<float> py_window_cells(const Array<float>& image, const Array<float>& taper, float colour) {
  const ImageShape shape = image_shape(image, 0, kWindowCell);
  const auto weights = matrix_in(taper);
  const Index rows = shape.height / kWindowCell, columns = shape.width / kWindowCell;
  require(shape.channels == 3 && weights.rows() == rows && weights.cols() == columns,
          "expected a colour window, and a taper for each of its ", columns, "x", rows, " cells");
  const Array<float> cells({rows, columns, kWindowChannels});
  Row<float> half(shape.size() / 4);
  halve(image.in(), 3 * shape.height, shape.width, half.data());
  window_cells(image.in(), half.data(), weights, colour, cells.out());
  return cells;
}

void py_normalise_rows(const Array<float>& features, bool centre, int threads) {
  const auto rows = matrix_out(features);
  released([&] { normalise_rows(rows, centre, threads); });
}

using PythonFeature = std::variant<std::string, py::function>;

Feature feature_of(const PythonFeature& given) {
  if (const auto* function = std::get_if<py::function>(&given)) {
    // The last reference may be dropped by a thread that does not hold the GIL.
    const std::shared_ptr<py::function> call(new py::function(*function), [](py::function* held) {
      const py::gil_scoped_acquire acquire;
      delete held;
    });
    return [call](const Matrix<float>& patches, Index side) -> Matrix<float> {
      const py::gil_scoped_acquire acquire;
      const py::object values =
          (*call)(array_of(patches).reshape({patches.rows(), Index(3), side, side}));
      return matrix_in(Array<float>(values));
    };
  }
  using enum BuiltInFeature;
  static const std::map<std::string, BuiltInFeature> kByName = {
      {"hog", kHog},     {"lbp", kLbp},   {"colour", kColour},
      {"names", kNames}, {"gray", kGray}, {"hsc", kHsc}};
  const auto found = kByName.find(std::get<std::string>(given));
  require(found != kByName.end(), "there is no feature called ", std::get<std::string>(given));
  return found->second;
}

std::shared_ptr<Describer> make_describer(const std::vector<PythonFeature>& features,
                                          const py::object& options,
                                          const std::optional<Array<float>>& patch_atoms) {
  const auto get = settings_of(options);
  FeatureSettings settings{.features = {},
                           .centre = get("centre_features"),
                           .crop = get("crop"),
                           .patch_size = get("patch_size"),
                           .hog_cell = get("hog_cell"),
                           .lbp_cell = get("lbp_cell"),
                           .colour_cell = get("colour_cell"),
                           .names_cells = get("names_cells"),
                           .hsc = {get("hsc_cells"), get("hsc_nonzeros"), get("hsc_power")},
                           .channel_centring = get("channel_centring"),
                           .falloff = get("falloff"),
                           .hsc_falloff = get("hsc_falloff")};
  for (const PythonFeature& feature : features) settings.features.push_back(feature_of(feature));
  return std::make_shared<Describer>(
      settings, patch_atoms ? Matrix<float>(matrix_in(*patch_atoms)) : Matrix<float>());
}

FrameFeatures make_frame_features(std::shared_ptr<Describer> describer, const py::array& image,
                                  Levels levels, const Pose& reference, int threads) {
  return {std::move(describer), frame_in(image, levels), reference, threads};
}

std::vector<Array<float>> py_describe(FrameFeatures& features, const Array<double>& batch) {
  const auto rows = matrix_in(batch);
  require(rows.cols() == 6, "a pose has six values, not ", rows.cols());
  std::vector<Pose> poses;
  for (const auto& row : rows.rowwise())
    poses.push_back({row[0], row[1], row[2], row[3], row[4], row[5]});
  auto modalities = released([&] { return features.describe(poses); });
  std::vector<Array<float>> arrays;
  for (Matrix<float>& modality : modalities) arrays.push_back(array_of(std::move(modality)));
  return arrays;
}

}  // namespace

void bind_features(py::module_& module) {
  module.def("hog", py_hog, "images"_a, "cell"_a, "threads"_a);
  module.def("lbp", py_lbp, "images"_a, "cell"_a, "threads"_a);
  module.def("window_cells", py_window_cells, "image"_a, "taper"_a, "colour"_a);
  module.def(
      "pixel_patches",
      [](const Array<float>& image) { return array_of(pixel_patches(matrix_in(image))); },
      "image"_a);
  module.def("normalise_rows", py_normalise_rows, "rows"_a, "centre"_a, "threads"_a);
  py::class_<Describer, std::shared_ptr<Describer>>(module, "Describer",
                                                    "cpp/features/describer.hpp")
      .def(py::init(&make_describer), "features"_a, "options"_a, "patch_atoms"_a);
  py::class_<FrameFeatures>(module, "FrameFeatures", "cpp/features/describer.hpp")
      .def(py::init(&make_frame_features), "describer"_a, "frame"_a, "levels"_a, "reference"_a,
           "threads"_a, py::keep_alive<1, 3>())
      .def("describe", py_describe, "poses"_a);
}

}  // namespace lassotrack
