// Colour, from planar B, G, R images in 0..1.
#pragma once

#include <cstdint>

#include "image/planes.hpp"

namespace lassotrack {

// Calls take(k, value) with lightness, red minus green, and yellow minus blue.
template <class Values, class Take>
void opponent_colours(const Values& blue, const Values& green, const Values& red, Take take) {
  take(0, (red + green + blue) * (1.f / 3));
  take(1, red - green);
  take(2, (red + green) * 0.5f - blue);
}

// Writes rows × columns × 3 values: the opponent colours of each cell's mean.
void opponent_cells(const float* image, ImageShape shape, Index cell, float* cells);

inline constexpr Index kHues = 8, kGrays = 3, kColourNames = kHues + kGrays;

// Takes rows of the three opponent colours, and fills the rows after them with each pixel's soft
// membership of every hue and gray. A colour is half hue and half gray where its chroma is about a
// fifth of its lightness, so shade changes the memberships little.
void name_colours(MatrixOut<float> planes);

inline constexpr int kColourLevels = 16;  // of each of blue, green and red
inline constexpr Index kColourBins = kColourLevels * kColourLevels * kColourLevels;

// Each pixel's bin in a colour histogram.
void colour_bins(const float* image, Index pixels, std::int32_t* bins);

}  // namespace lassotrack
