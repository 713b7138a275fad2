#include "features/hsc.hpp"

#include <cstdint>

#include "base/parallel.hpp"
#include "coding/omp.hpp"
#include "features/cell_pool.hpp"

namespace lassotrack {
namespace {

constexpr Index kHscMargin = kHscSide / 2;
constexpr double kMaxRegionSide = 1024;  // samples; beyond it the region is coded more coarsely
constexpr float kFlat = 1e-3f;  // a cell with less mean magnitude than this is not amplified

// Row k holds every pixel's kth non-zero.
struct CodeMap {
  Grid grid;
  Matrix<std::int32_t> bins;
  Matrix<float> magnitudes;
};

CodeMap code_region(const Region& region, const Bounds& bounds, const Pose& reference,
                    MatrixIn<float> atoms, const HscSettings& settings, int threads) {
  const Point step = reference.warp()
                         .step(settings.size, settings.size)
                         .max((bounds.high - bounds.low) / kMaxRegionSide);
  const Grid grid = Grid::covering(bounds, Point(0.5, 0.5), step);
  const Point counts(grid.x.count, grid.y.count), sides = (counts + 2 * kHscMargin) * step;
  Matrix<float> image(grid.y.count + 2 * kHscMargin, grid.x.count + 2 * kHscMargin);
  region.cut({grid.origin() + (counts - 1) / 2 * step, {sides[0], 0}, {0, sides[1]}},
             {1, image.rows(), image.cols()}, image.data());
  const Matrix<float> patches = pixel_patches(in(image));
  CodeMap map{grid, Matrix<std::int32_t>::Zero(settings.nonzeros, patches.rows()),
              Matrix<float>::Zero(settings.nonzeros, patches.rows())};
  omp<float>(in(patches), atoms, settings.nonzeros, threads,
             [&](Index pixel, const SparseCode<float>& code) {
               for (Index k = 0; k < code.size(); ++k) {
                 map.bins(k, pixel) = std::int32_t(2 * code.atoms[k] + (code.values[k] < 0));
                 map.magnitudes(k, pixel) = std::abs(code.values[k]);
               }
             });
  return map;
}

// Lets every coded pixel vote that lies within a cell of some cell's centre. Returns the area of a
// cell, in coded pixels.
float pool_codes(const CodeMap& map, const Warp& warp, int cells, double growth, CellPool& pool) {
  const Grid& grid = map.grid;
  const Eigen::Array2d step(grid.x.step, grid.y.step), origin(grid.x.origin, grid.y.origin);
  const Eigen::Array2d centre = (warp.centre - origin) / step, reach = growth * warp.reach() / step;
  const Eigen::Array2d first = (centre - reach).ceil().max(0);
  const Eigen::Array2d last =
      (centre + reach).floor().min(Eigen::Array2d(grid.x.count - 1, grid.y.count - 1));
  const Eigen::Array2d across = warp.across / step / cells, down = warp.down / step / cells;
  const double area = across[0] * down[1] - across[1] * down[0];
  // Positions in blocks: the inverse of the warp, and its change from one pixel to the next.
  const auto du = float(down[1] / area), dv = float(-across[1] / area), limit = float(cells + 1);
  const int count = int(last[0] - first[0]) + 1, bins = int(pool.block(0, 1));
  float* const slots = pool.slots();
  constexpr int kRun = 64;
  std::int32_t blocks[kRun];
  float shares[4 * kRun];
  for (auto y = Index(first[1]); y <= Index(last[1]); ++y) {
    const double right = first[0] - centre[0], below = y - centre[1];
    const auto u0 = float((right * down[1] - below * down[0]) / area + limit / 2);
    const auto v0 = float((below * across[0] - right * across[1]) / area + limit / 2);
    for (int start = 0; start < count; start += kRun) {
      const int run = std::min(kRun, count - start);
      for (int i = 0; i < round_up(run, 8); ++i) {
        float u = u0 + float(start + i) * du, v = v0 + float(start + i) * dv;
        const bool inside = (u > 0) & (u < limit) & (v > 0) & (v < limit);
        u = inside ? u : 0, v = inside ? v : 0;  // the first block's first share is in no cell
        const int column = int(u), row = int(v);
        const float fx = u - float(column), fy = v - float(row);
        blocks[i] = (row * (cells + 1) + column) * bins;
        shares[4 * i] = (1 - fx) * (1 - fy), shares[4 * i + 1] = fx * (1 - fy);
        shares[4 * i + 2] = (1 - fx) * fy, shares[4 * i + 3] = fx * fy;
      }
      const Index pixel = y * grid.x.count + Index(first[0]) + start;
      for (Index k = 0; k < map.bins.rows(); ++k) {
        const std::int32_t* bin = map.bins.row(k).data() + pixel;
        const float* magnitude = map.magnitudes.row(k).data() + pixel;
        for (int i = 0; i < run; ++i) {
          CellPool::vote(slots, blocks[i] + bin[i],
                         magnitude[i] * Eigen::Map<const Eigen::Array4f>(shares + 4 * i));
        }
      }
    }
  }
  return float(area);
}

}  // namespace

Matrix<float> pixel_patches(MatrixIn<float> image) {
  require(std::min(image.rows(), image.cols()) >= kHscSide, "an image of ", image.cols(), "x",
          image.rows(), " is smaller than a patch");
  const Index height = image.rows() - 2 * kHscMargin, width = image.cols() - 2 * kHscMargin;
  Matrix<float> patches(height * width, kHscSide * kHscSide);
  using Patch = Eigen::Matrix<float, kHscSide, kHscSide, Eigen::RowMajor>;
  Row<float> columns;
  for (Index y = 0; y < height; ++y) {
    columns = image.middleRows<kHscSide>(y).colwise().sum() / float(kHscSide * kHscSide);
    for (Index x = 0; x < width; ++x) {
      Eigen::Map<Patch>(patches.row(y * width + x).data()) =
          image.block<kHscSide, kHscSide>(y, x).array() - columns.segment<kHscSide>(x).sum();
    }
  }
  return patches;
}

Matrix<float> hsc(const Region& region, const std::vector<Pose>& poses, const Pose& reference,
                  MatrixIn<float> atoms, const HscSettings& settings, int threads) {
  require(atoms.cols() == kHscSide * kHscSide && atoms.rows() <= 4096,
          "HSC needs at most 4096 atoms of 25 values, not ", atoms.rows(), " of ", atoms.cols());
  require(settings.cells > 0 && settings.cells <= 64 && settings.size >= settings.cells &&
              settings.nonzeros > 0 && settings.nonzeros <= atoms.rows() && settings.power > 0,
          "HSC cannot have ", settings.cells, " cells over ", settings.size, " samples, ",
          settings.nonzeros, " non-zeros and power ", settings.power);
  const Index cells = settings.cells, bins = 2 * atoms.rows();
  const double growth = 1 + 1.0 / cells;
  const CodeMap map =
      code_region(region, Bounds::around(poses, growth), reference, atoms, settings, threads);
  Matrix<float> features(poses.size(), cells * cells * bins);
  parallel_for(features.rows(), 16, threads, [&](Index begin, Index end) {
    CellPool pool(cells, cells, bins);
    for (Index i = begin; i < end; ++i) {
      const float floor = kFlat * pool_codes(map, poses[i].warp(), int(cells), growth, pool);
      pool.tally();
      RowOut<float> feature(features.row(i).data(), features.cols());
      for (Index cell = 0; cell < cells * cells; ++cell) {
        const RowIn<float> counts(pool.histogram(cell / cells, cell % cells), bins);
        feature.segment(cell * bins, bins) =
            counts * (1 / std::sqrt(counts.squaredNorm() + floor * floor + 1e-30f));
      }
      if (settings.power == 0.5f) {
        feature = feature.cwiseSqrt();
      } else {
        // Through aligned memory, so that which values take the scalar path does not vary.
        const Row<float> powers = (feature.array().log() * settings.power).exp();
        feature = (feature.array() > 0).select(powers, 0);
      }
    }
  });
  return features;
}

}  // namespace lassotrack
