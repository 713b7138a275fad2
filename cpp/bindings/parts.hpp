// What the bindings of the tracker's parts share.
#pragma once

#include <map>

#include "bindings/arrays.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

using WithoutGil = py::call_guard<Released>;
using StateArrays = std::map<std::string, Array<float>>;

template <class Part>
StateArrays state_of(Part& part) {
  StateArrays arrays;
  part.visit_state(StateVisitor([&](const std::string& name, MatrixOut<float> values) {
    arrays[name] = array_of(Matrix<float>(values));
  }));
  return arrays;
}

// Sets the arrays that are given, or none of them.
template <class Part>
void restore(Part& part, const StateArrays& arrays) {
  Part restored = part;
  size_t used = 0;
  restored.visit_state(StateVisitor([&](const std::string& name, MatrixOut<float> values) {
    const auto found = arrays.find(name);
    if (found == arrays.end()) return;
    const auto given = matrix_in(found->second);
    require(given.rows() == values.rows() && given.cols() == values.cols(), name, " must be ",
            values.rows(), "x", values.cols(), ", not ", given.rows(), "x", given.cols());
    require((given.array().abs() < 1e9f).all(), name, " holds NaN or values out of all proportion");
    values = given, ++used;
  }));
  require(used == arrays.size(), arrays.size() - used, " of the arrays are not part of this state");
  // Copied back in place, since another thread may be reading the part.
  std::vector<Matrix<float>> sources;
  restored.visit_state(StateVisitor(
      [&](const std::string&, MatrixOut<float> values) { sources.push_back(values); }));
  auto source = sources.begin();
  part.visit_state(
      StateVisitor([&](const std::string&, MatrixOut<float> values) { values = *source++; }));
}

// A class with `state`, `restore` and `copy`.
template <class Part>
py::class_<Part> bind_part(py::module_& module, const char* name, const char* header) {
  return py::class_<Part>(module, name, header)
      .def("state", state_of<Part>)
      .def("restore", restore<Part>, "arrays"_a)
      .def("copy", [](const Part& part) { return part; });
}

}  // namespace lassotrack
