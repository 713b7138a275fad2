#include "filter/dft.hpp"

#include <cmath>

#include "base/gemm.hpp"

namespace lassotrack {
namespace {

// exp(−2πi·frequency·position / side) for cells [first, first + count), as two matrices.
std::pair<Matrix<float>, Matrix<float>> waves(Index side, Index frequencies, Index first,
                                              Index count) {
  const Eigen::ArrayXf angles =
      Eigen::ArrayXf::LinSpaced(side, 0, side - 1) * float(2 * kPi / side);
  const Eigen::ArrayXf cosines = angles.cos(), sines = -angles.sin();
  Matrix<float> real(frequencies, count), imaginary(frequencies, count);
  for (Index frequency = 0; frequency < frequencies; ++frequency) {
    Index phase = frequency * (first + side - side / 2) % side;
    for (Index i = 0; i < count; ++i) {
      real(frequency, i) = cosines[phase], imaginary(frequency, i) = sines[phase];
      phase += frequency - (phase + frequency >= side ? side : 0);
    }
  }
  return {real, imaginary};
}

Matrix<float> vertical_waves(Index side, Index first, Index count) {
  const auto [real, imaginary] = waves(side, side / 2 + 1, first, count);
  Matrix<float> interleaved(real.rows(), 2 * count);
  interleaved << real, imaginary;
  return MatrixIn<float>(interleaved.data(), 2 * real.rows(), count);
}

Matrix<float> horizontal_waves(Index side, Index first, Index count) {
  const auto [real, imaginary] = waves(side, side, first, count);
  Matrix<float> complex(2 * side, 2 * count);
  complex << real, -imaginary, imaginary, real;
  return complex;
}

// Every frequency row but the first also stands for its mirror image.
Matrix<float> inverse_of_vertical(const Matrix<float>& vertical, Index cells) {
  Matrix<float> inverse = vertical.transpose() * (2.f / float(cells));
  inverse.leftCols(2) /= 2;
  return inverse;
}

void apply(const Matrix<float>& waves, const float* from, float* to, Index width) {
  multiply<float>({waves.data(), waves.cols()}, {from, width}, {to, width}, waves.rows(),
                  waves.cols(), width);
}

}  // namespace

Dft::Dft(MapShape shape, CellRange range)
    : shape_(shape),
      range_(range),
      vertical_(vertical_waves(shape.rows, range.top, range.rows)),
      horizontal_(horizontal_waves(shape.columns, range.left, range.columns)),
      halfway_(shape.frequency_rows(), 2 * range.columns * shape.channels) {}

void Dft::forward(const float* cells, float* spectrum) {
  apply(vertical_, cells, halfway_.data(), range_.columns * shape_.channels);
  for (Index v = 0; v < shape_.frequency_rows(); ++v) {
    apply(horizontal_, halfway_.row(v).data(), spectrum + 2 * v * shape_.line(), shape_.channels);
  }
}

void Dft::inverse(const float* spectrum, float* cells) {
  const Matrix<float> horizontal = horizontal_.transpose();
  for (Index v = 0; v < shape_.frequency_rows(); ++v) {
    apply(horizontal, spectrum + 2 * v * shape_.line(), halfway_.row(v).data(), shape_.channels);
  }
  apply(inverse_of_vertical(vertical_, shape_.rows * shape_.columns), halfway_.data(), cells,
        range_.columns * shape_.channels);
}

void inverse_dft(MatrixIn<float> spectrum, MatrixOut<float> map) {
  const Matrix<float> halfway = spectrum * horizontal_waves(map.cols(), 0, map.cols());
  map.noalias() = inverse_of_vertical(vertical_waves(map.rows(), 0, map.rows()), map.size()) *
                  MatrixIn<float>(halfway.data(), 2 * halfway.rows(), map.cols());
}

}  // namespace lassotrack
