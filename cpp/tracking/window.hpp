// The search window: a grid of cells that moves, grows and turns with the target. Lengths are in
// cells, and points are in cells from the central one.
#pragma once

#include "features/window_cells.hpp"
#include "image/region.hpp"

namespace lassotrack {

struct Window {
  Index rows, columns;
  double box_width, box_height;

  // About cells² square cells, over a square of `padding` times the target's size, and at least
  // `least_margin` times its width and height.
  static Window around(const Pose& target, double padding, Index cells, double least_margin);

  double box_size() const { return std::sqrt(box_width * box_height); }
  ImageShape image_shape() const { return {3, kWindowCell * rows, kWindowCell * columns}; }

  Warp warp(const Pose& target) const;
  // The pose at point (x, y) of the window around `target`.
  Pose moved(const Pose& target, double x, double y) const;

  // The region for the window around `target`, at the window's resolution. It also holds `also`,
  // as far as that is near.
  Region read(const Frame& frame, const Pose& target, const Box& also, int threads) const;

  // The share of each of `count` cells that lies in a stretch of `length` about `centre`.
  static Row<float> coverage(Index count, double length, double centre = 0);
};

}  // namespace lassotrack
