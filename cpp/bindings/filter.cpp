#include "bindings/arrays.hpp"
#include "filter/correlation.hpp"
#include "filter/peaks.hpp"
#include "filter/window.hpp"

namespace lassotrack {
namespace {

MapShape checked(MapShape shape) {
  require(shape.rows % 2 == 1 && shape.columns % 2 == 1 && shape.channels > 0 &&
              shape.channels % kChannelMultiple == 0,
          "a map must have odd sides, and a multiple of 16 channels");
  return shape;
}

MapShape spectrum_shape(const Array<float>& spectrum) {
  require(spectrum.ndim() == 4 && spectrum.shape(1) == 2, "expected a spectrum");
  return checked({2 * spectrum.shape(0) - 1, spectrum.shape(2), spectrum.shape(3)});
}

MapShape common_shape(const Array<float>& first, const Array<float>& second) {
  const MapShape a = spectrum_shape(first), b = spectrum_shape(second);
  require(a.rows == b.rows && a.columns == b.columns && a.channels == b.channels,
          "the spectra disagree in shape");
  return a;
}

Array<float> new_spectrum(MapShape shape) {
  return Array<float>({shape.frequency_rows(), 2, shape.columns, shape.channels});
}

MatrixIn<float> map_in(const Array<float>& array) {
  const auto map = matrix_in(array);
  require(map.rows() % 2 == 1 && map.cols() % 2 == 1, "a map must have odd sides");
  return map;
}

Array<float> py_spectrum(const Array<float>& map) {
  require(map.ndim() == 3, "expected rows × columns × channels");
  const MapShape shape = checked({map.shape(0), map.shape(1), map.shape(2)});
  const Array<float> spectrum = new_spectrum(shape);
  const float* from = map.in();
  float* to = spectrum.out();
  released([&] { Dft(shape, {0, 0, shape.rows, shape.columns}).forward(from, to); });
  return spectrum;
}

Array<float> py_window_cells(const Array<float>& image, const Array<float>& taper, float colour) {
  const ImageShape shape = image_shape(image, 0, kWindowCell);
  const auto weights = matrix_in(taper);
  const Index rows = shape.height / kWindowCell, columns = shape.width / kWindowCell;
  require(shape.channels == 3 && weights.rows() == rows && weights.cols() == columns,
          "expected a colour window, and a taper for each cell");
  const Array<float> cells({rows, columns, kWindowChannels});
  const float* from = image.in();
  float* to = cells.out();
  released([&] { window_cells(from, weights, colour, to); });
  return cells;
}

void py_blend_spectrum(const Array<float>& mean, const Array<float>& spectrum, double x, double y,
                       float rate) {
  const MapShape shape = common_shape(mean, spectrum);
  require(std::abs(x) + std::abs(y) < 1e6, "the shift must be finite");
  const float* from = spectrum.in();
  float* to = mean.out();
  released([&] { blend_spectrum(shape, from, x, y, rate, to); });
}

Array<float> py_solve_filter(const Array<float>& spectrum, const Array<float>& mask, double sigma,
                             const std::vector<float>& penalties) {
  const MapShape shape = spectrum_shape(spectrum);
  const auto weights = matrix_in(mask);
  require(weights.rows() == shape.rows && weights.cols() == shape.columns,
          "the mask and the spectrum disagree in shape");
  const Array<float> filter = new_spectrum(shape);
  const float* from = spectrum.in();
  float* to = filter.out();
  released([&] { solve_filter(shape, from, weights, sigma, penalties, to); });
  return filter;
}

Array<float> py_filter_response(const Array<float>& filter, const Array<float>& spectrum) {
  const MapShape shape = common_shape(filter, spectrum);
  const Array<float> response({shape.rows, shape.columns});
  const float *first = filter.in(), *second = spectrum.in();
  const auto to = matrix_out(response);
  released([&] { filter_response(shape, first, second, to); });
  return response;
}

Array<double> py_find_peaks(const Array<float>& map, Index count, double spacing) {
  const std::vector<Peak> found = find_peaks(map_in(map), count, spacing);
  const Array<double> peaks({Index(found.size()), 3});
  auto rows = matrix_out(peaks);
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) << found[i].x, found[i].y, found[i].value;
  return peaks;
}

std::tuple<double, double, double> py_refine_peak(const Array<float>& map, double x, double y) {
  const Peak peak = refine_peak(map_in(map), x, y);
  return {peak.x, peak.y, peak.value};
}

}  // namespace

void bind_filter(py::module_& module) {
  module.def("window_cells", py_window_cells);
  module.def("spectrum", py_spectrum);
  module.def("blend_spectrum", py_blend_spectrum);
  module.def("solve_filter", py_solve_filter);
  module.def("filter_response", py_filter_response);
  module.def("find_peaks", py_find_peaks);
  module.def("refine_peak", py_refine_peak);
}

}  // namespace lassotrack
