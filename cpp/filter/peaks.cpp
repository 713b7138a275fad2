#include "filter/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace lassotrack {
namespace {

// Interpolates a periodic signal with Dirichlet's kernel, sin(πd) / (side · sin(πd / side)) at
// distance d. The cells' sines are tabulated, so that a position needs only its own.
class Dirichlet {
 public:
  explicit Dirichlet(Index side) : sines_(side), cosines_(side), signs_(side) {
    const std::complex<double> step = std::polar(1.0, kPi / double(side));
    std::complex<double> turn = std::polar(1.0, -kPi * double(side / 2) / double(side));
    for (Index i = 0; i < side; ++i, turn *= step) {
      sines_[i] = turn.imag(), cosines_[i] = turn.real();
      signs_[i] = (i - side / 2) % 2 == 0 ? -1 : 1;
    }
  }

  // Rows of weights for position − gap, position and position + gap.
  Matrix<float> around(double position, double gap) const {
    const auto side = double(sines_.size());
    Matrix<float> weights(3, sines_.size());
    for (int i = 0; i < 3; ++i) {
      double at = position + (i - 1) * gap;
      if (std::abs(at - std::round(at)) < 1e-6) at += 2e-6;  // off the kernel's 0/0
      const std::complex<double> turn = std::polar(side, kPi * at / side);
      const auto below = sines_ * turn.real() - cosines_ * turn.imag();
      weights.row(i) = (std::sin(kPi * at) * signs_ / below).cast<float>();
    }
    return weights;
  }

 private:
  Eigen::ArrayXd sines_, cosines_, signs_;
};

// The top of the parabola through three values one apart, no further out than they are.
double vertex(double before, double at, double after) {
  const double bend = 2 * at - before - after;
  if (!(bend > 0)) return after > before ? 1 : after < before ? -1 : 0;
  return std::clamp((after - before) / (2 * bend), -1.0, 1.0);
}

}  // namespace

Peak refine_peak(MatrixIn<float> map, double x, double y) {
  const Dirichlet down(map.rows()), across(map.cols());
  double value = 0;
  for (const double gap : {0.5, 0.25, 0.1}) {
    const Matrix<float> lines = down.around(y, gap).lazyProduct(map);
    const Eigen::Matrix3f near = lines.lazyProduct(across.around(x, gap).transpose());
    x += gap * vertex(near(1, 0), near(1, 1), near(1, 2));
    y += gap * vertex(near(0, 1), near(1, 1), near(2, 1));
    value = near.maxCoeff();
  }
  return {x, y, value};
}

std::vector<Peak> find_peaks(MatrixIn<float> map, Index count, double spacing) {
  const Index rows = map.rows(), columns = map.cols();
  std::vector<Peak> maxima;
  for (Index y = 0; y < rows; ++y) {
    const Index above = std::max<Index>(y - 1, 0), height = std::min(y + 2, rows) - above;
    for (Index x = 0; x < columns; ++x) {
      const Index left = std::max<Index>(x - 1, 0), right = std::min(x + 1, columns - 1);
      const float value = map(y, x);
      if (!(value > 0) || value < map(y, left) || value < map(y, right)) continue;
      if (value < map.block(above, left, height, right - left + 1).maxCoeff()) continue;
      maxima.push_back({double(x - columns / 2), double(y - rows / 2), value});
    }
  }
  std::stable_sort(maxima.begin(), maxima.end(),
                   [](const Peak& a, const Peak& b) { return a.value > b.value; });
  std::vector<Peak> peaks;
  for (const Peak& maximum : maxima) {
    if (Index(peaks.size()) == count) break;
    const auto crowds = [&](const Peak& peak) {
      return std::hypot(peak.x - maximum.x, peak.y - maximum.y) < spacing;
    };
    if (std::none_of(peaks.begin(), peaks.end(), crowds)) {
      peaks.push_back(refine_peak(map, maximum.x, maximum.y));
    }
  }
  if (peaks.empty()) peaks.push_back({0, 0, 0});
  return peaks;
}

}  // namespace lassotrack
