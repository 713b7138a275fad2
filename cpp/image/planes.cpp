#include "image/planes.hpp"

#include <algorithm>
#include <cstdint>

#include "base/simd.hpp"

namespace lassotrack {
namespace {

// A run of samples is located in one pass, and blended four at a time in a second. Transposing
// plain loads is faster than gathering.
struct Run {
  static constexpr int kLength = 512, kSpare = 8;

  alignas(32) std::int32_t offsets[kLength + kSpare];
  alignas(32) float right[kLength + kSpare], below[kLength + kSpare];
  int count = 0;

  // Appends `length` samples on a line, and writes a few more, which are valid too. A NaN
  // falls on the first sample.
  void locate(float x0, float y0, float dx, float dy, int length, int columns, int lines) {
    for (int block = 0; block < length; block += kSpare) {
      const int to = count + block;
      for (int i = 0; i < kSpare; ++i) {
        const auto along = float(block + i);
        const float x = std::min(std::max(0.f, x0 + along * dx), float(columns - 1));
        const float y = std::min(std::max(0.f, y0 + along * dy), float(lines - 1));
        const int column = std::min(int(x), columns - 2), line = std::min(int(y), lines - 2);
        offsets[to + i] = line * columns + column;
        right[to + i] = x - float(column);
        below[to + i] = y - float(line);
      }
    }
    count += length;
  }

  static Quad mix(Quad from, Quad to, Quad share) {
    return simd::pmadd(share, simd::psub(to, from), from);
  }

  EIGEN_ALWAYS_INLINE void gray(const float* upper, const float* lower, int i, float* to) const {
    simd::PacketBlock<Quad, 4> pairs;  // only the first two lanes of each matter
    LASSOTRACK_UNROLL
    for (int k = 0; k < 4; ++k) {
      pairs.packet[k] = mix(load_pair(upper + offsets[i + k]), load_pair(lower + offsets[i + k]),
                            quad_of(below[i + k]));
    }
    simd::ptranspose(pairs);
    simd::pstoreu(to, mix(pairs.packet[0], pairs.packet[1], load_quad(right + i)));
  }

  EIGEN_ALWAYS_INLINE void colour(const float* upper, const float* lower, int i, float* to,
                                  Index plane) const {
    simd::PacketBlock<Quad, 4> pixels;
    LASSOTRACK_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Index at = 4 * Index(offsets[i + k]);
      const Quad down = quad_of(below[i + k]);
      pixels.packet[k] = mix(mix(load_quad(upper + at), load_quad(lower + at), down),
                             mix(load_quad(upper + at + 4), load_quad(lower + at + 4), down),
                             quad_of(right[i + k]));
    }
    simd::ptranspose(pixels);
    for (int c = 0; c < 3; ++c) simd::pstoreu(to + c * plane, pixels.packet[c]);
  }

