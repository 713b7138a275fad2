#include "features/describer.hpp"

#include "features/colour.hpp"
#include "features/hog.hpp"
#include "features/lbp.hpp"
#include "features/normalise.hpp"

namespace lassotrack {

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
    (is(kHsc) ? needs_hsc_ : !name || is(kColour) ? needs_colour_ : needs_gray_) = true;
  }
}

Region Describer::read(const Frame& frame, const std::vector<Pose>& poses, const Pose& reference,
                       int threads) const {
  const double crop = settings_.crop, reach = needs_hsc_ ? settings_.hsc.reach() : 1;
  return Region::for_patches(frame, Bounds::around(poses, crop * reach),
                             reference.stretched(crop, crop), settings_.patch_size, needs_colour_,
                             threads);
}

std::vector<Matrix<float>> Describer::describe(const Region& region, const std::vector<Pose>& given,
                                               const Pose& reference, int threads) const {
  const auto cropped = [&](const Pose& pose) {
    return pose.stretched(settings_.crop, settings_.crop);
  };
  std::vector<Pose> poses(given.size());
  std::transform(given.begin(), given.end(), poses.begin(), cropped);
  const Matrix<float> gray = needs_gray_ ? patches(region, poses, 1, threads) : Matrix<float>();
  const Matrix<float> colour = needs_colour_ ? patches(region, poses, 3, threads) : Matrix<float>();
  const Index count = Index(poses.size()), side = settings_.patch_size;
  const auto rows_for = [&](Index cell, Index depth) {
    return Matrix<float>(count, side / cell * (side / cell) * depth);
  };

  std::vector<Matrix<float>> modalities;
  for (const Feature& feature : settings_.features) {
    Matrix<float>& rows = modalities.emplace_back();
    if (const auto* function = std::get_if<FeatureFunction>(&feature)) {
      rows = (*function)(colour, side);
      require(rows.rows() == count && rows.cols() > 0, "a feature gave ", rows.rows(), " rows of ",
              rows.cols(), " values for ", count, " patches");
    } else {
      switch (std::get<BuiltInFeature>(feature)) {
        case BuiltInFeature::kHog:
          rows = rows_for(settings_.hog_cell, kHogChannels);
          hog(gray.data(), count, {1, side, side}, settings_.hog_cell, threads, rows.data());
          break;
        case BuiltInFeature::kLbp:
          rows = rows_for(settings_.lbp_cell, kLbpBins);
          lbp(gray.data(), count, {1, side, side}, settings_.lbp_cell, threads, rows.data());
          break;
        case BuiltInFeature::kColour:
          rows = rows_for(settings_.colour_cell, 3);
          for (Index i = 0; i < count; ++i) {
            opponent_cells(colour.row(i).data(), {3, side, side}, settings_.colour_cell,
                           rows.row(i).data());
          }
          MatrixOut<float>(rows.data(), rows.size() / 3, 3).col(0).array() -= 0.5f;
          break;
        case BuiltInFeature::kGray:
          rows = gray;
          break;
        case BuiltInFeature::kHsc:
          rows = weighted_hsc(region, poses, cropped(reference), threads);
      }
    }
    normalise_rows(out(rows), settings_.centre, threads);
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

// Outer cells count for less: they hold background, and a busy one can steal the box.
Matrix<float> Describer::weighted_hsc(const Region& region, const std::vector<Pose>& poses,
                                      const Pose& reference, int threads) const {
  Matrix<float> rows = hsc(region, poses, reference, in(patch_atoms_), settings_.hsc, threads);
  if (settings_.centre) normalise_rows(out(rows), true, threads);
  const Index cells = settings_.hsc.cells, bins = rows.cols() / (cells * cells);
  const auto offset = [cells](Index i) { return float(2 * i + 1) / float(cells) - 1; };
  Row<float> weights(rows.cols());
  for (Index cell = 0; cell < cells * cells; ++cell) {
    const float x = offset(cell % cells), y = offset(cell / cells);
    weights.segment(cell * bins, bins)
        .setConstant(std::exp(-settings_.hsc_falloff * (x * x + y * y)));
  }
  rows.array().rowwise() *= weights.array();
  return rows;
}

}  // namespace lassotrack
