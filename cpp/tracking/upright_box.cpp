#include "tracking/upright_box.hpp"

namespace lassotrack {

Box inner_box(const Pose& pose) {
  pose.warp();
  const double upright = std::pow(std::cos(pose.angle), 2), turned = 1 - upright,
               length = std::hypot(upright, turned);
  const double w = pose.width(), h = pose.height();
  const double width = std::hypot(w * upright, h * turned) / length,
               height = std::hypot(w * turned, h * upright) / length;
  return {pose.x - width / 2, pose.y - height / 2, width, height};
}

// Stretched to the box, `like` is a parallelogram. One of its corners then slides along the box's
// longer side until the diagonals are equal.
Pose inscribed(const Box& box, const Pose& like) {
  const Warp warp = like.warp();
  const Pose upright = Pose::of_box(box);
  const Point half = upright.warp().reach(), stretch = half / warp.reach();
  Point corners[] = {(warp.across + warp.down) / 2 * stretch,
                     (warp.across - warp.down) / 2 * stretch};
  const int along = half[0] >= half[1] ? 0 : 1;
  const int sliding = std::abs(corners[0][along]) < std::abs(corners[1][along]) ? 0 : 1;
  double& slid = corners[sliding][along];
  slid = std::copysign(
      std::sqrt(
          std::max(corners[1 - sliding].square().sum() - half[1 - along] * half[1 - along], 0.0)),
      slid);
  const Point across = corners[0] + corners[1], down = corners[0] - corners[1];
  const double width = across.matrix().norm(), height = down.matrix().norm();
  if (!(std::min(width, height) > 1e-3)) return upright;
  const double angle =
      like.angle + std::remainder(std::atan2(across[1], across[0]) - like.angle, 2 * kPi);
  return {upright.x, upright.y, std::log(width * height) / 2, std::log(width / height), angle};
}

}  // namespace lassotrack
