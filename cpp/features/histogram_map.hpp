// A histogram about every node of a grid that is fixed to the frame. Votes are pooled once, with a
// cell's bilinear weights, and any number of poses then only interpolate their cells.
#pragma once

#include <functional>

#include "image/region.hpp"

namespace lassotrack {

class HistogramMap {
 public:
  // For poses like `reference` within `bounds`. They have `cells` cells and `samples` nodes along a
  // side, and every cell pools over as much as one of the reference's does.
  HistogramMap(const Bounds& bounds, const Pose& reference, Index samples, Index cells, Index bins);

  // The planar picture at the nodes, and at `margin` more on every side.
  Matrix<float> picture(const Region& region, Index channels, Index margin) const;

  // `vote(node, histogram)` adds a node's votes to its bins. Nodes count in row order.
  template <class Vote>
  void pool(Vote vote) {
    pool_lines([&](Index y, float* line) {
      for (Index x = 0; x < grid_.x.count; ++x) vote(y * grid_.x.count + x, line + x * depth_);
    });
  }

  // A row of cells × cells × bins values for each pose. A cell is scaled to unit length, unless it
  // is nearly empty, and raised to `power`.
  Matrix<float> describe(const std::vector<Pose>& poses, float power, int threads) const;

 private:
  void pool_lines(const std::function<void(Index, float*)>& vote);
  void sample(const Pose& pose, Matrix<float>& counts) const;

  Index cells_, bins_, depth_;  // the last is in whole vectors
  Point cell_;                  // in nodes
  Grid grid_;
  Buffer histograms_;
};

}  // namespace lassotrack
