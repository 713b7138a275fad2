#include "network/view.hpp"

#include <algorithm>

namespace lassotrack {

float cell_coverage(Index i, Index count, float low, float high) {
  const float centre = cell_centre(i, count), half = 1 / float(count);
  return std::max(0.f, (std::min(high, centre + half) - std::max(low, centre - half)) / (2 * half));
}

ViewBins view_bins(const BoxView& view) {
  ViewBins bins;
  const auto hue = [](float excess) {
    return (excess > -0.11f) + (excess > -0.03f) + (excess > 0.03f) + (excess > 0.11f);
  };
  for (Index y = 0; y < kBlockSide; ++y) {
    for (Index x = 0; x < kBlockSide; ++x) {
      const auto mean = [&](Index plane) {
        const float* at = view.data() + plane * kViewPlane + 2 * y * kViewSide + 2 * x;
        return (at[0] + at[1] + at[kViewSide] + at[kViewSide + 1]) / 4;
      };
      const float blue = mean(0), green = mean(1), red = mean(2);
      const int level = int(std::min(31.f, std::max(0.f, 8 * (blue + 2 * green + red))));
      bins[y * kBlockSide + x] =
          std::int16_t((5 * hue(blue - green) + hue(red - green)) * 32 + level);
    }
  }
  return bins;
}

ColourContrast colour_contrast(const ViewBins& bins, const ViewEdges& edges) {
  // Each hue's levels lie between two empty ones, so that they can be smoothed together.
  using Counts = Eigen::Array<float, kViewBins / 32, 34, Eigen::RowMajor>;
  Counts inside = Counts::Zero(), outside = inside;
  Eigen::Array<float, kBlockSide, 1> across, down;
  for (Index i = 0; i < kBlockSide; ++i) {
    across[i] = cell_coverage(i, kBlockSide, edges[0], edges[1]);
    down[i] = cell_coverage(i, kBlockSide, edges[2], edges[3]);
  }
  for (Index i = 0; i < Index(bins.size()); ++i) {
    const float share = down[i / kBlockSide] * across[i % kBlockSide];
    const Index at = bins[i] + 2 * (bins[i] / 32) + 1;
    inside.data()[at] += share, outside.data()[at] += 1 - share;
  }
  const float area = across.sum() * down.sum();
  const float scales[] = {1 / std::max(area, 1.f), 1 / std::max(float(bins.size()) - area, 1.f)};
  ColourContrast contrast;
  for (Index hue = 0; hue < Counts::RowsAtCompileTime; ++hue) {
    const auto smoothed = [hue](const Counts& counts, Index level) {
      return (counts(hue, level) + counts(hue, level + 2)) / 2 + counts(hue, level + 1);
    };
    for (Index level = 0; level < 32; ++level) {
      const float target = scales[0] * smoothed(inside, level),
                  ground = scales[1] * smoothed(outside, level);
      contrast[32 * hue + level] = (target - ground) / (target + ground + 0.004f);
    }
  }
  return contrast;
}

}  // namespace lassotrack
