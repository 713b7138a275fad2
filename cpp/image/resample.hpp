// Anti-aliased resampling of part of a frame onto an upright grid.
#pragma once

#include "image/frame.hpp"

namespace lassotrack {

// Planar images of equal size, with values in 0..1: one plane is gray, three are B, G, R.
struct ImageShape {
  Index channels, height, width;
  Index plane() const { return height * width; }
  Index size() const { return channels * plane(); }
};

// Sample i is centred at origin + i · step. Pixel j of the frame covers [j, j + 1).
struct GridAxis {
  double origin, step;
  Index count;
};

struct Grid {
  GridAxis x, y;
};

// Returns the grid row by row: one float a sample for gray, or four for colour, of which
// the last is padding. A sample is the mean of the linearly interpolated frame over a box of
// width √(step² − 1), which with the pixel's own width blurs as much as area averaging does, and
// keeps a ramp exact at any offset. The frame's edge repeats beyond it. Only the pixels under the
// grid are read.
Matrix<float> resample(const Frame& frame, const Grid& grid, Index channels, int threads);

}  // namespace lassotrack
