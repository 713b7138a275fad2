#include "tracking/target_maps.hpp"

#include "base/simd.hpp"
#include "tracking/window.hpp"

namespace lassotrack {
namespace {

constexpr Index kPixels =
    2 * kMapSide;  // along the side of the picture that the maps are made from
constexpr ImageShape kPicture{3, kPixels, kPixels};
constexpr float kFaint = 2.f / 255;  // contrasts under this are not amplified

using MapArray = Eigen::Array<float, 1, kMapCells>;

Warp window_of(const Box& box) { return Pose::of_box(box).stretched(2, 2).warp(); }

Box box_of_window(const Box& box) {
  return {box[0] - box[2] / 2, box[1] - box[3] / 2, 2 * box[2], 2 * box[3]};
}

Matrix<float> colour_picture(const Region& region, const Box& box) {
  Matrix<float> picture(3 * kPixels, kPixels);
  region.cut(window_of(box), kPicture, picture.data());
  return picture;
}

const ColourWeights& box_weights() {
  static const ColourWeights weights =
      ColourWeights::around_box(kPixels, kPixels, kMapSide, kMapSide);
  return weights;
}

MapArray halved(const Matrix<float>& pixels) {
  MapArray cells;
  halve(pixels.data(), kPixels, kPixels, cells.data());
  return cells;
}

// Each cell's neighbour `x` to the right and `y` down, with the edge repeated.
MapArray shifted(const MapArray& map, Index x, Index y) {
  MapArray moved;
  for (Index row = 0; row < kMapSide; ++row) {
    const float* from = map.data() + std::clamp<Index>(row + y, 0, kMapSide - 1) * kMapSide;
    float* to = moved.data() + row * kMapSide;
    if (x == 0) std::copy_n(from, kMapSide, to);
    if (x > 0) std::copy_n(from + 1, kMapSide - 1, to), to[kMapSide - 1] = from[kMapSide - 1];
    if (x < 0) std::copy_n(from, kMapSide - 1, to + 1), to[0] = from[0];
  }
  return moved;
}

MapArray blurred(const MapArray& map) {
  const MapArray across = shifted(map, -1, 0) + 2 * map + shifted(map, 1, 0);
  return (shifted(across, 0, -1) + 2 * across + shifted(across, 0, 1)) * (1.f / 16);
}

// Brings values that are not negative into 0..1, with ½ at `usual`.
MapArray squashed(const MapArray& values, float usual) { return values / (values + usual); }

// The minimum barrier distance (Strand, Ciesielski, Malmberg and Saha, 2013) from the cells where
// `seeds` is 1, summed over the channels. A row at a time is relaxed from the last, down and up;
// and then the same across, on the transposed map.
MapArray barrier_distance(const MapArray (&channels)[3], const MapArray& seeds) {
  using Square = Eigen::Array<float, kMapSide, kMapSide, Eigen::RowMajor>;
  Square total = Square::Zero();
  for (const MapArray& channel : channels) {
    Square values = Square::Map(channel.data());
    Square high = values + 1e3f * (1 - Square::Map(seeds.data())), low = values;
    for (int pass = 0; pass < 4; ++pass) {
      const auto relax = [&](Index row, Index from) {
        for (Index i = 0; i < kMapSide; i += kLanes<float>) {
          using namespace simd;
          const auto value = load(&values(row, i)), old_high = load(&high(row, i)),
                     old_low = load(&low(row, i));
          const auto top = pmax(value, load(&high(from, i))),
                     bottom = pmin(value, load(&low(from, i)));
          const auto better = pcmp_lt(psub(top, bottom), psub(old_high, old_low));
          store(&high(row, i), pselect(better, top, old_high)),
              store(&low(row, i), pselect(better, bottom, old_low));
        }
      };
      for (Index row = 1; row < kMapSide; ++row) relax(row, row - 1);
      for (Index row = kMapSide - 2; row >= 0; --row) relax(row, row + 1);
      values.transposeInPlace(), high.transposeInPlace(), low.transposeInPlace();
      if (pass == 1) break;
    }
    total += high - low;
  }
  return MapArray::Map(total.data());
}

const MapArray& radii() {
  static const MapArray map = MapArray::NullaryExpr([](Index i) {
    return float(std::max(std::abs(2 * (i % kMapSide) + 1 - kMapSide),
                          std::abs(2 * (i / kMapSide) + 1 - kMapSide))) /
           kMapSide;
  });
  return map;
}

// The share of each cell of the window around `box` that lies in `other`.
MapArray cover(const Box& box, const Box& other) {
  const auto along = [&](int axis) {
    const double cell = 2 * box[2 + axis] / kMapSide;
    const double centre = other[axis] + other[2 + axis] / 2 - box[axis] - box[2 + axis] / 2;
    return Window::coverage(kMapSide, other[2 + axis] / cell, centre / cell);
  };
  const Matrix<float> shares = along(1).transpose().lazyProduct(along(0));
  return MapArray::Map(shares.data());
}

// The cells' weights as the target's and as its surround's.
std::pair<Row<float>, Row<float>> cell_weights(const MapView& view, const Box& fitted) {
  const MapArray box = cover(view.box, fitted), seen = view.maps.row(kInFrame).array() + 1e-3f;
  const MapArray core = cover(view.box, Pose::of_box(fitted).stretched(0.6, 0.6).box());
  const MapArray target = seen * (box + 2 * core), surround = seen * (1 - box);
  return {target / (target.sum() + 1e-9f), surround / (surround.sum() + 1e-9f)};
}

}  // namespace

TargetMaps::TargetMaps(const MapSettings& settings)
    : settings_(settings),
      means_(Matrix<float>::Constant(kInFrame - kMeanColour, kMapCells, 0.5f)),
      mean_gray_(Matrix<float>::Zero(kMapSide, kMapSide)) {}

MapView TargetMaps::observe(const Region& region, const Motion& motion, const Box& box,
                            const Similarity& travel) const {
  MapView view{box,
               Matrix<float>(kMapKinds, kMapCells),
               {},
               Matrix<float>(PatchDictionary::kValues, kMapCells),
               {}};
  const auto map = [&](MapKind kind) { return MapArray::Map(view.maps.row(kind).data()); };
  const auto flat = [](const auto& cells) { return MapArray::Map(cells.data()); };
  map(kInFrame) = cover(box, {0, 0, region.frame_size()[0], region.frame_size()[1]});
  map(kRadius) = radii();
  view.maps.middleRows(kMeanColour, means_.rows()) = means_;

  const Matrix<float> picture = colour_picture(region, box);
  const BinImage bins = bin_image(picture.data(), kPicture);
  const ColourTable present({bins, box_weights(), 0, 0});
  map(kRecentColour) = flat(recent_colours_.table().probability(bins, 2));
  map(kPresentColour) = flat(present.probability(bins, 2));
  map(kFirstColour) = flat(first_colours_.probability(bins, 2));

  MapArray bgr[3], opponents[3];
  halve(picture.data(), 3 * kPixels, kPixels, view.patches.data());
  for (int k = 0; k < 3; ++k) bgr[k] = view.patches.row(k);
  opponent_colours(bgr[0], bgr[1], bgr[2],
                   [&](Index k, const auto& plane) { opponents[k] = plane; });
  const MapArray& gray = opponents[0];
  view.gray = MatrixIn<float>(gray.data(), kMapSide, kMapSide);

  Matrix<float> across = Matrix<float>::Zero(kPixels, kPixels), down = across;
  for (Index k = 0; k < 3; ++k) {
    const auto plane = picture.middleRows(k * kPixels, kPixels);
    across.middleCols(1, kPixels - 2) +=
        (plane.rightCols(kPixels - 2) - plane.leftCols(kPixels - 2)).cwiseAbs();
    down.middleRows(1, kPixels - 2) +=
        (plane.bottomRows(kPixels - 2) - plane.topRows(kPixels - 2)).cwiseAbs();
  }
  const MapArray sideways = halved(across) * (1.f / 3), upward = halved(down) * (1.f / 3);
  const float contrast = (sideways + upward).mean() / 2 + kFaint;
  map(kGradientAcross) = squashed(sideways, contrast),
  map(kGradientDown) = squashed(upward, contrast);

  // A patch is a cell's colour, that of its neighbourhood, and its texture.
  const MapArray smooth = blurred(gray), rough = blurred((sideways + upward).sqrt());
  const auto value = [&](Index k) { return MapArray::Map(view.patches.row(k).data()); };
  value(0) = gray, value(1) = 1.5f * opponents[1], value(2) = 1.5f * opponents[2];
  value(3) = smooth, value(4) = blurred(opponents[1]), value(5) = blurred(opponents[2]);
  value(6) = 0.4f * sideways.sqrt(), value(7) = 0.4f * upward.sqrt(), value(8) = 0.7f * rough;
  value(9) = 0.4f * (shifted(smooth, 1, 0) - shifted(smooth, -1, 0));
  value(10) = 0.4f * (shifted(smooth, 0, 1) - shifted(smooth, 0, -1));
  value(11) = 0.7f * blurred(blurred(smooth));
  view.codes = dictionary_.code(view.patches);
  map(kPatchCode) = flat(dictionary_.probability(view.codes));

  const MapArray edge = (radii() > 1 - 2.f / kMapSide).cast<float>(),
                 middle = (radii() < 0.2f).cast<float>();
  const MapArray outer = barrier_distance(bgr, edge), inner = barrier_distance(bgr, middle);
  map(kOuterBarrier) =
      squashed(outer, (outer * (radii() < 0.5f).cast<float>()).mean() * 2 + 3 * kFaint);
  map(kInnerBarrier) = squashed(inner, inner.mean() + 3 * kFaint);

  const Warp window = window_of(box);
  const Matrix<float> now = motion.current.cut(window, kPixels);
  const MapArray ground =
      halved((motion.previous.cut(motion.back(window), kPixels) - now).cwiseAbs());
  const MapArray target = halved((motion.previous.cut(travel(window), kPixels) - now).cwiseAbs());
  map(kStirring) = squashed(ground, 2 * motion.noise + kFaint);
  map(kFollowing) = 0.5f + 0.5f * (ground - target) / (ground + target + kFaint);
  map(kNovelty) = squashed((gray - flat(mean_gray_)).abs(), contrast);
  return view;
}

void TargetMaps::learn_means(const MapView& view, const Box& fitted, double rate) {
  const Warp window = window_of(fitted);
  const auto moved = [&](const auto& map) -> Matrix<float> {
    GrayPicture picture{Matrix<float>(kMapSide, kMapSide), box_of_window(view.box)};
    MapArray::Map(picture.pixels.data()) = map;
    return picture.cut(window, kMapSide);
  };
  const auto map = [&](MapKind kind) { return MapArray::Map(view.maps.row(kind).data()); };
  const auto take = [&](MapKind mean, const auto& now) {
    blend_in(means_.row(mean - kMeanColour), RowIn<float>(moved(now).data(), kMapCells), rate);
  };
  take(kMeanColour, map(kRecentColour)), take(kMeanPatchCode, map(kPatchCode));
  take(kMeanFollowing, map(kFollowing)), take(kMeanNovelty, map(kNovelty));
  take(kMeanGradient, (map(kGradientAcross) + map(kGradientDown)) / 2);
  blend_in(mean_gray_, moved(MapArray::Map(view.gray.data())), rate);
}

void TargetMaps::learn(const Region& region, const MapView& view, const Box& fitted, double trust) {
  require_rate("trust", trust);
  const BinImage bins = bin_image(colour_picture(region, fitted).data(), kPicture);
  recent_colours_.learn({bins, box_weights(), 0, 0}, trust * settings_.colour_rate);
  const auto [target, surround] = cell_weights(view, fitted);
  dictionary_.learn(view.patches, view.codes, target, surround, trust * settings_.patch_rate);
  learn_means(view, fitted, trust * settings_.mean_rate);
}

void TargetMaps::start(const Region& region, const Motion& motion, const Box& box) {
  const BinImage bins = bin_image(colour_picture(region, box).data(), kPicture);
  first_colours_ = ColourTable({bins, box_weights(), 0, 0});
  recent_colours_.learn({bins, box_weights(), 0, 0}, 1);
  const MapView blank = observe(region, motion, box, {});
  const auto [target, surround] = cell_weights(blank, box);
  dictionary_.start(blank.patches, target, surround);
  learn_means(observe(region, motion, box, {}), box, 1);
  means_.middleRows(kMeanFollowing - kMeanColour, 2).setConstant(0.5f);
  means_.row(kFirstPatchCode - kMeanColour) = means_.row(kMeanPatchCode - kMeanColour);
  means_.row(kFirstRecentColour - kMeanColour) = means_.row(0);
}

void TargetMaps::visit_state(const StateVisitor& visit) {
  recent_colours_.visit_state(visit.within("recent_"));
  first_colours_.visit_state(visit.within("first_"));
  dictionary_.visit_state(visit);
  visit("means", means_), visit("mean_gray", mean_gray_);
}

}  // namespace lassotrack
