#include "tracking/colour_search.hpp"

namespace lassotrack {
namespace {

// One pixel in every `stride` along each side, of the area that begins at `low`.
Frame thinned_out(Frame frame, const Point& low, const Point& span, Index stride) {
  frame.width = Index(span[0]) / stride, frame.height = Index(span[1]) / stride;
  if (std::min(frame.height, frame.width) < 1) return frame;
  frame.data += (Index(low[1]) + stride / 2) * frame.row_stride +
                (Index(low[0]) + stride / 2) * frame.column_stride;
  frame.row_stride *= stride, frame.column_stride *= stride;
  return frame;
}

}  // namespace

double blob_stride(const Pose& target) {
  return std::max(std::floor(2 * target.warp().reach().minCoeff() / 3), 1.0);
}

std::vector<Blob> find_blobs(const Frame& frame, const ColourModel& colours, const Pose& target,
                             const Bounds& area, Index count) {
  constexpr double kUsualSamples = 128 * 96, kEnoughAcross = 6;  // the second is of a box
  constexpr Index kShortList = 4;
  require((area.low <= area.high).all() && count >= 0, "cannot find ", count,
          " blobs in that area");
  const Warp warp = target.warp();
  const Point whole_frame(frame.width, frame.height);
  const Point low = area.low.max(0).min(whole_frame).floor(),
              span = area.high.max(0).min(whole_frame).floor() - low;
  const auto stride_for = [&](double samples) {
    return std::ceil(std::sqrt(span.prod() / samples));
  };
  const auto stride = Index(std::max(
      {std::min(stride_for(kUsualSamples), blob_stride(target)), stride_for(kMostBlobSamples),
       2 * warp.reach().minCoeff() / kEnoughAcross, span.maxCoeff() / 1024 + 1}));
  const Frame thinned = thinned_out(frame, low, span, stride);
  if (std::min(thinned.height, thinned.width) < 2) return {};
  const Index rows = thinned.height, columns = thinned.width;
  const ImageShape shape{3, rows, columns};
  Buffer image(shape.size());
  sample_patch(thinned, Pose::of_box({0, 0, double(columns), double(rows)}).warp(), shape,
               image.data());
  const BinImage bins = bin_image(image.data(), shape);
  const Matrix<float> chances = colours.table_within(bins).probability(bins, 1);

  Matrix<float> sums = Matrix<float>::Zero(rows + 1, columns + 1);  // of all above and to the left
  for (Index y = 0; y < rows; ++y) {
    float sum = 0;
    for (Index x = 0; x < columns; ++x)
      sums(y + 1, x + 1) = sums(y, x + 1) + (sum += chances(y, x));
  }
  const auto total = [&](Index x, Index y, Index width, Index height) -> std::pair<float, float> {
    const Index left = std::max<Index>(x - width / 2, 0),
                right = std::min(x - width / 2 + width, columns);
    const Index top = std::max<Index>(y - height / 2, 0),
                bottom = std::min(y - height / 2 + height, rows);
    return {sums(bottom, right) - sums(top, right) - sums(bottom, left) + sums(top, left),
            float((right - left) * (bottom - top))};
  };
  const Point sides = (1.6 * warp.reach() / double(stride)).round().max(1).min(1e6);
  const auto width = Index(sides[0]), height = Index(sides[1]),
             margin = 2 * ((width + height + 2) / 3);
  std::vector<Blob> all, best;
  for (Index y = 0; y < rows; y += std::max<Index>(height / 3, 1)) {
    for (Index x = 0; x < columns; x += std::max<Index>(width / 3, 1)) {
      const auto [inner, size] = total(x, y, width, height);
      if (inner < 0.15f * size) continue;
      const auto [outer, whole] = total(x, y, width + margin, height + margin);
      const float contrast =
          inner / float(width * height) - (outer - inner) / std::max(whole - size, 1.f);
      const Point centre =
          low + (Point(x - width / 2, y - height / 2) + sides / 2) * double(stride);
      if (contrast > 0) all.push_back({target.at(centre[0], centre[1]), contrast});
    }
  }
  while (Index(best.size()) < kShortList * count && !all.empty()) {
    best.push_back(*std::max_element(all.begin(), all.end(), [](const Blob& a, const Blob& b) {
      return a.contrast < b.contrast;
    }));
    std::erase_if(all, [&](const Blob& blob) {
      return (Point(blob.pose.x - best.back().pose.x, blob.pose.y - best.back().pose.y).abs() <=
              2 * warp.reach().max(double(stride)))
          .all();
    });
  }
  // A blob may have only one of the target's colours. A closer look asks for all of them.
  constexpr ImageShape kClose{3, 10, 10};
  static const ColourWeights weights = ColourWeights::around_box(10, 10, 10, 10);
  const double skip =
      std::clamp(std::floor(warp.reach().minCoeff() / 8), 1.0, whole_frame.minCoeff());
  const Frame sparse = thinned_out(frame, Point::Zero(), whole_frame, Index(skip));
  for (Blob& blob : best) {
    float patch[3 * 10 * 10];
    sample_patch(
        sparse,
        (blob.pose.at(blob.pose.x / skip, blob.pose.y / skip) + Pose{.log_size = -std::log(skip)})
            .warp(),
        kClose, patch);
    const BinImage close = bin_image(patch, kClose);
    blob.contrast *=
        std::pow(colours.likeness(ColourSample(close, weights, 0, 0).target_counts()), 2.f);
  }
  std::ranges::stable_sort(best, std::greater(), &Blob::contrast);
  best.resize(std::min(best.size(), size_t(count)));
  return best;
}

}  // namespace lassotrack
