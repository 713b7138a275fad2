#include "filter/window.hpp"

#include <optional>

#include "features/colour.hpp"
#include "features/hog.hpp"

namespace lassotrack {
namespace {

constexpr Index kOrientations = 18, kHues = 8, kGrays = 3;
constexpr Index kColours = 3 + kHues + kGrays;
static_assert(kOrientations + kColours == kWindowChannels);

// With this share, 18 channels give the inner products of HOG's 27: (1 + 2·share)² = 3.
constexpr float kUnsignedShare = 0.366f;
// Root mean squares of a channel of each group.
constexpr float kHogLevel = 1.31f, kOpponentLevel = 0.5f, kNameLevel = 0.7f;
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

// Fills the rows after the opponent colours. A colour is half hue and half gray where its chroma
// is about a fifth of its lightness, so shade changes the memberships little.
void name_colours(Matrix<float>& planes) {
  using Plane = Eigen::Array<float, 1, Eigen::Dynamic>;
  const Plane lightness = planes.row(0), a = 0.866f * planes.row(1), b = planes.row(2);
  const Plane chroma2 = a.square() + b.square() + 1e-12f;
  const Plane saturation = chroma2 / (chroma2 + (0.03f + 0.2f * lightness).square());
  const Plane weight = 0.7f * saturation / chroma2.square();
  for (Index hue = 0; hue < kHues; ++hue) {  // the fourth power of the cosine to each hue
    const auto angle = float(2 * kPi * hue / kHues);
    planes.row(3 + hue) =
        (std::cos(angle) * a + std::sin(angle) * b).max(0).square().square() * weight;
  }
  for (Index gray = 0; gray < kGrays; ++gray) {
    const float level = 0.1f + 0.3f * float(gray);
    planes.row(3 + kHues + gray) = (1 - (lightness - level).abs() / 0.3f).max(0) * (1 - saturation);
  }
}

Matrix<float> colour_planes(const float* image, ImageShape shape, float amplitude) {
  const Index count = shape.plane() / (kWindowCell * kWindowCell);
  Eigen::Matrix3Xf opponents(3, count);
  opponent_cells(image, shape, kWindowCell, opponents.data(), 3);
  Matrix<float> planes(kColours, count);
  planes.topRows(3) = opponents;
  name_colours(planes);
  Row<float> centred;
  Eigen::Array<float, kColours, 1> squares;
  for (Index k = 0; k < kColours; ++k) {
    centred = planes.row(k);  // aligned, so that sums do not depend on the address
    centred.array() -= centred.mean();
    squares[k] = centred.squaredNorm() / float(count);
    planes.row(k) = centred;
  }
  const auto scale = [&](Index first, Index rows, float level) {
    planes.middleRows(first, rows) *=
        amplitude * level / std::sqrt(squares.segment(first, rows).mean() + kFlatColour);
  };
  scale(0, 1, kOpponentLevel);
  scale(1, 2, kOpponentLevel);
  scale(3, kHues + kGrays, kNameLevel);
  return planes;
}

}  // namespace

void window_cells(const float* image, MatrixIn<float> taper, float colour, float* cells) {
  const Index count = taper.size();
  const ImageShape shape{3, taper.rows() * kWindowCell, taper.cols() * kWindowCell};
  extractor_for(shape).compute(image, cells, kWindowChannels);
  using Half = Eigen::Array<float, kOrientations / 2, 1>;
  Half squares = Half::Zero();
  for (Index i = 0; i < count; ++i) {
    float* cell = cells + i * kWindowChannels;
    const Half share = kUnsignedShare * Half::Map(cell + kOrientations);
    const Half rising = Half::Map(cell) + share, falling = Half::Map(cell + 9) + share;
    Half::Map(cell) = rising, Half::Map(cell + 9) = falling;
    squares += rising.square() + falling.square();
  }
  const float scale = kHogLevel / std::sqrt(squares.mean() / float(2 * count) + kFlatHog);
  const Matrix<float> planes = colour_planes(image, shape, colour);
  for (Index i = 0; i < count; ++i) {
    float* cell = cells + i * kWindowChannels;
    const float weight = taper(i);
    Eigen::Array<float, kOrientations, 1>::Map(cell) *= scale * weight;
    for (Index k = 0; k < kColours; ++k) cell[kOrientations + k] = planes(k, i) * weight;
  }
}

}  // namespace lassotrack
