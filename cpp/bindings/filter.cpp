// The correlation filter's kernels, for the tests to compare with NumPy's FFT.
#include "bindings/arrays.hpp"
#include "filter/correlation.hpp"
#include "filter/peaks.hpp"

namespace lassotrack {
namespace {

const float* spectrum_in(const Correlator& plan, const Array<float>& spectrum) {
  require(spectrum.size() == plan.shape().spectrum_size(), "the plan is for spectra of ",
          plan.shape().spectrum_size(), " values, not ", spectrum.size());
  return spectrum.in();
}

Array<float> new_spectrum(MapShape shape) {
  return Array<float>({shape.frequency_rows(), 2, shape.columns, shape.channels});
}

Array<float> py_transform(const Correlator& plan, const Array<float>& map) {
  const MapShape shape = plan.shape();
  require(map.size() == shape.rows * shape.line(), "the plan is for maps of ",
          shape.rows * shape.line(), " values, not ", map.size());
  Row<float> cells = RowIn<float>(map.in(), map.size());
  const Array<float> spectrum = new_spectrum(shape);
  plan.transform(cells.data(), spectrum.out());
  return spectrum;
}

void py_blend(const Correlator& plan, const Array<float>& mean, const Array<float>& spectrum,
              double x, double y, float rate) {
  spectrum_in(plan, mean);
  plan.blend(spectrum_in(plan, spectrum), x, y, rate, mean.out());
}

std::pair<Array<float>, Array<float>> py_solve(const Correlator& plan, const Array<float>& spectrum,
                                               const Array<float>& mask, float first_penalty,
                                               float second_penalty) {
  const Array<float> filter = new_spectrum(plan.shape()),
                     response({plan.shape().rows, plan.shape().columns});
  plan.solve(spectrum_in(plan, spectrum), matrix_in(mask), first_penalty, second_penalty,
             filter.out(), matrix_out(response));
  return {filter, response};
}

Array<float> py_respond(const Correlator& plan, const Array<float>& filter,
                        const Array<float>& spectrum) {
  const Array<float> response({plan.shape().rows, plan.shape().columns});
  plan.respond(spectrum_in(plan, filter), spectrum_in(plan, spectrum), matrix_out(response));
  return response;
}

std::vector<std::tuple<double, double, double>> py_find_peaks(const Array<float>& map, Index count,
                                                              double spacing) {
  std::vector<std::tuple<double, double, double>> peaks;
  for (const Peak& peak : find_peaks(matrix_in(map), count, spacing))
    peaks.emplace_back(peak.x, peak.y, peak.value);
  return peaks;
}

}  // namespace

void bind_filter(py::module_& module) {
  py::class_<Correlator>(module, "Correlator", "cpp/filter/correlation.hpp")
      .def(py::init([](Index rows, Index columns, Index channels, double sigma, Index support_rows,
                       Index support_columns) {
             return Correlator({rows, columns, channels}, sigma, support_rows, support_columns);
           }),
           "rows"_a, "columns"_a, "channels"_a, "sigma"_a, "support_rows"_a, "support_columns"_a)
      .def("transform", py_transform, "map"_a)
      .def("blend", py_blend, "mean"_a, "spectrum"_a, "x"_a, "y"_a, "rate"_a)
      .def("solve", py_solve, "spectrum"_a, "mask"_a, "first_penalty"_a, "second_penalty"_a)
      .def("respond", py_respond, "filter"_a, "spectrum"_a);
  module.def("find_peaks", py_find_peaks, "map"_a, "count"_a, "spacing"_a);
}

}  // namespace lassotrack
