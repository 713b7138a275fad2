#include "features/lbp.hpp"

#include <array>
#include <cmath>
#include <cstdint>

#include "base/parallel.hpp"

namespace lassotrack {
namespace {

constexpr std::array<std::uint8_t, 256> kBinOfPattern = [] {
  std::array<std::uint8_t, 256> bins{};
  std::uint8_t next = 0;
  for (unsigned pattern = 0; pattern < 256; ++pattern) {
    const unsigned changes = pattern ^ (pattern >> 1 | (pattern & 1) << 7);
    unsigned transitions = 0;
    for (int bit = 0; bit < 8; ++bit) transitions += changes >> bit & 1;
    bins[pattern] = transitions <= 2 ? next++ : std::uint8_t(kLbpBins - 1);
  }
  return bins;
}();

// Bit 0 is the point to the right, and the bits go anticlockwise. Patterns in the first and last
// columns wrap round to another row and are not used.
void find_patterns(const float* image, ImageShape shape, std::int32_t* __restrict patterns) {
  constexpr float kSide = 0.20710678f, kCorner = 0.5f;  // bilinear weights at (√½, √½)
  constexpr float kEqual = -1e-6f;                      // so that rounding leaves flat areas flat
  const Index width = shape.width;
  for (Index i = width + 1; i < shape.plane() - width - 1; ++i) {
    const float centre = image[i];
    const float right = image[i + 1] - centre, up = image[i - width] - centre;
    const float left = image[i - 1] - centre, down = image[i + width] - centre;
    const auto diagonal = [&](float first, float second, Index offset) {
      return kSide * (first + second) + kCorner * (image[i + offset] - centre);
    };
    const auto bit = [](float difference, int value) { return difference >= kEqual ? value : 0; };
    patterns[i] = bit(right, 1) | bit(diagonal(right, up, 1 - width), 2) | bit(up, 4) |
                  bit(diagonal(up, left, -1 - width), 8) | bit(left, 16) |
                  bit(diagonal(left, down, width - 1), 32) | bit(down, 64) |
                  bit(diagonal(down, right, width + 1), 128);
  }
}

}  // namespace

void lbp(const float* images, Index count, ImageShape shape, Index cell, int threads,
         float* features) {
  shape.check(cell);
  require(shape.channels == 1, "LBP needs gray images, not ", shape.channels, " channels");
  const Index width = shape.width, columns = width / cell;
  const Index size = shape.height / cell * columns * kLbpBins;
  // The voting pixels, ordered so that one after another falls in different cells.
  std::vector<std::int32_t> pixels, cells;
  for (Index phase = 0; phase < cell * cell; ++phase) {
    for (Index y = phase / cell; y < shape.height; y += cell) {
      for (Index x = phase % cell; x < width; x += cell) {
        if (y == 0 || x == 0 || y == shape.height - 1 || x == width - 1) continue;
        pixels.push_back(std::int32_t(y * width + x));
        cells.push_back(std::int32_t((y / cell * columns + x / cell) * kLbpBins));
      }
    }
  }
  parallel_for(count, 32, threads, [&](Index begin, Index end) {
    std::vector<std::int32_t> patterns(shape.plane()), counts(size);
    for (Index image = begin; image < end; ++image) {
      find_patterns(images + image * shape.size(), shape, patterns.data());
      std::fill(counts.begin(), counts.end(), 0);
      for (size_t i = 0; i < pixels.size(); ++i) {
        ++counts[cells[i] + kBinOfPattern[patterns[pixels[i]]]];
      }
      const float share = 1 / float(cell * cell);
      float* roots = features + image * size;
      for (Index i = 0; i < size; ++i) roots[i] = std::sqrt(share * float(counts[i]));
    }
  });
}

}  // namespace lassotrack
