// Histograms of sparse codes (Ren and Ramanan, 2013). The mean-removed 5×5 patch around each pixel
// is coded by OMP, and the magnitudes are pooled bilinearly into cells, positive and negative
// apart.
#pragma once

#include "features/histogram_map.hpp"

namespace lassotrack {

inline constexpr Index kHscSide = 5;

struct HscSettings {
  Index cells;  // along each side of a pose
  Index nonzeros;
  float power;  // applied after each cell is brought to unit length
};

// The mean-removed patch around each pixel that has one, in row order.
Matrix<float> pixel_patches(MatrixIn<float> image);

// Codes the area once, at `samples` pixels across `reference`. There are two bins for each atom,
// and atoms have 25 values.
HistogramMap hsc_map(const Region& region, const Bounds& bounds, const Pose& reference,
                     Index samples, MatrixIn<float> atoms, const HscSettings& settings,
                     int threads);

}  // namespace lassotrack
