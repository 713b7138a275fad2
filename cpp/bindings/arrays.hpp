// Checked views of NumPy arrays. Every shape and range that the core relies on is checked in the
// bindings, so that no argument can make it read or write out of bounds.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>

#include "image/resample.hpp"

namespace lassotrack {

namespace py = pybind11;

// Arguments of this type refuse other dtypes and orders, where pybind11 would copy them silently
// and an update in place would be lost.
template <class Scalar>
class Array : public py::array {
 public:
  using Exact = py::array_t<Scalar, py::array::c_style>;
  PYBIND11_OBJECT(Array, py::array, Exact::check_)
  Array() = default;
  explicit Array(std::vector<py::ssize_t> shape) : py::array(Exact(std::move(shape))) {}

  const Scalar* in() const {
    require(reinterpret_cast<std::uintptr_t>(data()) % alignof(Scalar) == 0,
            "an array is not aligned");
    return static_cast<const Scalar*>(data());
  }
  Scalar* out() const {
    require(writeable(), "an array to be updated is read-only");
    return const_cast<Scalar*>(in());
  }
};

template <class Scalar>
MatrixIn<Scalar> matrix_in(const Array<Scalar>& array) {
  require(array.ndim() == 2 && array.shape(1) > 0, "expected a matrix with at least one column");
  return {array.in(), array.shape(0), array.shape(1)};
}

template <class Scalar>
MatrixOut<Scalar> matrix_out(const Array<Scalar>& array) {
  const MatrixIn<Scalar> view = matrix_in(array);
  return {array.out(), view.rows(), view.cols()};
}

template <class Scalar>
RowIn<Scalar> row_in(const Array<Scalar>& array) {
  require(array.ndim() == 1, "expected a vector");
  return {array.in(), array.shape(0)};
}

// Gives up the GIL for its lifetime.
class Released {
 public:
  Released() = default;
  Released(const Released&) = delete;
  ~Released();

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

// Runs `work` without the GIL. Views must be taken before it, and Python left alone inside.
template <class Work>
auto released(Work work) {
  const Released release;
  return work();
}

Frame frame_in(const py::array& array);

// The shape of a planar image with `leading` axes before it, whose sides are multiples of `cell`.
ImageShape image_shape(const Array<float>& images, Index leading, Index cell);

void bind_coding(py::module_& module);
void bind_features(py::module_& module);
void bind_filter(py::module_& module);
void bind_image(py::module_& module);
void bind_learning(py::module_& module);
void bind_likelihood(py::module_& module);

}  // namespace lassotrack
