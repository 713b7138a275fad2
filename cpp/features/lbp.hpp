// Uniform local binary patterns, LBP(8, 1) (Ojala, Pietikäinen and Mäenpää, 2002). Each pixel is
// compared with eight points on a circle of radius 1, the diagonal ones interpolated. The 58
// patterns with at most two transitions have a bin each, in rising order, and the rest share one.
#pragma once

#include "image/planes.hpp"

namespace lassotrack {

inline constexpr Index kLbpBins = 59;

// For each of `count` gray images, writes rows × columns × 59 square roots of the share of a cell's
// pixels in each bin. The image's outermost pixels do not vote. Sides are multiples of `cell`.
void lbp(const float* images, Index count, ImageShape shape, Index cell, int threads,
         float* features);

}  // namespace lassotrack
