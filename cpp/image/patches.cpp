#include "image/patches.hpp"

#include <algorithm>
#include <cstdint>

#include "base/parallel.hpp"
#include "base/simd.hpp"

namespace lassotrack {
namespace {

// Where the region is shrunk, the grid passes through the first patch's own samples, so a single
// upright patch is not interpolated twice. Elsewhere it is the frame's pixels.
Grid region_grid(const Frame& frame, const std::vector<Warp>& warps, ImageShape shape) {
  const Eigen::Array2d step = mean_step(warps, shape.height, shape.width).max(1);
  const Eigen::Array2d to_first_sample(0.5 - shape.width / 2.0, 0.5 - shape.height / 2.0);
  const Eigen::Array2d anchor =
      (step > 1).select(warps.front().centre + to_first_sample * step, 0.5);
  const auto [low, high] = bounds(warps, 1);
  const Eigen::Array2d beyond = Eigen::Array2d(frame.width, frame.height) + step;
  return covering_grid(low.max(-step).min(beyond), high.max(-step).min(beyond), anchor, step);
}

// Works on about a thousand samples at a time: one pass finds where they lie, and a second blends
// their neighbours, four samples at once. Transposing plain loads is faster than gathering.
class Interpolator {
 public:
  Interpolator(const Matrix<float>& region, const Grid& grid, ImageShape shape)
      : region_(region),
        grid_(grid),
        shape_(shape),
        band_(std::max<Index>(1, 1024 / shape.width)),
        offsets_(Row<std::int32_t>::Zero(band_ * shape.width + 3)),
        fractions_(Matrix<float>::Zero(2, offsets_.size())),
        samples_(shape.channels, offsets_.size()) {}

  void sample(const Warp& warp, float* patch) {
    for (Index top = 0; top < shape_.height; top += band_) {
      const Index rows = std::min(band_, shape_.height - top), count = rows * shape_.width;
      locate(warp, top, rows);
      shape_.channels == 1 ? blend_gray(count) : blend_colour(count);
      for (Index channel = 0; channel < shape_.channels; ++channel) {
        std::copy_n(samples_.row(channel).data(), count,
                    patch + channel * shape_.plane() + top * shape_.width);
      }
    }
  }

 private:
  void locate(const Warp& warp, Index top, Index rows) {
    const Eigen::Array2d step(grid_.x.step, grid_.y.step), origin(grid_.x.origin, grid_.y.origin);
    const Eigen::Array2d across = warp.across / step / double(shape_.width);
    const Eigen::Array2d down = warp.down / step / double(shape_.height);
    const Eigen::Array2d corner = (warp.centre - origin) / step -
                                  across * (shape_.width - 1) / 2.0 -
                                  down * (shape_.height - 1) / 2.0;
    const int width = int(shape_.width), columns = int(grid_.x.count), lines = int(grid_.y.count);
    const auto dx = float(across[0]), dy = float(across[1]);
    for (Index row = 0; row < rows; ++row) {
      const Eigen::Array2f start = (corner + double(top + row) * down).cast<float>();
      const float x0 = start[0], y0 = start[1];
      std::int32_t* __restrict offsets = offsets_.data() + row * width;
      float* __restrict right = fractions_.row(0).data() + row * width;
      float* __restrict below = fractions_.row(1).data() + row * width;
      for (int i = 0; i < width; ++i) {
        const float x = std::min(std::max(x0 + float(i) * dx, 0.f), float(columns - 1));
        const float y = std::min(std::max(y0 + float(i) * dy, 0.f), float(lines - 1));
        const int column = std::min(int(x), columns - 2), line = std::min(int(y), lines - 2);
        offsets[i] = line * columns + column;
        right[i] = x - float(column);
        below[i] = y - float(line);
      }
    }
  }

  static Quad mix(Quad from, Quad to, Quad share) {
    return simd::pmadd(share, simd::psub(to, from), from);
  }

  void blend_gray(Index count) {
    const float *upper = region_.data(), *lower = upper + region_.cols();
    const float *right = fractions_.row(0).data(), *below = fractions_.row(1).data();
    const std::int32_t* offsets = offsets_.data();
    float* samples = samples_.data();
    for (Index i = 0; i < count; i += 4) {
      simd::PacketBlock<Quad, 4> pairs;  // only the first two lanes of each matter
      for (int k = 0; k < 4; ++k) {
        pairs.packet[k] = mix(load_pair(upper + offsets[i + k]), load_pair(lower + offsets[i + k]),
                              quad_of(below[i + k]));
      }
      simd::ptranspose(pairs);
      simd::pstoreu(samples + i, mix(pairs.packet[0], pairs.packet[1], load_quad(right + i)));
    }
  }

  void blend_colour(Index count) {
    const float *upper = region_.data(), *lower = upper + region_.cols();
    const float *right = fractions_.row(0).data(), *below = fractions_.row(1).data();
    const std::int32_t* offsets = offsets_.data();
    float* samples = samples_.data();
    for (Index i = 0, plane = samples_.cols(); i < count; i += 4) {
      simd::PacketBlock<Quad, 4> pixels;
      for (int k = 0; k < 4; ++k) {
        const Index at = 4 * Index(offsets[i + k]);
        const Quad down = quad_of(below[i + k]);
        pixels.packet[k] = mix(mix(load_quad(upper + at), load_quad(lower + at), down),
                               mix(load_quad(upper + at + 4), load_quad(lower + at + 4), down),
                               quad_of(right[i + k]));
      }
      simd::ptranspose(pixels);
      for (int c = 0; c < 3; ++c) simd::pstoreu(samples + c * plane + i, pixels.packet[c]);
    }
  }

  const Matrix<float>& region_;
  Grid grid_;
  ImageShape shape_;
  Index band_;
  Row<std::int32_t> offsets_;
  Matrix<float> fractions_, samples_;
};

}  // namespace

void sample_patches(const Frame& frame, MatrixIn<double> poses, ImageShape shape, int threads,
                    float* patches) {
  const std::vector<Warp> warps = make_warps(poses);
  const Grid grid = region_grid(frame, warps, shape);
  const Matrix<float> region = resample(frame, grid, shape.channels, threads);
  parallel_for(poses.rows(), 32, threads, [&](Index begin, Index end) {
    Interpolator interpolator(region, grid, shape);
    for (Index i = begin; i < end; ++i) interpolator.sample(warps[i], patches + i * shape.size());
  });
}

}  // namespace lassotrack
