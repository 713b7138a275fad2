#include "bindings/arrays.hpp"
#include "image/region.hpp"

namespace lassotrack {
namespace {

Depth depth_of(const py::array& array) {
  if (py::isinstance<py::array_t<std::uint8_t>>(array)) return Depth::kUint8;
  if (py::isinstance<py::array_t<std::uint16_t>>(array)) return Depth::kUint16;
  if (py::isinstance<py::array_t<float>>(array)) return Depth::kFloat32;
  require(py::isinstance<py::array_t<double>>(array), "a frame must be uint8, uint16 or float");
  return Depth::kFloat64;
}

Array<float> py_sample_patch(const py::array& image, Levels levels, const Pose& pose,
                             Index channels, Index height, Index width) {
  const Frame frame = frame_in(image, levels);
  const ImageShape shape{channels, height, width};
  shape.check();
  const Array<float> patch({channels, height, width});
  float* to = patch.out();
  released([&] { sample_patch(frame, pose.warp(), shape, to); });
  return patch;
}

Array<double> corners_of(const Pose& pose) {
  const Warp warp = pose.warp();
  const Array<double> corners({4, 2});
  Eigen::Map<Eigen::Array<double, 2, 4>>(corners.out()) << warp.at(-0.5, -0.5), warp.at(0.5, -0.5),
      warp.at(0.5, 0.5), warp.at(-0.5, 0.5);
  return corners;
}

// The nearest pose that is plausible for a target that began at `first`. A centre may pass the
// frame's edge by `outside` pixels, or by as much as the first did.
Pose confined(const Pose& pose, const Pose& first, double height, double width, double outside) {
  constexpr double kSmallestSize = 6, kMostStretch = 4, kMostShear = 0.5;
  const auto within = [](double value, double low, double high, double start) {
    return std::min(std::max(value, std::min(low, start)), std::max(high, start));
  };
  const double stretch = std::log(kMostStretch);
  return {within(pose.x, -outside, width + outside, first.x),
          within(pose.y, -outside, height + outside, first.y),
          within(pose.log_size, std::log(kSmallestSize), std::log(std::max(height, width)),
                 first.log_size),
          first.log_aspect + within(pose.log_aspect - first.log_aspect, -stretch, stretch, 0),
          pose.angle,
          within(pose.shear, -kMostShear, kMostShear, 0)};
}

}  // namespace

Frame frame_in(const py::array& array, Levels levels) {
  const Index channels = array.ndim() == 3 ? array.shape(2) : 1;
  require((array.ndim() == 2 || array.ndim() == 3) && (channels == 1 || channels >= 3),
          "a frame must be gray or BGR, not of ", array.ndim(), " axes and ", channels,
          " channels");
  return {static_cast<const unsigned char*>(array.data()),
          depth_of(array),
          array.shape(0),
          array.shape(1),
          array.strides(0),
          array.strides(1),
          channels == 1 ? 0 : array.strides(2),
          levels.first,
          levels.second};
}

ImageShape image_shape(const Array<float>& images, Index leading, Index cell) {
  require(images.ndim() == leading + 3, "planar images have ", leading + 3, " axes, not ",
          images.ndim());
  const ImageShape shape{images.shape(leading), images.shape(leading + 1),
                         images.shape(leading + 2)};
  shape.check(cell);
  return shape;
}

void bind_image(py::module_& module) {
  py::class_<Pose>(module, "Pose", "cpp/image/pose.hpp")
      .def(py::init<double, double, double, double, double, double>(), "x"_a = 0.0, "y"_a = 0.0,
           "log_size"_a = 0.0, "log_aspect"_a = 0.0, "angle"_a = 0.0, "shear"_a = 0.0)
      .def_static("of_box", &Pose::of_box, "box"_a)
      .def_readonly("x", &Pose::x)
      .def_readonly("y", &Pose::y)
      .def_readonly("log_size", &Pose::log_size)
      .def_readonly("log_aspect", &Pose::log_aspect)
      .def_readonly("angle", &Pose::angle)
      .def_readonly("shear", &Pose::shear)
      .def_property_readonly("size", &Pose::size)
      .def_property_readonly("width", &Pose::width)
      .def_property_readonly("height", &Pose::height)
      .def_property_readonly("box", [](const Pose& pose) { return std::tuple_cat(pose.box()); })
      .def_property_readonly("corners", corners_of)
      .def_property_readonly("values",
                             [](const Pose& p) {
                               return std::tuple(p.x, p.y, p.log_size, p.log_aspect, p.angle,
                                                 p.shear);
                             })
      .def("confined", confined, "first"_a, "height"_a, "width"_a, "outside"_a)
      .def("distance", &Pose::distance, "other"_a)
      .def("apart", &Pose::apart, "other"_a)
      .def("at", &Pose::at, "x"_a, "y"_a)
      .def("stretched", &Pose::stretched, "across"_a, "down"_a)
      .def("__add__", &Pose::operator+, "change"_a)
      .def("__sub__", &Pose::operator-, "other"_a)
      .def("__mul__", &Pose::operator*, "factor"_a);
  py::class_<Region>(module, "Region", "cpp/image/region.hpp");
  module.def("sample_patch", py_sample_patch, "frame"_a, "levels"_a, "pose"_a, "channels"_a,
             "height"_a, "width"_a);
}

}  // namespace lassotrack
