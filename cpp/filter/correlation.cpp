#include "filter/correlation.hpp"

#include <complex>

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

CellRange support(MatrixIn<float> mask) {
  Index top = mask.rows(), left = mask.cols(), bottom = -1, right = -1;
  for (Index y = 0; y < mask.rows(); ++y) {
    for (Index x = 0; x < mask.cols(); ++x) {
      if (mask(y, x) == 0) continue;
      top = std::min(top, y), bottom = y, left = std::min(left, x), right = std::max(right, x);
    }
  }
  require(bottom >= 0, "the mask must not be empty");
  return {top, left, bottom - top + 1, right - left + 1};
}

}  // namespace

void blend_spectrum(MapShape shape, const float* spectrum, double x, double y, float rate,
                    float* mean) {
  std::vector<std::complex<float>> across(shape.columns), down(shape.frequency_rows());
  const auto turn = [](double cycles) { return std::polar(1.f, float(2 * kPi * cycles)); };
  for (Index u = 0; u < shape.columns; ++u) {
    across[u] = rate * turn(x * shape.signed_frequency(u) / shape.columns);
  }
  for (Index v = 0; v < shape.frequency_rows(); ++v) down[v] = turn(y * v / shape.rows);
  for_each_frequency(shape, [&](Index v, Index u, Index at) {
    combine(shape, 1 - rate, mean + at, down[v] * across[u], spectrum + at);
  });
}

void solve_filter(MapShape shape, const float* spectrum, MatrixIn<float> mask, double sigma,
                  const std::vector<float>& penalties, float* filter) {
  const auto cells = float(shape.rows * shape.columns);
  const Row<float> down = gaussian_spectrum(shape.rows, sigma);
  const Row<float> across = gaussian_spectrum(shape.columns, sigma);
  const CellRange range = support(mask);
  const Matrix<float> weights = mask.block(range.top, range.left, range.rows, range.columns);
  Dft dft(shape, range);
  Matrix<float> confined(weights.size(), shape.channels);
  RowOut<float> f(filter, shape.spectrum_size());
  Row<float> h;  // over the penalty of the step at hand
  f.setZero();
  for (size_t step = 0; step < penalties.size(); ++step) {
    // With p = g − h/γ, which f holds here, the step is f = p + X·(y − Xᴴp)/(XᴴX + T·γ).
    const float penalty = penalties[step];
    for_each_frequency(shape, [&](Index v, Index u, Index at) {
      const float* x = spectrum + at;
      std::complex<float> miss = down[v] * across[u];
      if (step > 0) miss -= inner(shape, x, filter + at);
      combine(shape, 1, filter + at, miss / (inner(shape, x, x).real() + cells * penalty), x);
    });
    if (step + 1 == penalties.size()) break;
    if (step == 0) {
      h = f;
    } else {
      h += f;
    }
    dft.inverse(h.data(), confined.data());
    for (Index cell = 0; cell < weights.size(); ++cell) confined.row(cell) *= weights(cell);
    dft.forward(confined.data(), filter);
    h = (h - f) * (penalty / penalties[step + 1]);
    f -= h;
  }
}

void filter_response(MapShape shape, const float* filter, const float* spectrum,
                     MatrixOut<float> response) {
  Matrix<float> products(shape.frequency_rows(), 2 * shape.columns);
  for_each_frequency(shape, [&](Index v, Index u, Index at) {
    const std::complex<float> product = inner(shape, filter + at, spectrum + at);
    products(v, u) = product.real(), products(v, shape.columns + u) = product.imag();
  });
  inverse_dft(in(products), response);
}

}  // namespace lassotrack
