// Colour, from planar B, G, R images in 0..1.
#pragma once

#include "image/resample.hpp"

namespace lassotrack {

// Writes rows × columns × 3 values, `stride` floats from one cell to the next: the mean colour of
// each cell as lightness, red minus green, and yellow minus blue.
void opponent_cells(const float* image, ImageShape shape, Index cell, float* cells, Index stride);

// Adds each pixel's weight in row k of `weights` to its colour's bin in row k of `histograms`,
// which has levels³ columns.
void add_colour_histograms(const float* image, MatrixIn<float> weights, int levels,
                           MatrixOut<float> histograms);

// The mean, in each cell, of the entry of `table` for each pixel's colour.
void back_project(const float* image, ImageShape shape, Index cell, const float* table, int levels,
                  MatrixOut<float> cells);

}  // namespace lassotrack
