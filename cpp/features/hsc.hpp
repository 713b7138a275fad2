// Histograms of sparse codes (Ren and Ramanan, 2013). The mean-removed 5×5 patch around each pixel
// is coded by OMP, and the magnitudes are pooled bilinearly into cells, positive and negative
// apart. The region under a batch of poses is coded once, at their mean resolution, and each pose
// pools from it.
#pragma once

#include "image/pose.hpp"

namespace lassotrack {

inline constexpr Index kHscSide = 5;

struct HscSettings {
  Index size;   // samples along each side of a pose
  Index cells;  // cells along each side
  Index nonzeros;
  float power;  // applied after each cell is brought to unit length
};

// The mean-removed patch around each pixel that has one, in row order.
Matrix<float> pixel_patches(MatrixIn<float> image);

// Writes cells × cells × (2 · atoms) values for each pose. Atoms have 25 values.
void hsc(const Frame& frame, MatrixIn<double> poses, MatrixIn<float> atoms,
         const HscSettings& settings, int threads, float* features);

}  // namespace lassotrack
