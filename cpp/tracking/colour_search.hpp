// Where in a frame the target's colours are.
#pragma once

#include "image/region.hpp"
#include "tracking/colour_model.hpp"

namespace lassotrack {

struct Blob {
  Pose pose;
  // By how much the colours in the box are more the target's than those around it.
  float contrast;
};

// The `count` best separate boxes like `target`, within `reach` pixels of it. The cost is bounded,
// since only a thumbnail's worth of pixels is read.
std::vector<Blob> find_blobs(const Frame& frame, const ColourModel& colours, const Pose& target,
                             double reach, Index count);

}  // namespace lassotrack
