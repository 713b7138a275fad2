#include "image/region.hpp"

namespace lassotrack {

Region::Region(const Frame& frame, const Bounds& bounds, const Point& anchor, const Point& step,
               const Point& blur, bool colour, int threads)
    : frame_size_(frame.width, frame.height) {
  require(frame_size_.minCoeff() > 0 && frame_size_.maxCoeff() <= kMaxFrameSide,
          "a frame's sides must be from 1 to ", kMaxFrameSide, ", not ", frame.width, "x",
          frame.height);
  require(frame.white - frame.black > 1e-6f && frame.black >= 0 && frame.white <= 1,
          "black must lie below white, within 0..1, not at ", frame.black, " and ", frame.white);
  const Point spacing = step.max(1), margin = spacing.max(blur), beyond = frame_size_ + margin;
  grid_ =
      Grid::covering({bounds.low.max(-margin).min(beyond), bounds.high.max(-margin).min(beyond)},
                     (step > 1).select(anchor, 0.5), spacing);
  gray_ = Buffer(grid_.size());
  if (colour) colour_ = Buffer(4 * grid_.size());
  resample(frame, grid_, blur, threads, gray_.data(), colour_.data());
}

Region Region::under(const Frame& frame, const Bounds& bounds, const Warp& warp, ImageShape shape,
                     int threads) {
  shape.check();
  const Point step = warp.step(shape.height, shape.width);
  const Point anchor = warp.centre + step * (1 - Point(shape.width, shape.height)) / 2;
  return {frame, bounds, anchor, step, step, shape.channels == 3, threads};
}

Region Region::for_patches(const Frame& frame, const Bounds& bounds, const Pose& reference,
                           Index side, bool colour, int threads) {
  ImageShape{1, side, side}.check();
  const Point step = reference.warp().step(side, side);
  return {frame, bounds, Point(0.5, 0.5), step / 2, step, colour, threads};
}

void Region::cut(const Warp& warp, ImageShape shape, float* patch) const {
  shape.check();
  require(shape.channels == 1 || colour_.data(), "a gray region has no colour patches");
  interpolate((shape.channels == 1 ? gray_ : colour_).data(), grid_, warp, shape, patch);
}

void sample_patch(const Frame& frame, const Warp& warp, ImageShape shape, float* patch) {
  Region::under(frame, Bounds::around(warp), warp, shape, 1).cut(warp, shape, patch);
}

}  // namespace lassotrack
