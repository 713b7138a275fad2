// A pose is six numbers: centre x, centre y, log size, log aspect, angle and shear. Size is √(wh),
// aspect is w/h, and the angle turns clockwise on screen, in radians.
#pragma once

#include "image/resample.hpp"

namespace lassotrack {

inline constexpr Index kPoseSize = 6;

// Maps a point (u, v) of the square [−½, ½]² to centre + u · across + v · down in the frame.
struct Warp {
  Eigen::Array2d centre, across, down;

  // Half the size of the upright box around the warped square.
  Eigen::Array2d reach() const { return (across.abs() + down.abs()) / 2; }
};

// Throws unless every pose is finite and of a plausible size.
std::vector<Warp> make_warps(MatrixIn<double> poses);

// The mean distance in the frame, along x and y, between the samples of height × width patches.
Eigen::Array2d mean_step(const std::vector<Warp>& warps, Index height, Index width);

// A grid of the given step, with a node at `anchor`, that covers the range from `low` to `high`.
Grid covering_grid(Eigen::Array2d low, Eigen::Array2d high, Eigen::Array2d anchor,
                   Eigen::Array2d step);

// The corners of the upright box around all the warped squares, each enlarged by `growth`.
std::pair<Eigen::Array2d, Eigen::Array2d> bounds(const std::vector<Warp>& warps, double growth);

}  // namespace lassotrack
