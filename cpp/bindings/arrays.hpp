// Views of NumPy arrays, checked for type, order and rank. The core checks how their shapes agree.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>

#include "image/planes.hpp"

namespace lassotrack {

namespace py = pybind11;
using namespace py::literals;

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
  Released();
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

// A new array that takes over the matrix's memory.
template <class Scalar>
Array<Scalar> array_of(Matrix<Scalar> matrix) {
  auto* owned = new Matrix<Scalar>(std::move(matrix));
  const py::capsule owner(owned, [](void* held) { delete static_cast<Matrix<Scalar>*>(held); });
  return py::reinterpret_borrow<Array<Scalar>>(
      py::array_t<Scalar>({owned->rows(), owned->cols()}, owned->data(), owner));
}

// Reads a setting from the attribute of that name, as whatever type it is assigned to.
struct Setting {
  py::object value;
  template <class Value>
  operator Value() const {
    try {
      return value.cast<Value>();
    } catch (const py::cast_error&) {
      throw py::type_error("a setting cannot be " + std::string(py::repr(value)));
    }
  }
};

inline auto settings_of(const py::object& source) {
  return [source](const char* name) { return Setting{source.attr(name)}; };
}

// The black and white levels, as in Frame.
using Levels = std::pair<float, float>;

Frame frame_in(const py::array& array, Levels levels);

// The shape of a planar image with `leading` axes before it, whose sides are multiples of `cell`.
ImageShape image_shape(const Array<float>& images, Index leading, Index cell);

void bind_coding(py::module_& module);
void bind_features(py::module_& module);
void bind_filter(py::module_& module);
void bind_image(py::module_& module);
void bind_learning(py::module_& module);
void bind_likelihood(py::module_& module);
void bind_observer(py::module_& module);
void bind_network(py::module_& module);
void bind_tracking(py::module_& module);

}  // namespace lassotrack

// Signatures, and so the generated stub, give an array's dtype.
template <class Scalar>
struct pybind11::detail::handle_type_name<lassotrack::Array<Scalar>> {
  static constexpr auto name =
      const_name("numpy.typing.NDArray[") + npy_format_descriptor<Scalar>::name + const_name("]");
};
