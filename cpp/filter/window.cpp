#include "filter/window.hpp"

#include <optional>

#include "features/colour.hpp"
#include "features/hog.hpp"

namespace lassotrack {
namespace {

// Mean squares below which a window is flat, or gray, and its noise is not amplified.
constexpr float kFlatHog = 1e-6f, kFlatColour = 1e-3f;

// The extractor's scratch space is large enough that mapping it afresh would show in the frame
// time.
Hog& extractor_for(ImageShape shape) {
  thread_local std::optional<Hog> extractor;
  thread_local ImageShape last{};
  if (!extractor || last.height != shape.height || last.width != shape.width) {
    extractor.emplace(shape, kWindowCell);
    last = shape;
  }
  return *extractor;
}

}  // namespace

void window_cells(const float* image, MatrixIn<float> taper, MatrixIn<float> probability,
                  ChannelWeights weights, float* cells) {
  const Index count = taper.size();
  const ImageShape shape{3, taper.rows() * kWindowCell, taper.cols() * kWindowCell};
  extractor_for(shape).compute(image, cells, kWindowChannels);
  Eigen::Array4Xf colours(4, count);
  opponent_cells(image, shape, kWindowCell, colours.data(), 4);
  colours.row(3) = RowIn<float>(probability.data(), count);

  using Oriented = Eigen::Array<float, 28, 1>;
  Oriented squares = Oriented::Zero();
  Eigen::Array4f mean = Eigen::Array4f::Zero(), spread = mean;
  for (Index i = 0; i < count; ++i) mean += colours.col(i);
  mean /= float(count);
  for (Index i = 0; i < count; ++i) {
    float* cell = cells + i * kWindowChannels;
    squares += Oriented::Map(cell).square();
    cell[27] = Eigen::Array4f::Map(cell + 27).sum() / 2;
    spread += (colours.col(i) - mean).square();
  }
  spread /= float(count);
  const float hog_scale = 1 / std::sqrt(squares.mean() / float(count) + kFlatHog);
  const float chroma = weights.chroma / std::sqrt((spread[1] + spread[2]) / 2 + kFlatColour);
  const Eigen::Array4f scales(weights.lightness / std::sqrt(spread[0] + kFlatColour), chroma,
                              chroma, weights.probability);
  for (Index i = 0; i < count; ++i) {
    float* cell = cells + i * kWindowChannels;
    Oriented::Map(cell) *= hog_scale * taper(i);
    Eigen::Array4f::Map(cell + 28) = (colours.col(i) - mean) * scales * taper(i);
  }
}

}  // namespace lassotrack
