// The part of a frame around a target. It is read once, and every patch is cut from it, so a patch
// depends on its pose and the region's resolution, and not on what else is cut.
#pragma once

#include "base/buffer.hpp"
#include "image/planes.hpp"

namespace lassotrack {

class Region {
 public:
  // Samples lie `step` pixels apart, with one at `anchor`, and each averages `blur` pixels. Along
  // an axis whose step is under 1, they are the frame's own pixels.
  Region(const Frame& frame, const Bounds& bounds, const Point& anchor, const Point& step,
         const Point& blur, bool colour, int threads);

  // The same, with its samples on those of an upright patch of this shape.
  static Region under(const Frame& frame, const Bounds& bounds, const Warp& warp, ImageShape shape,
                      int threads);

  // For patches of `side` samples, of about the size of `reference`. The region has twice their
  // resolution, so that a patch is as sharp between its samples as on them.
  static Region for_patches(const Frame& frame, const Bounds& bounds, const Pose& reference,
                            Index side, bool colour, int threads);

  // Writes the planar patch under `warp`. The region's edge repeats beyond it.
  void cut(const Warp& warp, ImageShape shape, float* patch) const;

  const Grid& grid() const { return grid_; }
  // The frame's width and height.
  const Point& frame_size() const { return frame_size_; }

 private:
  Grid grid_;
  Point frame_size_;
  Buffer gray_, colour_;
};

// Writes one planar patch, from a region of its own. An upright one is not interpolated twice.
void sample_patch(const Frame& frame, const Warp& warp, ImageShape shape, float* patch);

}  // namespace lassotrack
