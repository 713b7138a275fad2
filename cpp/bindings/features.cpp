#include "bindings/arrays.hpp"
#include "features/colour.hpp"
#include "features/hog.hpp"
#include "features/hsc.hpp"
#include "features/lbp.hpp"
#include "features/normalise.hpp"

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
    require(shape.channels == 1, "LBP needs gray images");
    lbp(from, count, shape, cell, threads, to);
  });
}

Array<float> py_opponent_cells(const Array<float>& images, Index cell) {
  return cell_features(images, cell, 3, [=](auto from, auto count, auto shape, auto to) {
    require(shape.channels == 3, "colour features need colour images");
    for (Index i = 0; i < count; ++i) {
      opponent_cells(from + i * shape.size(), shape, cell, to + i * shape.size() / (cell * cell),
                     3);
    }
  });
}

Array<float> py_pixel_patches(const Array<float>& image) {
  const auto pixels = matrix_in(image);
  require(std::min(pixels.rows(), pixels.cols()) >= kHscSide, "the image is smaller than a patch");
  const Matrix<float> found = pixel_patches(pixels);
  const Array<float> patches({found.rows(), found.cols()});
  matrix_out(patches) = found;
  return patches;
}

Array<float> py_hsc(const py::array& image, const Array<double>& poses, const Array<float>& D,
                    Index size, Index cells, Index nonzeros, float power, int threads) {
  const Frame frame = frame_in(image);
  const auto rows = matrix_in(poses);
  const auto atoms = matrix_in(D);
  require(atoms.cols() == kHscSide * kHscSide && atoms.rows() <= 4096,
          "HSC needs at most 4096 atoms, of 25 values");
  require(cells > 0 && cells <= 64 && size >= cells && nonzeros > 0 && nonzeros <= atoms.rows() &&
              power > 0,
          "an HSC setting is out of range");
  const Array<float> features({rows.rows(), cells, cells, 2 * atoms.rows()});
  float* to = features.out();
  released([&] { hsc(frame, rows, atoms, {size, cells, nonzeros, power}, threads, to); });
  return features;
}

void py_normalise_rows(const Array<float>& features, bool centre, int threads) {
  const auto rows = matrix_out(features);
  released([&] { normalise_rows(rows, centre, threads); });
}

Index colour_bin_count(ImageShape shape, int levels) {
  require(shape.channels == 3 && levels > 0 && levels <= 64,
          "expected a colour image, and 1 to 64 levels");
  return Index(levels) * levels * levels;
}

Array<float> py_colour_histograms(const Array<float>& image, const Array<float>& weights,
                                  int levels) {
  const ImageShape shape = image_shape(image, 0, 1);
  const auto rows = matrix_in(weights);
  require(rows.cols() == shape.plane(), "expected a weight for each pixel");
  const Array<float> histograms({rows.rows(), colour_bin_count(shape, levels)});
  auto to = matrix_out(histograms);
  to.setZero();
  const float* from = image.in();
  released([&] { add_colour_histograms(from, rows, levels, to); });
  return histograms;
}

Array<float> py_back_project(const Array<float>& image, Index cell, const Array<float>& table,
                             int levels) {
  const ImageShape shape = image_shape(image, 0, cell);
  const auto entries = row_in(table);
  require(entries.size() == colour_bin_count(shape, levels), "expected an entry for each colour");
  const Array<float> cells({shape.height / cell, shape.width / cell});
  const auto to = matrix_out(cells);
  const float* from = image.in();
  released([&] { back_project(from, shape, cell, entries.data(), levels, to); });
  return cells;
}

}  // namespace

void bind_features(py::module_& module) {
  module.def("hog", py_hog);
  module.def("lbp", py_lbp);
  module.def("opponent_cells", py_opponent_cells);
  module.def("pixel_patches", py_pixel_patches);
  module.def("hsc", py_hsc);
  module.def("normalise_rows", py_normalise_rows);
  module.def("colour_histograms", py_colour_histograms);
  module.def("back_project", py_back_project);
}

}  // namespace lassotrack
