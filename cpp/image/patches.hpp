// Anti-aliased affine patches. The region under a batch is resampled once, at the batch's mean
// resolution, and each patch is interpolated bilinearly from that. So the poses of one batch should
// lie close together and be of similar size.
#pragma once

#include "image/pose.hpp"

namespace lassotrack {

// Writes one planar patch of the given shape for each pose.
void sample_patches(const Frame& frame, MatrixIn<double> poses, ImageShape shape, int threads,
                    float* patches);

}  // namespace lassotrack
