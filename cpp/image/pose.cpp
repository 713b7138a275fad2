#include "image/pose.hpp"

#include <cmath>

namespace lassotrack {

std::vector<Warp> make_warps(MatrixIn<double> poses) {
  require(poses.rows() > 0 && poses.cols() == kPoseSize, "poses must be one or more rows of six");
  std::vector<Warp> warps;
  warps.reserve(poses.rows());
  for (Index i = 0; i < poses.rows(); ++i) {
    const auto pose = poses.row(i);
    const double width = std::exp(pose[2] + pose[3] / 2), height = std::exp(pose[2] - pose[3] / 2);
    const Eigen::Array2d right(std::cos(pose[4]), std::sin(pose[4])), below(-right[1], right[0]);
    const Warp warp{{pose[0], pose[1]}, width * right, height * (below + pose[5] * right)};
    require((warp.centre.abs() + warp.reach() < 1e8).all() && std::min(width, height) > 1e-4,
            "poses must be finite, with sizes between 1e-4 and 1e8 pixels");
    warps.push_back(warp);
  }
  return warps;
}

Eigen::Array2d mean_step(const std::vector<Warp>& warps, Index height, Index width) {
  Eigen::Array2d sum = Eigen::Array2d::Zero();
  for (const Warp& warp : warps) {
    sum += ((warp.across / double(width)).square() + (warp.down / double(height)).square()).sqrt();
  }
  return sum / double(warps.size());
}

Grid covering_grid(Eigen::Array2d low, Eigen::Array2d high, Eigen::Array2d anchor,
                   Eigen::Array2d step) {
  const Eigen::Array2d first = ((low - anchor) / step).floor();
  const Eigen::Array2d count = (((high - anchor) / step).ceil() - first + 1).max(2);
  const Eigen::Array2d origin = anchor + first * step;
  return {{origin[0], step[0], Index(count[0])}, {origin[1], step[1], Index(count[1])}};
}

std::pair<Eigen::Array2d, Eigen::Array2d> bounds(const std::vector<Warp>& warps, double growth) {
  Eigen::Array2d low = warps.front().centre, high = low;
  for (const Warp& warp : warps) {
    low = low.min(warp.centre - growth * warp.reach());
    high = high.max(warp.centre + growth * warp.reach());
  }
  return {low, high};
}

}  // namespace lassotrack
