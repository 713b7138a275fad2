// Histograms of oriented gradients in the 31-channel form of Felzenszwalb, Girshick, McAllester and
// Ramanan (2010): 18 signed and 9 unsigned orientations, and 4 measures of gradient energy. Each
// cell is normalised by the four 2×2 blocks around it and clipped at 0.2. Votes are interpolated in
// position and orientation. A colour image gives each pixel's strongest gradient.
#pragma once

#include <cstdint>

#include "image/planes.hpp"

namespace lassotrack {

inline constexpr Index kHogChannels = 31;

// Holds the scratch space for images of one shape, whose sides are multiples of `cell`.
class Hog {
 public:
  Hog(ImageShape shape, Index cell);

  // Writes each cell's channels, cells in row order and `stride` floats apart.
  void compute(const float* image, float* cells, Index stride);

 private:
  void find_gradients(const float* image, Index top, Index bottom);
  void vote(Index top, Index bottom);
  void tally(Index row);
  void normalise(Index row, float* cells, Index stride);

  ImageShape shape_;
  Index cell_, rows_, columns_;
  // The image is taken in bands, each between two rows of cells' centres, so that all of this stays
  // in the fastest cache.
  Matrix<float> band_;     // each channel's pixels, with a border
  Matrix<float> ballots_;  // each pixel's votes for two neighbouring bins
  Row<std::int32_t> bins_;
  Row<float> votes_;          // by block and bin, a share for each of the block's four cells
  Row<float> below_;          // the last band's votes for the cells below it
  Matrix<float> histograms_;  // the last two rows of cells
  Matrix<float> energies_, scales_;
};

// Writes rows × columns × 31 values for each of `count` images.
void hog(const float* images, Index count, ImageShape shape, Index cell, int threads,
         float* features);

}  // namespace lassotrack
