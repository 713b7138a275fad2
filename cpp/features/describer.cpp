#include "features/describer.hpp"

#include "base/parallel.hpp"
#include "features/colour.hpp"
#include "features/hog.hpp"
#include "features/lbp.hpp"
#include "features/normalise.hpp"

namespace lassotrack {
namespace {

// Outer cells count for less: they hold background, and a busy one can steal the box.
Row<float> cell_weights(Index cells, Index length, float falloff) {
  const Index depth = length / (cells * cells);
  const auto offset = [cells](Index i) { return float(2 * i + 1) / float(cells) - 1; };
  Row<float> weights(length);
  for (Index cell = 0; cell < cells * cells; ++cell) {
    const float x = offset(cell % cells), y = offset(cell / cells);
    weights.segment(cell * depth, depth).setConstant(std::exp(-falloff * (x * x + y * y)));
  }
  return weights;
}

// Removes a share of each channel's mean over the cells. What all cells have in common says little
// about where the box is, and favours a small one, whose cells are more alike.
void centre_channels(Matrix<float>& rows, Index cells, float share) {
  const Index count = cells * cells, depth = rows.cols() / count;
  Row<float> mean(depth);
  for (Index i = 0; i < rows.rows() && share != 0; ++i) {
    MatrixOut<float> row(rows.row(i).data(), count, depth);
    mean.setZero();
    for (Index cell = 0; cell < count; ++cell) mean += row.row(cell);
    row.rowwise() -= (mean *= share / float(count));
  }
}

HistogramMap names_map(const Region& region, const Bounds& bounds, const Pose& reference,
                       Index cells) {
  HistogramMap map(bounds, reference, 3 * cells, cells, kColourNames);
  const Matrix<float> picture = map.picture(region, 3, 0);
  const MatrixIn<float> bgr(picture.data(), 3, picture.size() / 3);
  Matrix<float> planes(3 + kColourNames, bgr.cols());
  opponent_colours(bgr.row(0).array(), bgr.row(1).array(), bgr.row(2).array(),
                   [&](Index k, const auto& plane) { planes.row(k) = plane; });
  name_colours(out(planes));
  map.pool([&](Index pixel, float* histogram) {
    for (Index k = 0; k < kColourNames; ++k) histogram[k] = planes(3 + k, pixel);
  });
  return map;
}

}  // namespace

Describer::Describer(FeatureSettings settings, Matrix<float> patch_atoms)
    : settings_(std::move(settings)), patch_atoms_(std::move(patch_atoms)) {
  require(!settings_.features.empty(), "expected at least one feature");
  require(settings_.crop > 1e-3 && settings_.crop < 1e3, "crop cannot be ", settings_.crop);
  require(settings_.patch_size <= 1024, "patch_size cannot be ", settings_.patch_size);
  const ImageShape patch{1, settings_.patch_size, settings_.patch_size};
  for (const Feature& feature : settings_.features) {
    using enum BuiltInFeature;
    const auto* name = std::get_if<BuiltInFeature>(&feature);
    const auto is = [name](BuiltInFeature which) { return name && *name == which; };
    patch.check(is(kHog)      ? settings_.hog_cell
                : is(kLbp)    ? settings_.lbp_cell
                : is(kColour) ? settings_.colour_cell
                              : 1);
    (is(kHsc)               ? needs_hsc_
     : is(kNames)           ? needs_names_
     : !name || is(kColour) ? needs_colour_
                            : needs_gray_) = true;
  }
}

std::vector<Matrix<float>> Describer::describe(const Region& region, const std::vector<Pose>& poses,
                                               const Pose& reference, int threads) const {
  const Bounds bounds = Bounds::around(poses, settings_.crop);
  return extract(region, pool(region, bounds, reference, threads), poses, threads);
}

Describer::Maps Describer::pool(const Region& region, const Bounds& bounds, const Pose& reference,
                                int threads) const {
  const Pose patch = cropped(reference);
  Maps maps;
  if (needs_hsc_)
    maps.hsc = hsc_map(region, bounds, patch, settings_.patch_size, in(patch_atoms_), settings_.hsc,
                       threads);
  if (needs_names_) maps.names = names_map(region, bounds, patch, settings_.names_cells);
  return maps;
}

std::vector<Matrix<float>> Describer::extract(const Region& region, const Maps& maps,
                                              const std::vector<Pose>& given, int threads) const {
  std::vector<Pose> poses;
  for (const Pose& pose : given) poses.push_back(cropped(pose));
  const Matrix<float> gray = needs_gray_ ? patches(region, poses, 1, threads) : Matrix<float>();
  const Matrix<float> colour = needs_colour_ ? patches(region, poses, 3, threads) : Matrix<float>();
  const Index count = Index(poses.size()), side = settings_.patch_size;

  std::vector<Matrix<float>> modalities;
  for (const Feature& feature : settings_.features) {
    Matrix<float>& rows = modalities.emplace_back();
    Index cells = 1;
    float falloff = settings_.falloff;
    const auto make_rows = [&](Index cell, Index depth) {
      cells = side / cell;
      rows.resize(count, cells * cells * depth);
    };
    if (const auto* function = std::get_if<FeatureFunction>(&feature)) {
      rows = (*function)(colour, side);
      require(rows.rows() == count && rows.cols() > 0, "a feature gave ", rows.rows(), " rows of ",
              rows.cols(), " values for ", count, " patches");
    } else {
      switch (std::get<BuiltInFeature>(feature)) {
        case BuiltInFeature::kHog:
          make_rows(settings_.hog_cell, kHogChannels);
          hog(gray.data(), count, {1, side, side}, settings_.hog_cell, threads, rows.data());
          centre_channels(rows, cells, settings_.channel_centring);
          break;
        case BuiltInFeature::kLbp:
          make_rows(settings_.lbp_cell, kLbpBins);
          lbp(gray.data(), count, {1, side, side}, settings_.lbp_cell, threads, rows.data());
          break;
        case BuiltInFeature::kColour:
          make_rows(settings_.colour_cell, 3);
          for (Index i = 0; i < count; ++i) {
            opponent_cells(colour.row(i).data(), {3, side, side}, settings_.colour_cell,
                           rows.row(i).data());
          }
          MatrixOut<float>(rows.data(), rows.size() / 3, 3).col(0).array() -= 0.5f;
          break;
        case BuiltInFeature::kNames:
          rows = maps.names->describe(poses, 0.5f, threads), cells = settings_.names_cells;
          break;
        case BuiltInFeature::kGray:
          rows = gray, cells = side;
          break;
        case BuiltInFeature::kHsc:
          rows = maps.hsc->describe(poses, settings_.hsc.power, threads);
          cells = settings_.hsc.cells, falloff = settings_.hsc_falloff;
          centre_channels(rows, cells, settings_.channel_centring);
      }
    }
    normalise_rows(out(rows), settings_.centre, threads,
                   falloff > 0 ? cell_weights(cells, rows.cols(), falloff) : Row<float>());
  }
  return modalities;
}

Matrix<float> Describer::patches(const Region& region, const std::vector<Pose>& poses,
                                 Index channels, int threads) const {
  const ImageShape shape{channels, settings_.patch_size, settings_.patch_size};
  Matrix<float> rows(poses.size(), shape.size());
  parallel_for(rows.rows(), 32, threads, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) region.cut(poses[i].warp(), shape, rows.row(i).data());
  });
  return rows;
}

