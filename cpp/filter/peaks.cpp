#include "filter/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lassotrack {
namespace {

// A map's Fourier series is interpolated with Dirichlet's kernel, sin(πd) / (side · sin(πd / side))
// at distance d. The cells' sines are tabulated, so that a position needs only its own.
class Dirichlet {
 public:
  explicit Dirichlet(Index side) : sines_(side), cosines_(side), signs_(side) {
    const double angle = kPi / double(side), cos = std::cos(angle), sin = std::sin(angle);
    double real = 1, imaginary = 0;
    for (Index i = 0, middle = side / 2; i <= middle; ++i) {
      sines_[middle + i] = imaginary, sines_[middle - i] = -imaginary;
      cosines_[middle + i] = cosines_[middle - i] = real;
      signs_[middle + i] = signs_[middle - i] = i % 2 == 0 ? -1 : 1;
      imaginary = std::exchange(real, real * cos - imaginary * sin) * sin + imaginary * cos;
    }
  }

  // Rows of weights for position − gap, position and position + gap.
  void around(double position, double gap, Matrix<float>& weights) const {
    const auto side = double(sines_.size());
    weights.resize(3, sines_.size());
    for (int i = 0; i < 3; ++i) {
      double at = position + (i - 1) * gap;
      if (std::abs(at - std::round(at)) < 1e-6) at += 2e-6;  // off the kernel's 0/0
      const double cos = std::cos(kPi * at / side), sin = std::sin(kPi * at / side);
      // The weights add up to 1, which gives the numerator.
      weights.row(i) = signs_ / (sines_ * cos - cosines_ * sin).cast<float>();
      const float total = (weights.row(i).array() * 1.f).sum();
      weights.row(i) *= 1 / total;
    }
  }

 private:
  Eigen::ArrayXd sines_, cosines_;
  Eigen::ArrayXf signs_;
};

// The top of the parabola through three values one apart, no further out than they are.
double vertex(double before, double at, double after) {
  const double bend = 2 * at - before - after;
  if (!(bend > 0 && std::isfinite(bend))) return after > before ? 1 : after < before ? -1 : 0;
  return std::clamp((after - before) / (2 * bend), -1.0, 1.0);
}

}  // namespace

Peak refine_peak(MatrixIn<float> map, double x, double y) {
  require(map.rows() % 2 == 1 && map.cols() % 2 == 1, "a map must have odd sides, not ", map.cols(),
          "x", map.rows());
  const Dirichlet down(map.rows()), across(map.cols());
  double value = 0;
  Matrix<float> vertical, horizontal, lines;
  for (const double gap : {0.5, 0.25, 0.1}) {
    down.around(y, gap, vertical), across.around(x, gap, horizontal);
    lines.noalias() = vertical.lazyProduct(map);
    const Eigen::Matrix3f near = lines.lazyProduct(horizontal.transpose());
    x += gap * vertex(near(1, 0), near(1, 1), near(1, 2));
    y += gap * vertex(near(0, 1), near(1, 1), near(2, 1));
    value = near.maxCoeff();
  }
  return {x, y, value};
}

float value_near(MatrixIn<float> map, double x, double y) {
  if (std::min(map.rows(), map.cols()) < 5) return map.maxCoeff();
  const auto corner = [](double at, Index side) {
    return Index(std::clamp(std::round(at) + double(side / 2 - 1), 1.0, double(side - 4)));
  };
  Index row, column;
  const Index top = corner(y, map.rows()), left = corner(x, map.cols());
  const float value = map.block<3, 3>(top, left).maxCoeff(&row, &column);
  row += top, column += left;
  const auto rise = [value](float before, float after) {
    const auto at = float(std::clamp(vertex(before, value, after), -0.5, 0.5));
    return std::max(at * (after - before) / 2 + at * at * (after + before - 2 * value) / 2, 0.f);
  };
  return value + rise(map(row, column - 1), map(row, column + 1)) +
         rise(map(row - 1, column), map(row + 1, column));
}

std::vector<Peak> find_peaks(MatrixIn<float> map, Index count, double spacing) {
  const Index rows = map.rows(), columns = map.cols();
  require(map.size() > 0, "an empty map has no peaks");
  Matrix<float> tallest = map;  // of each cell and those above and below it
  tallest.topRows(rows - 1) = tallest.topRows(rows - 1).cwiseMax(map.bottomRows(rows - 1));
  tallest.bottomRows(rows - 1) = tallest.bottomRows(rows - 1).cwiseMax(map.topRows(rows - 1));
  std::vector<Peak> maxima;
  for (Index y = 0; y < rows; ++y) {
    const float* near = tallest.row(y).data();
    for (Index x = 0; x < columns; ++x) {
      const float value = map(y, x);
      const float most =
          std::max({near[std::max<Index>(x - 1, 0)], near[x], near[std::min(x + 1, columns - 1)]});
      if ((value > 0) & (value >= most))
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
