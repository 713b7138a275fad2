// Peaks of a periodic map with odd sides, placed to a fraction of a cell by its Fourier series.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

// In cells from the map's centre.
struct Peak {
  double x, y, value;
};

// Climbs to the top of the peak within about a cell of (x, y).
Peak refine_peak(MatrixIn<float> map, double x, double y);

// An estimate of that top's height, at a fraction of the cost.
float value_near(MatrixIn<float> map, double x, double y);

// Up to `count` refined local maxima, highest cell first, at least `spacing` cells apart. A flat
// map gives its centre.
std::vector<Peak> find_peaks(MatrixIn<float> map, Index count, double spacing);

}  // namespace lassotrack
