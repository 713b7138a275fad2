// Histograms of oriented gradients in the 31-channel form of Felzenszwalb, Girshick, McAllester and
// Ramanan (2010): 18 signed and 9 unsigned orientations, and 4 measures of gradient energy. Each
// cell is normalised by the four 2×2 blocks around it and clipped at 0.2. Votes are interpolated in
// position and orientation. A colour image gives each pixel's strongest gradient.
#pragma once

#include <cstdint>

#include "features/cell_pool.hpp"
#include "image/resample.hpp"

namespace lassotrack {

inline constexpr Index kHogChannels = 31;

// Holds the scratch space for images of one shape, whose sides are multiples of `cell`.
class Hog {
 public:
  Hog(ImageShape shape, Index cell);

  // Writes each cell's channels, cells in row order and `stride` floats apart.
  void compute(const float* image, float* cells, Index stride);

 private:
  void find_gradients(const float* image, Index y);
  void vote(Index y);
  void normalise(float* cells, Index stride);

  ImageShape shape_;
  Index cell_, rows_, columns_;
  CellPool pool_;
  Matrix<float> scratch_;  // a row of the image each: dx, dy, and votes for two neighbouring bins
  Row<std::int32_t> blocks_, slots_;
  Eigen::Array<float, 4, Eigen::Dynamic> shares_;
  Matrix<float> histograms_, energies_, scales_;
};

// Writes rows × columns × 31 values for each of `count` images.
void hog(const float* images, Index count, ImageShape shape, Index cell, int threads,
         float* features);

}  // namespace lassotrack
