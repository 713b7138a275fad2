// Anti-aliased resampling of part of a frame onto an upright grid.
#pragma once

#include "image/frame.hpp"
#include "image/pose.hpp"

namespace lassotrack {

// Sample i is centred at origin + i · step. Pixel j of the frame covers [j, j + 1).
struct GridAxis {
  double origin, step;
  Index count;
};

struct Grid {
  GridAxis x, y;

  // A grid of the given step, with a node at `anchor`, that covers the bounds.
  static Grid covering(const Bounds& bounds, const Point& anchor, const Point& step);

  Point origin() const { return {x.origin, y.origin}; }
  Point step() const { return {x.step, y.step}; }
  Index size() const { return x.count * y.count; }
};

// Writes the grid row by row: one float a sample to `gray`, and unless it is null, four to
// `colour`, of which the last is padding. A sample is the mean of the linearly interpolated frame
// over a box of width √(blur² − 1), which with the pixel's own width blurs as much as averaging
// `blur` pixels does, and keeps a ramp exact at any offset. The frame's edge repeats beyond it.
// Only the pixels under the grid are read.
void resample(const Frame& frame, const Grid& grid, const Point& blur, int threads, float* gray,
              float* colour);

}  // namespace lassotrack
