#include "image/pose.hpp"

namespace lassotrack {

Pose Pose::of_box(const Box& box) {
  const auto [x, y, w, h] = box;
  return {x + w / 2, y + h / 2, std::log(w * h) / 2, std::log(w / h)};
}

Warp Pose::warp() const {
  const double w = width(), h = height();
  const Point right(std::cos(angle), std::sin(angle)), below(-right[1], right[0]);
  const Warp result{{x, y}, w * right, h * (below + shear * right)};
  require((result.centre.abs() + result.reach() < 1e8).all() && std::min(w, h) > 1e-4,
          "a pose must be finite, with sides from 1e-4 to 1e8 pixels, not ", w, "x", h, " at ", x,
          ", ", y, " with angle ", angle, " and shear ", shear);
  return result;
}

Box Pose::box() const {
  const Point reach = warp().reach();
  return {x - reach[0], y - reach[1], 2 * reach[0], 2 * reach[1]};
}

Pose Pose::at(double new_x, double new_y) const {
  return {new_x, new_y, log_size, log_aspect, angle, shear};
}

Pose Pose::stretched(double across, double down) const {
  return *this + Pose{0, 0, std::log(across * down) / 2, std::log(across / down)};
}

Pose Pose::operator+(const Pose& change) const {
  return {x + change.x,
          y + change.y,
          log_size + change.log_size,
          log_aspect + change.log_aspect,
          angle + change.angle,
          shear + change.shear};
}

Pose Pose::operator*(double factor) const {
  return {factor * x,          factor * y,     factor * log_size,
          factor * log_aspect, factor * angle, factor * shear};
}

Bounds Bounds::around(const std::vector<Pose>& poses, double growth) {
  require(!poses.empty(), "expected at least one pose");
  Bounds bounds{Point::Constant(INFINITY), Point::Constant(-INFINITY)};
  for (const Pose& pose : poses) {
    const Warp warp = pose.warp();
    bounds = bounds.with(around({warp.centre, growth * warp.across, growth * warp.down}));
  }
  return bounds;
}

}  // namespace lassotrack
