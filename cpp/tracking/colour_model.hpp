// Histograms of the target's colours and of those around it.
#pragma once

#include "features/colour.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

// An image whose pixels are bins of the colour histograms.
using BinImage = Matrix<std::int32_t>;

BinImage bin_image(const float* image, ImageShape shape);

// Which pixels count as the target's and as its surround's: two images of one size, each of weights
// that sum to 1.
struct ColourWeights {
  Matrix<float> target, surround;

  // For a box of these sides, in pixels, in the middle of rows × columns. The target's weights fall
  // towards the box's edge, since its corners are seldom the target's.
  static ColourWeights around_box(Index rows, Index columns, double width, double height);
};

// The pixels of a bin image that lie under some weights. They are moved to fit inside it.
class ColourSample {
 public:
  // (x, y) is the centre of the weights, in pixels from that of the image.
  ColourSample(const BinImage& bins, const ColourWeights& weights, double x, double y);

  // Adds factor × weight to each pixel's bin.
  void add_target(float factor, Row<float>& histogram) const {
    add(weights_.target, factor, histogram);
  }
  void add_surround(float factor, Row<float>& histogram) const {
    add(weights_.surround, factor, histogram);
  }

  // The square roots of the target's histogram.
  Row<float> target_roots() const;

 private:
  void add(const Matrix<float>& weights, float factor, Row<float>& histogram) const;

  const BinImage& bins_;
  const ColourWeights& weights_;
  Index top_, left_;
};

class ColourModel {
 public:
  ColourModel();

  // At a rate of 1, the model is the sample's alone.
  void learn(const ColourSample& sample, double rate);

  // The Bhattacharyya coefficient between the target's colours and a sample's.
  float likeness(const Row<float>& roots) const { return roots_.dot(roots); }
  // The same for the surrounds.
  float surround_likeness(const ColourSample& sample) const;

  // The mean, in each cell, of the probability that a pixel of that colour is the target's.
  Matrix<float> probability(const BinImage& bins, Index cell) const;

  void visit_state(const StateVisitor& visit);

 private:
  void tabulate();

  Row<float> target_, surround_, roots_, probabilities_;
};

}  // namespace lassotrack