FrameFeatures::FrameFeatures(std::shared_ptr<const Describer> describer, const Frame& frame,
                             const Pose& reference, int threads)
    : describer_(std::move(describer)), frame_(frame), reference_(reference), threads_(threads) {
  require(bool(describer_), "expected a describer");
}

std::vector<Matrix<float>> FrameFeatures::describe(const std::vector<Pose>& poses) {
  const FeatureSettings& settings = describer_->settings_;
  const Bounds needed = Bounds::around(poses, settings.crop);
  if (!area_ || (needed.low < area_->bounds.low || needed.high > area_->bounds.high).any()) {
    const Pose patch = describer_->cropped(reference_);
    // Half a cell beyond the box votes, and HSC needs each voter's patch.
    const double hsc =
        1 / double(settings.hsc.cells) + double(kHscSide + 3) / double(settings.patch_size);
    const double names = 2 / double(settings.names_cells);
    const Point margin = patch.warp().reach() * std::max(describer_->needs_hsc_ ? hsc : 0,
                                                         describer_->needs_names_ ? names : 0);
    Region region = Region::for_patches(
        frame_, {needed.low - margin, needed.high + margin}, patch, settings.patch_size,
        describer_->needs_colour_ || describer_->needs_names_, threads_);
    auto maps = describer_->pool(region, needed, reference_, threads_);
    area_.emplace(Area{needed, std::move(region), std::move(maps)});
  }
  return describer_->extract(area_->region, area_->maps, poses, threads_);
}

}  // namespace lassotrack
