// Histograms of sparse codes (Ren and Ramanan, 2013). The mean-removed 5×5 patch around each pixel
// is coded by OMP, and the magnitudes are pooled bilinearly into cells, positive and negative
// apart. The area under a batch of poses is coded once, on a grid fixed to the frame, and each pose
// pools from it.
#pragma once

#include "image/region.hpp"

namespace lassotrack {

inline constexpr Index kHscSide = 5;

struct HscSettings {
  Index size;   // samples along each side of a pose
  Index cells;  // cells along each side
  Index nonzeros;
  float power;  // applied after each cell is brought to unit length

  // How many times a pose's sides the area is that its feature depends on.
  double reach() const { return 1 + 1.0 / double(cells) + double(kHscSide + 1) / double(size); }
};

// The mean-removed patch around each pixel that has one, in row order.
Matrix<float> pixel_patches(MatrixIn<float> image);

// A row of cells × cells × (2 · atoms) values for each pose, from a grid with `settings.size`
// samples across `reference`. Atoms have 25 values.
Matrix<float> hsc(const Region& region, const std::vector<Pose>& poses, const Pose& reference,
                  MatrixIn<float> atoms, const HscSettings& settings, int threads);

}  // namespace lassotrack
