// The features that the correlation filter sees in its search window.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

inline constexpr Index kWindowCell = 4, kWindowChannels = 32;

// Amplitudes beside HOG's, whose mean square is 1.
struct ChannelWeights {
  float lightness, chroma, probability;
};

// Writes, for each cell of a planar colour image and multiplied by its `taper`: HOG's 27
// orientations and its summed energies, then the three opponent colours and the `probability` that
// the cell's colours are the target's, each less its mean over the window.
void window_cells(const float* image, MatrixIn<float> taper, MatrixIn<float> probability,
                  ChannelWeights weights, float* cells);

}  // namespace lassotrack
