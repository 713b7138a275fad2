// Planar images, and bilinear sampling from them.
#pragma once

#include "image/resample.hpp"

namespace lassotrack {

inline constexpr Index kMaxImageSide = 1 << 12;

// Planar images of equal size, with values in about 0..1: one plane is gray, three are B, G, R.
struct ImageShape {
  Index channels, height, width;

  Index plane() const { return height * width; }
  Index size() const { return channels * plane(); }

  // Throws unless the image is gray or colour, and its sides are multiples of `cell`.
  void check(Index cell = 1) const {
    require(channels == 1 || channels == 3, "an image must have 1 or 3 channels, not ", channels);
    require(std::min(height, width) >= 2 && std::max(height, width) <= kMaxImageSide,
            "an image's sides must be from 2 to ", kMaxImageSide, ", not ", width, "x", height);
    require(cell > 0 && height % cell == 0 && width % cell == 0, "an image of ", width, "x", height,
            " does not divide into cells of ", cell);
  }
};

// Writes the planar patch under `warp`, from samples on a grid of at least 2×2, whose edge repeats.
// The samples are as resample() writes them: gray for one channel, and colour for three.
void interpolate(const float* samples, const Grid& grid, const Warp& warp, ImageShape shape,
                 float* patch);

// The means of 2×2 blocks, for `rows` rows of an even width.
void halve(const float* image, Index rows, Index width, float* half);

}  // namespace lassotrack
