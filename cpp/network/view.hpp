// What the box network looks at, and what it reads off the colours there.
#pragma once

#include <array>
#include <cstdint>

#include "base/types.hpp"

namespace lassotrack {

// A view is planar B, G, R in 0..1, over twice the width and height of a box. Places in it are
// measured from its middle in that box's sides, and so run from −1 to 1.
inline constexpr Index kViewSide = 64, kViewPlane = kViewSide * kViewSide;
using BoxView = Eigen::Array<float, 1, 3 * kViewPlane>;

// The places of a box's left, right, top and bottom edges.
using ViewEdges = Eigen::Array<float, 1, 4>;
inline ViewEdges own_edges() { return {-0.5f, 0.5f, -0.5f, 0.5f}; }

// The place of cell i, of `count` across a view; and the share of it between two edges.
inline float cell_centre(Index i, Index count) { return (2 * float(i) + 1) / float(count) - 1; }
float cell_coverage(Index i, Index count, float low, float high);

// A bin for each block of 2×2 samples: 5 × 5 hues, each with 32 levels of brightness.
inline constexpr Index kBlockSide = kViewSide / 2, kViewBins = 800;
using ViewBins = std::array<std::int16_t, kBlockSide * kBlockSide>;
ViewBins view_bins(const BoxView& view);

// For each bin, from −1 to 1: how much commoner it is inside the box than outside.
using ColourContrast = Eigen::Array<float, 1, kViewBins>;
ColourContrast colour_contrast(const ViewBins& bins, const ViewEdges& edges);

}  // namespace lassotrack