  // Writes the run's samples from `to` on, and empties it.
  void blend(const float* samples, Index columns, ImageShape shape, float* to) {
    const int whole = count / 4 * 4;
    const Index plane = shape.plane();
    const float* lower = samples + (shape.channels == 1 ? 1 : 4) * columns;
    if (shape.channels == 1) {
      for (int i = 0; i < whole; i += 4) gray(samples, lower, i, to + i);
    } else {
      for (int i = 0; i < whole; i += 4) colour(samples, lower, i, to + i, plane);
    }
    if (whole < count) {
      for (int i = count; i < whole + 4; ++i) offsets[i] = 0, right[i] = below[i] = 0;
      float rest[12];
      shape.channels == 1 ? gray(samples, lower, whole, rest)
                          : colour(samples, lower, whole, rest, 4);
      for (Index c = 0; c < shape.channels; ++c) {
        std::copy_n(rest + 4 * c, count - whole, to + c * plane + whole);
      }
    }
    count = 0;
  }
};

// An upright patch is separable: a line is blended from two rows, and its samples from that.
void interpolate_upright(const float* samples, Index columns, Index lines, const Point& corner,
                         const Point& step, ImageShape shape, float* patch) {
  Run run{};
  const int width = int(shape.width), depth = shape.channels == 1 ? 1 : 4;
  run.locate(float(corner[0]), 0, float(step[0]), 0, width, int(columns), 2);
  const Index first = run.offsets[0], count = depth * (run.offsets[width - 1] + 2 - first),
              plane = shape.plane();
  Row<float> line(count);
  const float* const blended = line.data();
  for (int i = 0; i < width; ++i) run.offsets[i] = depth * (run.offsets[i] - int(first));
  for (Index row = 0; row < shape.height; ++row, patch += width) {
    const float y =
        std::min(std::max(0.f, float(corner[1] + double(row) * step[1])), float(lines - 1));
    const Index top = std::min(Index(y), lines - 2);
    const RowIn<float> upper(samples + depth * (top * columns + first), count),
        lower(upper.data() + depth * columns, count);
    line = upper + (y - float(top)) * (lower - upper);
    for (int i = 0; i < width; i += 4) {
      simd::PacketBlock<Quad, 4> block;
      if (depth == 1) {
        for (int k = 0; k < 4; ++k) block.packet[k] = load_pair(blended + run.offsets[i + k]);
        simd::ptranspose(block);
        simd::pstoreu(patch + i,
                      Run::mix(block.packet[0], block.packet[1], load_quad(run.right + i)));
        continue;
      }
      LASSOTRACK_UNROLL
      for (int k = 0; k < 4; ++k) {
        const float* at = blended + run.offsets[i + k];
        block.packet[k] = Run::mix(load_quad(at), load_quad(at + 4), quad_of(run.right[i + k]));
      }
      simd::ptranspose(block);
      for (int c = 0; c < 3; ++c) simd::pstoreu(patch + c * plane + i, block.packet[c]);
    }
  }
}

}  // namespace

void interpolate(const float* samples, const Grid& grid, const Warp& warp, ImageShape shape,
                 float* patch) {
  const Point across = warp.across / grid.step() / double(shape.width);
  const Point down = warp.down / grid.step() / double(shape.height);
  const Point corner = (warp.centre - grid.origin()) / grid.step() -
                       across * (shape.width - 1) / 2.0 - down * (shape.height - 1) / 2.0;
  // A turn that moves no sample by a twentieth of a step is not worth the slower way.
  const double turn = std::max(std::abs(across[1]) * double(shape.width),
                               std::abs(down[0]) * double(shape.height)) /
                      2;
  if (turn < 0.05 && across[0] > 0 && shape.width % 4 == 0 && shape.width <= Run::kLength) {
    const Point step(across[0], down[1]), middle = (warp.centre - grid.origin()) / grid.step();
    return interpolate_upright(samples, grid.x.count, grid.y.count,
                               middle - step * (Point(shape.width, shape.height) - 1) / 2, step,
                               shape, patch);
  }
  Run run;
  for (Index row = 0; row < shape.height; ++row) {
    for (Index column = 0; column < shape.width; column += Run::kLength) {
      const int length = int(std::min<Index>(Run::kLength, shape.width - column));
      if (const int count = run.count; count + length > Run::kLength) {
        run.blend(samples, grid.x.count, shape, patch);
        patch += count;
      }
      const Point start = corner + double(row) * down + double(column) * across;
      run.locate(float(start[0]), float(start[1]), float(across[0]), float(across[1]), length,
                 int(grid.x.count), int(grid.y.count));
    }
  }
  run.blend(samples, grid.x.count, shape, patch);
}

void halve(const float* image, Index rows, Index width, float* __restrict half) {
  for (Index y = 0; y < rows / 2; ++y, image += 2 * width, half += width / 2) {
    const float* below = image + width;
    for (Index x = 0; x < width / 2; ++x) {
      half[x] = 0.25f * ((image[2 * x] + below[2 * x]) + (image[2 * x + 1] + below[2 * x + 1]));
    }
  }
}

}  // namespace lassotrack
