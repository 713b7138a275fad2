// Histograms of the target's colours and of those around it.
#pragma once

#include "features/colour.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

// An image whose pixels are bins of the colour histograms.
using BinImage = Matrix<std::int32_t>;

BinImage bin_image(const float* image, ImageShape shape);

// Which pixels of an image of rows × columns count as the target's, and which as its surround's.
struct ColourWeights {
  struct Pixel {
    std::int16_t row, column;
    float weight;
  };

  Index rows, columns;
  // Each one's weights sum to 1. Neighbours are far apart in the list, since they often share a
  // bin, and each would wait for the last.
  std::vector<Pixel> target, surround;

  // For a box of these sides, in pixels, in the middle. The target's weights fall towards the box's
  // edge, since its corners are seldom the target's. Every second pixel of the surround counts.
  static ColourWeights around_box(Index rows, Index columns, double width, double height);
};

// The bins of a histogram that are not empty, and their weights.
using ColourCounts = std::vector<std::pair<std::int32_t, float>>;

// The pixels of a bin image that lie under some weights. They are moved to fit inside it.
class ColourSample {
 public:
  // (x, y) is the centre of the weights, in pixels from that of the image.
  ColourSample(const BinImage& bins, const ColourWeights& weights, double x, double y);

  ColourCounts target_counts() const { return count(weights_.target); }
  ColourCounts surround_counts() const { return count(weights_.surround); }

 private:
  ColourCounts count(const std::vector<ColourWeights::Pixel>& pixels) const;

  const BinImage& bins_;
  const ColourWeights& weights_;
  Index top_, left_;
};

// For each colour, the probability that a pixel of it is the target's.
class ColourTable {
 public:
  ColourTable();
  // By one sample alone.
  explicit ColourTable(const ColourSample& sample);

  // Its mean in each cell.
  Matrix<float> probability(const BinImage& bins, Index cell) const;

  void visit_state(const StateVisitor& visit) { visit("colours", chances_); }

 private:
  friend class ColourModel;

  Row<float> chances_;
};

class ColourModel {
 public:
  ColourModel();

  // At a rate of 1, the model is the sample's alone.
  void learn(const ColourSample& sample, double rate);

  // The Bhattacharyya coefficient between the target's colours and some others.
  float likeness(const ColourCounts& counts) const;
  // The same for the surround, and a sample's.
  float surround_likeness(const ColourSample& sample) const;

  const ColourTable& table() const { return table_; }
  // The same, less for the colours that are common in a picture which is mostly not the target.
  ColourTable table_within(const BinImage& bins) const;

  void visit_state(const StateVisitor& visit);

 private:
  void tabulate();

  Row<float> target_, surround_;
  ColourTable table_;
};

}  // namespace lassotrack
