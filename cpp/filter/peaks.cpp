#include "filter/peaks.hpp"

#include <algorithm>
#include <cmath>

namespace lassotrack {
namespace {

// Rows of weights that interpolate a periodic signal at position − gap, position and position +
// gap.
Matrix<float> dirichlet(Index side, double position, double gap) {
  Matrix<float> weights(3, side);
  const Eigen::ArrayXf cells = Eigen::ArrayXf::LinSpaced(side, -(side / 2), side / 2);
  for (int i = 0; i < 3; ++i) {
    const Eigen::ArrayXf angles = (cells - float(position + (i - 1) * gap)) * float(kPi);
    const Eigen::ArrayXf below = float(side) * (angles / float(side)).sin();
    weights.row(i) = (below.abs() < 1e-4f).select(1, angles.sin() / below);
  }
  return weights;
}

// The top of the parabola through three values one apart, no further out than they are.
double vertex(double before, double at, double after) {
  const double bend = 2 * at - before - after;
  if (!(bend > 0)) return after > before ? 1 : after < before ? -1 : 0;
  return std::clamp((after - before) / (2 * bend), -1.0, 1.0);
}

}  // namespace

Peak refine_peak(MatrixIn<float> map, double x, double y) {
  double value = 0;
  for (const double gap : {0.5, 0.25, 0.1}) {
    const Matrix<float> lines = dirichlet(map.rows(), y, gap).lazyProduct(map);
    const Eigen::Matrix3f near = lines.lazyProduct(dirichlet(map.cols(), x, gap).transpose());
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
