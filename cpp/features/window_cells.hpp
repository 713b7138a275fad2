// The features that the correlation filter sees in its search window.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

inline constexpr Index kWindowCell = 4, kWindowChannels = 32;

// Writes 32 channels for each cell of a planar colour image, multiplied by the cell's `taper`:
//
//   18  HOG's signed orientations, each with a share of its unsigned one;
//    3  the opponent colours;
//   11  soft memberships of eight hues and three grays.
//
// Over the window, each group's mean square is brought to a fixed level, so that contrast does not
// matter. The colour channels have their means removed, and are multiplied by `colour`. `half` is
// the image at half its resolution.
void window_cells(const float* image, const float* half, MatrixIn<float> taper, float colour,
                  float* cells);

}  // namespace lassotrack
