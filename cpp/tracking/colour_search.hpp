// Where in a frame the target's colours are.
#pragma once

#include "image/region.hpp"
#include "tracking/colour_model.hpp"

namespace lassotrack {

struct Blob {
  Pose pose;
  // By how much the colours in the box are more the target's than those around it, times the square
  // of their likeness to the target's.
  float contrast;
};

// The pixels from one sample of the search to the next, at most, that cannot miss such a target.
double blob_stride(const Pose& target);

// The most samples of one search, which bounds its cost.
inline constexpr double kMostBlobSamples = 200 * 200;

// The `count` best separate boxes like `target` in an area of the frame.
std::vector<Blob> find_blobs(const Frame& frame, const ColourModel& colours, const Pose& target,
                             const Bounds& area, Index count);

}  // namespace lassotrack
