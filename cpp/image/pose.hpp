// Where a target is in a frame, and how it is sized and turned.
#pragma once

#include <array>
#include <cmath>

#include "base/types.hpp"

namespace lassotrack {

using Point = Eigen::Array2d;

// Left, top, width and height.
using Box = std::array<double, 4>;

// Maps a point (u, v) of the square [−½, ½]² to centre + u · across + v · down in the frame.
struct Warp {
  Point centre, across, down;

  Point at(double u, double v) const { return centre + u * across + v * down; }
  // Half the size of the upright box around the warped square.
  Point reach() const { return (across.abs() + down.abs()) / 2; }
  // The distance in the frame, along x and y, between the samples of a height × width patch.
  Point step(Index height, Index width) const {
    return ((across / double(width)).square() + (down / double(height)).square()).sqrt();
  }
};

// Size is √(wh), aspect is w/h, and the angle turns clockwise on screen, in radians. A difference
// between two poses has the same form.
struct Pose {
  double x = 0, y = 0, log_size = 0, log_aspect = 0, angle = 0, shear = 0;

  static Pose of_box(const Box& box);

  double size() const { return std::exp(log_size); }
  double width() const { return std::exp(log_size + log_aspect / 2); }
  double height() const { return std::exp(log_size - log_aspect / 2); }

  // Throws unless the pose is finite and of a plausible size.
  Warp warp() const;
  // The upright box around the corners.
  Box box() const;

  // Between the centres, in this pose's sizes.
  double distance(const Pose& other) const { return std::hypot(x - other.x, y - other.y) / size(); }
  // Whether the centres are too far from each other to be the same thing's.
  bool apart(const Pose& other) const {
    return std::hypot((x - other.x) / width(), (y - other.y) / height()) > 0.5;
  }

  Pose at(double new_x, double new_y) const;
  Pose stretched(double across, double down) const;
  Pose operator+(const Pose& change) const;
  Pose operator*(double factor) const;
  Pose operator-(const Pose& other) const { return *this + other * -1; }
};

// The upright box around some warped squares.
struct Bounds {
  Point low, high;

  static Bounds around(const Warp& warp) {
    return {warp.centre - warp.reach(), warp.centre + warp.reach()};
  }
  static Bounds around(const std::vector<Pose>& poses, double growth);
  Bounds with(const Bounds& other) const { return {low.min(other.low), high.max(other.high)}; }
};

}  // namespace lassotrack
