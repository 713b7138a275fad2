#include "tracking/local_features.hpp"

#include "base/gemm.hpp"

namespace lassotrack {
namespace {

constexpr Index kPortraitSide = kPortraitShape.width,
                kPortraitPlane = kPortraitSide * kPortraitSide;
constexpr Index kLocalSide = 6, kLocalStride = 3, kLocalGrid = 7, kLocalArea = 36;

// By elimination, which needs no pivoting on a positive definite matrix.
template <class Square>
float log_determinant(Square covariance) {
  double determinant = 1;
  for (Index k = 0; k < covariance.rows(); ++k) {
    determinant *= covariance(k, k);
    for (Index i = k + 1; i < covariance.rows(); ++i)
      covariance.row(i) -= covariance(i, k) / covariance(k, k) * covariance.row(k);
  }
  return float(std::log(determinant));
}

}  // namespace

struct LocalFeatures::Layout {
  using Pixels = Eigen::Array<float, 1, kPortraitPlane - 2 * kPortraitSide>;

  Layout() {
    Index count = 0;
    for (Index y = 0; y < kLocalGrid; ++y) {
      for (Index x = 0; x < kLocalGrid; ++x) {
        if (x % (kLocalGrid - 1) == 0 && y % (kLocalGrid - 1) == 0) continue;
        starts[count] = kLocalStride * (y * kPortraitSide + x);
        places.col(count++) << float(x - 3) / kLocalGrid, float(y - 3) / kLocalGrid;
      }
    }
    // The padding repeats the first patch, so it is never nearer than that.
    for (; count < kPadded; ++count) starts[count] = starts[0], places.col(count) = places.col(0);
    weights = (-places.leftCols<kPatches>().square().colwise().sum()).exp();
    weights /= weights.sum();

    for (Index i = 0; i < Pixels::SizeAtCompileTime; ++i) {
      const Index column = i % kPortraitSide;
      const float x = (float(column) - 11.5f) / 12, y = (float(i / kPortraitSide) - 10.5f) / 12;
      const bool inner = column > 0 && column < kPortraitSide - 1;
      shares[i] = inner * std::max(1 - (x * x + y * y) / 1.6f, 0.f);
      down[i] = 0.1f * y, outwards[i] = 0.1f * std::abs(x);
    }
    shares /= shares.sum();
  }

  std::array<Index, kPadded> starts;
  Eigen::Array<float, 2, kPadded, Eigen::RowMajor> places;
  Eigen::Array<float, 1, kPatches> weights;
  // For the covariance, which leaves out the picture's outermost pixels. A mirror image has the
  // same coordinates.
  Pixels shares, down, outwards;
};

const LocalFeatures::Layout& LocalFeatures::layout() {
  static const Layout one;
  return one;
}

Portrait portrait_of(const Region& region, const Pose& pose) {
  Portrait portrait;
  region.cut(pose.stretched(0.85, 0.85).warp(), kPortraitShape, portrait.data());
  return portrait;
}

LocalFeatures::LocalFeatures(const Portrait& portrait) {
  const Layout& at = layout();
  const auto plane = [&](Index i) { return portrait.segment<kPortraitPlane>(i * kPortraitPlane); };
  Eigen::Array<float, 3, kPortraitPlane, Eigen::RowMajor> opponent;
  opponent.row(0) = (plane(0) + plane(1) + plane(2)) * (1.f / 3);
  opponent.row(1) = plane(2) - plane(1), opponent.row(2) = (plane(2) + plane(1)) / 2 - plane(0);

  auto pattern = patches_.topRows<kLocalArea>();
  auto colours = patches_.middleRows<3>(kLocalArea);
  for (Index i = 0; i < kPadded; ++i) {
    using Square = Eigen::Array<float, kLocalSide, kLocalSide, Eigen::RowMajor>;
    const auto square = [&](Index channel) {
      return Eigen::Map<const Square, 0, Eigen::OuterStride<kPortraitSide>>(
          &opponent(channel, at.starts[i]));
    };
    for (Index y = 0; y < kLocalSide; ++y)
      pattern.col(i).segment<kLocalSide>(y * kLocalSide) = square(0).row(y);
    colours.col(i) << square(0).mean(), square(1).mean(), square(2).mean();
  }
  // Each patch's contrast and most of the whole's mean colour are taken out, since light changes
  // them. The factors weigh pattern, colour and place against each other.
  pattern.rowwise() -= colours.row(0).eval();
  pattern.rowwise() *= (2 * (pattern.square().colwise().sum() + 2e-4f * kLocalArea).rsqrt()).eval();
  colours.colwise() -= (0.8f * colours.leftCols<kPatches>().rowwise().mean()).eval();
  colours.colwise() *= Eigen::Array3f(2, 6, 6);
  patches_.middleRows<2>(kLocalArea + 3) = 1.5f * at.places;
  patches_.row(kValues) = -0.5f * patches_.topRows<kValues>().square().colwise().sum();

  constexpr Index kPixels = Layout::Pixels::SizeAtCompileTime;
  const auto gray = [&](Index offset) {
    return opponent.row(0).segment<kPixels>(kPortraitSide + offset);
  };
  Eigen::Array<float, 8, kPixels, Eigen::RowMajor> values;
  values.topRows<3>() = opponent.middleCols<kPixels>(kPortraitSide);
  const auto above = gray(-kPortraitSide), below = gray(kPortraitSide);
  values.row(3) = (gray(1) - gray(-1)).abs() / 2, values.row(4) = (below - above).abs() / 2;
  values.row(5) = (gray(0) - (gray(1) + gray(-1) + above + below) / 4).abs();
  values.row(6) = at.down, values.row(7) = at.outwards;
  for (Index i = 0; i < 8; ++i) {
    values.row(i) -= (values.row(i) * at.shares).sum();
    const Layout::Pixels weighted = values.row(i) * at.shares;
    for (Index j = 0; j <= i; ++j)
      covariance_(i, j) = covariance_(j, i) = (weighted * values.row(j)).sum();
  }
  covariance_.diagonal().array() += 3e-5f;  // the noise of video
}

LocalMatch LocalFeatures::match(const LocalFeatures& other) const {
  // Minus half the squared distance from each of these patches to each of the other's.
  Eigen::Array<float, kPatches, kValues + 1, Eigen::RowMajor> own =
      patches_.leftCols<kPatches>().transpose();
  own.col(kValues).setOnes();
  Eigen::Array<float, kPatches, kPadded, Eigen::RowMajor> nearness;
  multiply<float>({own.data(), kValues + 1}, {other.patches_.data(), kPadded},
                  {nearness.data(), kPadded}, kPatches, kValues + 1, kPadded);
  Eigen::Array<float, 1, kPadded> most = Eigen::Array<float, 1, kPadded>::Constant(-INFINITY);
  for (Index i = 0; i < kPatches; ++i) most = most.max(nearness.row(i) += patches_(kValues, i));
  float diversity = 0;
  for (Index i = 0; i < kPatches; ++i) {
    Index nearest;
    const bool mutual = nearness.row(i).maxCoeff(&nearest) >= most[nearest];
    const bool chosen = (nearness.row(i) - most).maxCoeff() >= 0;
    diversity += layout().weights[i] * float(mutual + chosen) / 2;
  }
  const float stein = log_determinant(Covariance((covariance_ + other.covariance_) / 2)) -
                      (log_determinant(covariance_) + log_determinant(other.covariance_)) / 2;
  return {diversity, stein > 0 ? std::sqrt(std::min(stein, 16.f)) : 0};
}

}  // namespace lassotrack
