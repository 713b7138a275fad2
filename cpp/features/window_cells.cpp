#include "features/window_cells.hpp"

#include "base/simd.hpp"
#include "features/colour.hpp"
#include "features/hog.hpp"

namespace lassotrack {
namespace {

constexpr Index kOrientations = 18;
constexpr Index kColours = 3 + kColourNames;
static_assert(kOrientations + kColours == kWindowChannels);

// With this share, 18 channels give the inner products of HOG's 27: (1 + 2·share)² = 3.
constexpr float kUnsignedShare = 0.366f;
// Root mean squares of a channel of each group.
constexpr float kHogLevel = 1.31f, kOpponentLevel = 0.5f, kNameLevel = 0.7f;
// Mean squares below which a window is flat, or gray, and its noise is not amplified.
constexpr float kFlatHog = 1e-6f, kFlatColour = 1e-3f;

// Two empty planes come first, so that there are whole quads.
Matrix<float> colour_planes(const float* half, ImageShape shape, float amplitude) {
  const Index count = shape.plane() / (kWindowCell * kWindowCell);
  Matrix<float> means(3, count), planes(kColours + 2, count);
  halve(half, 3 * shape.height / 2, shape.width / 2, means.data());
  opponent_colours(means.row(0).array(), means.row(1).array(), means.row(2).array(),
                   [&](Index k, const auto& plane) { planes.row(k + 2) = plane; });
  planes.topRows(2).setZero();
  MatrixOut<float> colours(planes.row(2).data(), kColours, count);
  name_colours(colours);
  Row<float> centred;
  Eigen::Array<float, kColours, 1> squares;
  for (Index k = 0; k < kColours; ++k) {
    centred = colours.row(k);  // aligned, so that sums do not depend on the address
    centred.array() -= centred.mean();
    squares[k] = centred.squaredNorm() / float(count);
    colours.row(k) = centred;
  }
  const auto scale = [&](Index first, Index rows, float level) {
    colours.middleRows(first, rows) *=
        amplitude * level / std::sqrt(squares.segment(first, rows).mean() + kFlatColour);
  };
  scale(0, 1, kOpponentLevel);
  scale(1, 2, kOpponentLevel);
  scale(3, kColourNames, kNameLevel);
  return planes;
}

}  // namespace

void window_cells(const float* image, const float* half, MatrixIn<float> taper, float colour,
                  float* cells) {
  static_assert(kWindowCell == 4, "a cell's colour is the image halved twice");
  const Index count = taper.size();
  require(count >= 4, "a window needs four cells, not ", count);
  const ImageShape shape{3, taper.rows() * kWindowCell, taper.cols() * kWindowCell};
  Hog(shape, kWindowCell).compute(image, cells, kWindowChannels);
  using Eight = Eigen::Array<float, 8, 1>;
  Eight squares = Eight::Zero();
  float other_squares = 0;
  for (float* cell = cells; cell < cells + count * kWindowChannels; cell += kWindowChannels) {
    const Eight share = kUnsignedShare * Eight::Map(cell + kOrientations);
    const Eight rising = Eight::Map(cell) + share, falling = Eight::Map(cell + 9) + share;
    const float ninth = kUnsignedShare * cell[kOrientations + 8], up = cell[8] + ninth,
                down = cell[17] + ninth;
    Eight::Map(cell) = rising, Eight::Map(cell + 9) = falling, cell[8] = up, cell[17] = down;
    squares += rising.square() + falling.square(), other_squares += up * up + down * down;
  }
  const float scale =
      kHogLevel /
      std::sqrt((squares.sum() + other_squares) / float(kOrientations * count) + kFlatHog);
  const Matrix<float> planes = colour_planes(half, shape, colour);
  for (Index first = 0; first < count; first += 4) {
    // Four cells at a time. The last four overlap the four before them, and skip those done.
    const Index start = std::min(first, count - 4);
    float colours[4][kColours + 2];
    for (Index k = 0; k < kColours + 2; k += 4) {
      simd::PacketBlock<Quad, 4> block;
      for (int i = 0; i < 4; ++i) block.packet[i] = load_quad(planes.row(k + i).data() + start);
      simd::ptranspose(block);
      for (int i = 0; i < 4; ++i) simd::pstoreu(colours[i] + k, block.packet[i]);
    }
    for (Index i = first; i < start + 4; ++i) {
      using Sixteen = Eigen::Array<float, 16, 1>;
      float* cell = cells + i * kWindowChannels;
      const float weight = taper(i),
                  last[] = {cell[16] * scale * weight, cell[17] * scale * weight};
      Sixteen::Map(cell) *= scale * weight;
      for (int k = 0; k < 16; k += 4)
        simd::pstoreu(cell + 16 + k,
                      simd::pmul(load_quad(colours[i - start] + k), quad_of(weight)));
      cell[16] = last[0], cell[17] = last[1];
    }
  }
}

}  // namespace lassotrack
