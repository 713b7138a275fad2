#include "bindings/arrays.hpp"
#include "image/patches.hpp"

namespace lassotrack {
namespace {

constexpr Index kMaxFrameSide = 1 << 15;  // keeps a region's offsets within 32 bits
constexpr Index kMaxImageSide = 1 << 12;

Depth depth_of(const py::array& array) {
  if (py::isinstance<py::array_t<std::uint8_t>>(array)) return Depth::kUint8;
  if (py::isinstance<py::array_t<std::uint16_t>>(array)) return Depth::kUint16;
  if (py::isinstance<py::array_t<float>>(array)) return Depth::kFloat32;
  require(py::isinstance<py::array_t<double>>(array), "a frame must be uint8, uint16 or float");
  return Depth::kFloat64;
}

void require_image(ImageShape shape) {
  require(shape.channels == 1 || shape.channels == 3, "an image must have one or three channels");
  require(std::min(shape.height, shape.width) >= 2 &&
              std::max(shape.height, shape.width) <= kMaxImageSide,
          "an image's sides must be from 2 to 4096");
}

Array<float> py_sample_patches(const py::array& image, const Array<double>& poses, Index channels,
                               Index height, Index width, int threads) {
  const Frame frame = frame_in(image);
  const ImageShape shape{channels, height, width};
  require_image(shape);
  const auto rows = matrix_in(poses);
  const Array<float> patches({rows.rows(), channels, height, width});
  float* to = patches.out();
  released([&] { sample_patches(frame, rows, shape, threads, to); });
  return patches;
}

Array<double> py_pose_corners(const Array<double>& pose) {
  const auto values = row_in(pose);
  const Warp warp = make_warps({values.data(), 1, values.size()}).front();
  const Array<double> corners({4, 2});
  const Eigen::Array2d falling = (warp.across + warp.down) / 2, rising = falling - warp.down;
  Eigen::Map<Eigen::Array<double, 2, 4>>(corners.out()) << warp.centre - falling,
      warp.centre + rising, warp.centre + falling, warp.centre - rising;
  return corners;
}

}  // namespace

Frame frame_in(const py::array& array) {
  const Index channels = array.ndim() == 3 ? array.shape(2) : 1;
  require((array.ndim() == 2 || array.ndim() == 3) && (channels == 1 || channels >= 3),
          "a frame must be gray or BGR");
  const Index height = array.shape(0), width = array.shape(1);
  require(std::min(height, width) > 0 && std::max(height, width) <= kMaxFrameSide,
          "a frame is empty or too large");
  return {static_cast<const unsigned char*>(array.data()),
          depth_of(array),
          height,
          width,
          array.strides(0),
          array.strides(1),
          channels == 1 ? 0 : array.strides(2)};
}

ImageShape image_shape(const Array<float>& images, Index leading, Index cell) {
  require(images.ndim() == leading + 3, "expected planar images");
  const ImageShape shape{images.shape(leading), images.shape(leading + 1),
                         images.shape(leading + 2)};
  require_image(shape);
  require(cell > 0 && shape.height % cell == 0 && shape.width % cell == 0,
          "an image's sides must be multiples of the cell size");
  return shape;
}

void bind_image(py::module_& module) {
  module.def("sample_patches", py_sample_patches);
  module.def("pose_corners", py_pose_corners);
}

}  // namespace lassotrack
