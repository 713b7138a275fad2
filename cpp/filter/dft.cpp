#include "filter/dft.hpp"

#include <cmath>

#include "base/buffer.hpp"

namespace lassotrack {
namespace {

double phase(Index frequency, Index position, Index side) {
  return 2 * kPi * double(frequency * position % side) / double(side);
}

MapShape checked(MapShape shape, Index rows, Index columns) {
  require(shape.rows % 2 == 1 && shape.columns % 2 == 1 && shape.channels > 0 &&
              shape.channels % kChannelMultiple == 0 &&
              std::max(shape.rows, shape.columns) < 2048 && shape.channels < 1 << 20,
          "a map must have odd sides under 2048, and a multiple of ", kChannelMultiple,
          " channels, not ", shape.rows, "x", shape.columns, "x", shape.channels);
  require(rows % 2 == 1 && columns % 2 == 1 && rows <= shape.rows && columns <= shape.columns, rows,
          "x", columns, " cells cannot be centred in a map of ", shape.rows, "x", shape.columns);
  return shape;
}

// Rows of `width` floats, each a stride from the last; a stride may be negative.
void apply(const Matrix<float>& waves, Strided<const float> from, Strided<float> to, Index width) {
  multiply<float>({waves.data(), waves.cols()}, from, to, waves.rows(), waves.cols(), width);
}

// (a, b) becomes (a + b, a − b).
EIGEN_ALWAYS_INLINE void butterfly(float* a, float* b, Index count) {
  for (Index i = 0; i < count; i += kLanes<float>) {
    const auto first = load(a + i), second = load(b + i);
    store(a + i, simd::padd(first, second)), store(b + i, simd::psub(first, second));
  }
}

// Leaves the even part of each axis after the centre, and the odd part before it. Done to half of
// each part, it gives the map again.
void fold(float* centre, Index rows, Index columns, Index channels) {
  const Index line = columns * channels, half = columns / 2 * channels;
  const auto fold_line = [&](float* middle) {
    for (Index at = channels; at <= half; at += channels)
      butterfly(middle + at, middle - at, channels);
  };
  fold_line(centre);
  for (Index y = 1; y <= rows / 2; ++y) {
    butterfly(centre + y * line - half, centre - y * line - half, line);
    fold_line(centre + y * line), fold_line(centre - y * line);
  }
}

}  // namespace

Dft::Waves::Waves(Index side, Index cells)
    : cosines(side / 2 + 1, cells / 2 + 1), sines(side / 2, cells / 2) {
  for (Index frequency = 0; frequency <= side / 2; ++frequency) {
    for (Index distance = 0; distance <= cells / 2; ++distance) {
      const double angle = phase(frequency, distance, side);
      cosines(frequency, distance) = float(std::cos(angle));
      if (frequency > 0 && distance > 0)
        sines(frequency - 1, distance - 1) = float(-std::sin(angle));
    }
  }
  // Every frequency but zero also stands for its mirror image.
  inverse_cosines = cosines.transpose() * (2 / float(side));
  inverse_cosines.col(0) /= 2;
  inverse_sines = sines.transpose() * (2 / float(side));
}

Dft::Dft(MapShape shape, Index rows, Index columns)
    : shape_(checked(shape, rows, columns)),
      rows_(rows),
      columns_(columns),
      vertical_(shape.rows, rows),
      horizontal_(shape.columns, columns) {}

// With C and S the transforms of the even and odd parts, frequency (v, ±u) is
// (C + iS)ᵥ(C ± iS)ᵤ = CC ∓ SS + i(SC ± CS).
void Dft::forward(float* cells, float* spectrum) const {
  const Index channels = shape_.channels, line = columns_ * channels, wide = shape_.line();
  const Index half = columns_ / 2 * channels, count = shape_.frequency_rows();
  float* const middle = cells + rows_ / 2 * line;
  fold(middle + half, rows_, columns_, channels);
  Buffer halfway(2 * count * line);
  std::fill_n(halfway.data() + line, line, 0.f);
  apply(vertical_.cosines, {middle, line}, {halfway.data(), 2 * line}, line);
  if (count > 1)
    apply(vertical_.sines, {middle - line, -line}, {halfway.data() + 3 * line, 2 * line}, line);
  for (Index v = 0; v < count; ++v) {
    const float *even = halfway.data() + 2 * v * line + half, *odd = even + line;
    float *real = spectrum + 2 * v * wide, *imaginary = real + wide;
    apply(horizontal_.cosines, {even, channels}, {real, channels}, channels);
    apply(horizontal_.cosines, {odd, channels}, {imaginary, channels}, channels);
    if (shape_.columns == 1) continue;
    apply(horizontal_.sines, {odd - channels, -channels}, {real + wide - channels, -channels},
          channels);
    apply(horizontal_.sines, {even - channels, -channels}, {imaginary + wide - channels, -channels},
          channels);
    for (Index at = channels; 2 * at < wide; at += channels) {
      for (Index c = 0; c < channels; c += kLanes<float>) {
        const auto cc = load(real + at + c), ss = load(real + wide - at + c);
        store(real + at + c, simd::psub(cc, ss)), store(real + wide - at + c, simd::padd(cc, ss));
      }
      butterfly(imaginary + at, imaginary + wide - at, channels);
    }
  }
}

void Dft::inverse(const float* spectrum, float* cells) const {
  const Index channels = shape_.channels, line = columns_ * channels, wide = shape_.line();
  const Index half = columns_ / 2 * channels, count = shape_.frequency_rows();
  Buffer halfway(2 * count * line), parts(2 * wide);
  float *const real = parts.data(), *const imaginary = real + wide;
  for (Index v = 0; v < count; ++v) {
    const float* from = spectrum + 2 * v * wide;
    std::copy_n(from, channels, real), std::copy_n(from + wide, channels, imaginary);
    const auto one_half = broadcast(0.5f);
    for (Index at = channels; 2 * at < wide; at += channels) {
      for (Index c = 0; c < channels; c += kLanes<float>) {
        const Index plus = at + c, minus = wide - at + c;
        const auto re_plus = simd::pmul(one_half, load(from + plus)), re_minus = load(from + minus);
        const auto im_plus = simd::pmul(one_half, load(from + wide + plus));
        const auto im_minus = load(from + wide + minus);
        store(real + plus, simd::pmadd(one_half, re_minus, re_plus));
        store(real + minus, simd::pmsub(one_half, re_minus, re_plus));
        store(imaginary + plus, simd::pmadd(one_half, im_minus, im_plus));
        store(imaginary + minus, simd::pnmadd(one_half, im_minus, im_plus));
      }
    }
    float *even = halfway.data() + 2 * v * line + half, *odd = even + line;
    apply(horizontal_.inverse_cosines, {real, channels}, {even, channels}, channels);
    apply(horizontal_.inverse_cosines, {imaginary, channels}, {odd, channels}, channels);
    if (columns_ == 1) continue;
    apply(horizontal_.inverse_sines, {real + wide - channels, -channels},
          {odd - channels, -channels}, channels);
    apply(horizontal_.inverse_sines, {imaginary + wide - channels, -channels},
          {even - channels, -channels}, channels);
  }
  float* const middle = cells + rows_ / 2 * line;
  apply(vertical_.inverse_cosines, {halfway.data(), 2 * line}, {middle, line}, line);
  if (rows_ > 1)
    apply(vertical_.inverse_sines, {halfway.data() + 3 * line, 2 * line}, {middle - line, -line},
          line);
  fold(middle + half, rows_, columns_, channels);
}

PlaneDft::PlaneDft(Index rows, Index columns)
    : vertical_(rows, 2 * (rows / 2 + 1)),
      horizontal_(Matrix<float>::Zero(2 * columns, 2 * round_up(columns, kPanel<float>))) {
  for (Index y = 0; y < rows; ++y) {
    for (Index v = 0; v <= rows / 2; ++v) {
      const double angle = phase(v, y - rows / 2, rows);
      const double scale = (v == 0 ? 1.0 : 2.0) / double(rows * columns);
      vertical_(y, 2 * v) = float(scale * std::cos(angle));
      vertical_(y, 2 * v + 1) = float(-scale * std::sin(angle));
    }
  }
  const Index padded = horizontal_.cols() / 2;
  for (Index u = 0; u < columns; ++u) {
    for (Index x = 0; x < columns; ++x) {
      const double angle = phase(u, x - columns / 2, columns);
      horizontal_(u, x) = horizontal_(columns + u, padded + x) = float(std::cos(angle));
      horizontal_(u, padded + x) = float(std::sin(angle));
      horizontal_(columns + u, x) = float(-std::sin(angle));
    }
  }
}

void PlaneDft::inverse(MatrixIn<float> spectrum, MatrixOut<float> map) const {
  require(map.rows() == vertical_.rows() && 2 * map.cols() == horizontal_.rows() &&
              2 * spectrum.rows() == vertical_.cols() && spectrum.cols() == 2 * map.cols(),
          "a spectrum of ", spectrum.rows(), "x", spectrum.cols(), " and a map of ", map.rows(),
          "x", map.cols(), " do not fit the plan");
  const Index padded = horizontal_.cols() / 2;
  Matrix<float> halfway(spectrum.rows(), 2 * padded), wide(map.rows(), padded);
  multiply<float>({spectrum.data(), spectrum.cols()}, {horizontal_.data(), 2 * padded},
                  {halfway.data(), 2 * padded}, spectrum.rows(), spectrum.cols(), 2 * padded);
  apply(vertical_, {halfway.data(), padded}, {wide.data(), padded}, padded);
  map = wide.leftCols(map.cols());
}

}  // namespace lassotrack
