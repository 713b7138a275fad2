#include "filter/correlation.hpp"

#include <complex>

#include "base/buffer.hpp"
#include "base/simd.hpp"

namespace lassotrack {
namespace {

constexpr Index kStep = kLanes<float>;

// Calls visit(v, u, at) for each frequency, whose channels have their real parts from `at` and
// their imaginary parts one line further on.
template <class Visit>
void for_each_frequency(MapShape shape, Visit visit) {
  for (Index v = 0; v < shape.frequency_rows(); ++v) {
    for (Index u = 0; u < shape.columns; ++u) {
      visit(v, u, 2 * v * shape.line() + u * shape.channels);
    }
  }
}

// Σ conj(a)·b over the channels of one frequency.
EIGEN_ALWAYS_INLINE std::complex<float> inner(MapShape shape, const float* a, const float* b) {
  auto real = broadcast(0.f), imaginary = real;
  for (Index c = 0, line = shape.line(); c < shape.channels; c += kStep) {
    const auto a_re = load(a + c), a_im = load(a + line + c);
    const auto b_re = load(b + c), b_im = load(b + line + c);
    real = simd::pmadd(a_re, b_re, simd::pmadd(a_im, b_im, real));
    imaginary = simd::pmadd(a_re, b_im, simd::pnmadd(a_im, b_re, imaginary));
  }
  return {simd::predux(real), simd::predux(imaginary)};
}

// Σ |a|² over the channels of one frequency.
EIGEN_ALWAYS_INLINE float energy(MapShape shape, const float* a) {
  auto sum = broadcast(0.f);
  for (Index c = 0, line = shape.line(); c < shape.channels; c += kStep) {
    const auto re = load(a + c), im = load(a + line + c);
    sum = simd::pmadd(re, re, simd::pmadd(im, im, sum));
  }
  return simd::predux(sum);
}

// to = keep · to + factor · from, over the channels of one frequency.
EIGEN_ALWAYS_INLINE void combine(MapShape shape, float keep, float* to, std::complex<float> factor,
                                 const float* from) {
  const auto old = broadcast(keep), re = broadcast(factor.real()), im = broadcast(factor.imag());
  for (Index c = 0, line = shape.line(); c < shape.channels; c += kStep) {
    const auto from_re = load(from + c), from_im = load(from + line + c);
    const auto to_re = simd::pmul(old, load(to + c)), to_im = simd::pmul(old, load(to + line + c));
    store(to + c, simd::pmadd(re, from_re, simd::pnmadd(im, from_im, to_re)));
    store(to + line + c, simd::pmadd(re, from_im, simd::pmadd(im, from_re, to_im)));
  }
}

// The DFT of a Gaussian of height 1 at the central cell.
Row<float> gaussian_spectrum(Index side, double sigma) {
  const auto half = float(side / 2);
  const Eigen::ArrayXf positions = Eigen::ArrayXf::LinSpaced(side, -half, half);
  const Eigen::ArrayXf gaussian = (-0.5f * (positions / float(sigma)).square()).exp();
  Row<float> spectrum(side);
  for (Index u = 0; u < side; ++u) {
    spectrum[u] = (gaussian * (positions * float(2 * kPi * u / side)).cos()).sum();
  }
  return spectrum;
}

// A single channel's spectrum, with value(v, u, at) at each frequency.
template <class Value>
Matrix<float> plane_spectrum(MapShape shape, Value value) {
  Matrix<float> plane(shape.frequency_rows(), 2 * shape.columns);
  for_each_frequency(shape, [&](Index v, Index u, Index at) {
    const std::complex<float> z = value(v, u, at);
    plane(v, u) = z.real(), plane(v, shape.columns + u) = z.imag();
  });
  return plane;
}

}  // namespace

Correlator::Correlator(MapShape shape, double sigma, Index support_rows, Index support_columns)
    : shape_(shape),
      support_rows_(support_rows),
      support_columns_(support_columns),
      whole_(shape),
      support_(shape, support_rows, support_columns),
      plane_(shape.rows, shape.columns),
      ideal_down_(gaussian_spectrum(shape.rows, sigma)),
      ideal_across_(gaussian_spectrum(shape.columns, sigma)) {
  require(sigma > 1e-6 && sigma < 1e6, "sigma must be from 1e-6 to 1e6 cells, not ", sigma);
}

void Correlator::blend(const float* spectrum, double x, double y, float rate, float* mean) const {
  require(std::abs(x) + std::abs(y) < 1e6 && rate >= 0 && rate <= 1,
          "expected a finite shift and a rate in 0..1, not ", x, ", ", y, " and ", rate);
  const MapShape shape = shape_;
  std::vector<std::complex<float>> across(shape.columns), down(shape.frequency_rows());
  const auto turn = [](double cycles) { return std::polar(1.f, float(2 * kPi * cycles)); };
  for (Index u = 0; u < shape.columns; ++u) {
    across[u] = rate * turn(x * shape.signed_frequency(u) / shape.columns);
  }
  for (Index v = 0; v < shape.frequency_rows(); ++v) down[v] = turn(y * v / shape.rows);
  for_each_frequency(shape, [&](Index v, Index u, Index at) {
    const auto a = down[v], b = across[u];  // std::complex's product checks for infinities
    combine(shape, 1 - rate, mean + at,
            {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()},
            spectrum + at);
  });
}

// The first f is X times a real gain, so it needs no array of its own. With r the ratio of the
// penalties, p = g − h/γ is (1 + r)·g − r·f, and the second f is p + X·(y − Xᴴp)/(XᴴX + T·γ).
void Correlator::solve(const float* spectrum, MatrixIn<float> mask, float first_penalty,
                       float second_penalty, float* filter, MatrixOut<float> response) const {
  require(mask.rows() == support_rows_ && mask.cols() == support_columns_, "the mask is ",
          mask.rows(), "x", mask.cols(), ", but the support is ", support_rows_, "x",
          support_columns_);
  const MapShape shape = shape_;
  const auto cells = float(shape.rows * shape.columns);
  const float ratio = first_penalty / second_penalty;
  Matrix<float> energies(shape.frequency_rows(), shape.columns),
      gains(energies.rows(), shape.columns);
  for_each_frequency(shape, [&](Index v, Index u, Index at) {
    energies(v, u) = energy(shape, spectrum + at);
    gains(v, u) = ideal_down_[v] * ideal_across_[u] / (energies(v, u) + cells * first_penalty);
    const auto gain = broadcast(gains(v, u));
    for (Index c = at, line = shape.line(); c < at + shape.channels; c += kStep) {
      store(filter + c, simd::pmul(gain, load(spectrum + c)));
      store(filter + line + c, simd::pmul(gain, load(spectrum + line + c)));
    }
  });
  Buffer scratch(mask.size() * shape.channels);
  MatrixOut<float> confined(scratch.data(), mask.size(), shape.channels);
  support_.inverse(filter, confined.data());
  for (Index cell = 0; cell < mask.size(); ++cell) confined.row(cell) *= (1 + ratio) * mask(cell);
  support_.forward(confined.data(), filter);
  const Matrix<float> own = plane_spectrum(shape, [&](Index v, Index u, Index at) {
    const float power = energies(v, u), back = ratio * gains(v, u);
    const std::complex<float> reached = inner(shape, spectrum + at, filter + at) - back * power;
    const std::complex<float> step =
        (ideal_down_[v] * ideal_across_[u] - reached) * (1 / (power + cells * second_penalty));
    combine(shape, 1, filter + at, step - back, spectrum + at);
    return std::conj(reached + step * power);
  });
  plane_.inverse(in(own), response);
}

void Correlator::respond(const float* filter, const float* spectrum,
                         MatrixOut<float> response) const {
  const MapShape shape = shape_;
  const Matrix<float> products = plane_spectrum(
      shape, [&](Index, Index, Index at) { return inner(shape, filter + at, spectrum + at); });
  plane_.inverse(in(products), response);
}

void Correlator::respond_unconfined(const float* mean, float penalty, const float* spectrum,
                                    MatrixOut<float> response) const {
  const MapShape shape = shape_;
  const float ridge = float(shape.rows * shape.columns) * penalty;
  const Matrix<float> products = plane_spectrum(shape, [&](Index v, Index u, Index at) {
    return inner(shape, mean + at, spectrum + at) *
           (ideal_down_[v] * ideal_across_[u] / (energy(shape, mean + at) + ridge));
  });
  plane_.inverse(in(products), response);
}

}  // namespace lassotrack
