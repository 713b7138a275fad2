#include "tracking/signature.hpp"

#include "features/colour.hpp"

namespace lassotrack {
namespace {

constexpr Index kVoterSide = kPortraitShape.width / 2, kVoters = kVoterSide * kVoterSide;
using Voters = Eigen::Array<float, kVoterSide, kVoterSide, Eigen::RowMajor>;

// Every second pixel of every second row votes, and less near the edge. A vote is shared between
// the eight nearest bins.
void count_colours(const Portrait& portrait, float* bins) {
  static const Voters kWeights = Voters::NullaryExpr([](Index y, Index x) {
    const auto taper = [](Index i) { return std::sin(kPi * (double(i) + 0.75) / kVoterSide); };
    return float(taper(x) * taper(y));
  });
  const auto plane = [&](Index i) -> Voters {
    return Eigen::Map<const Voters, 0, Eigen::Stride<2 * kPortraitShape.width, 2>>(portrait.data() +
                                                                                   i * 4 * kVoters);
  };
  std::array<Voters, 3> places;
  opponent_colours(plane(0), plane(1), plane(2),
                   [&](Index k, const auto& values) { places[k] = values; });
  // Half of the mean lightness is taken out, since the light changes.
  places[0] = (7 * (places[0] - (places[0].mean() - 0.5f) / 2)).max(0).min(6.999f);
  for (Index k : {1, 2}) places[k] = (2 + 12 * places[k]).max(0).min(3.999f);

  for (Index i = 0; i < kVoters; ++i) {
    const Eigen::Array3f place(places[0](i), places[1](i), places[2](i));
    const Eigen::Array3i low = place.cast<int>().max(0).min(Eigen::Array3i(6, 3, 3));
    const Eigen::Array3f up = place - low.cast<float>(), down = 1 - up;
    float* corner = bins + (2 * i / kVoters * 8 + low[0]) * 25 + low[1] * 5 + low[2];
    for (Index a : {0, 1}) {
      for (Index b : {0, 1}) {
        const float share = kWeights(i) * (a ? up : down)[0] * (b ? up : down)[1];
        corner[25 * a + 5 * b] += share * down[2], corner[25 * a + 5 * b + 1] += share * up[2];
      }
    }
  }
}

}  // namespace

Signature signature_of(const Portrait& portrait) {
  thread_local Hog hog(kPortraitShape, kPortraitShape.width / 3);
  Signature signature = Signature::Zero();
  auto gradients = signature.head<kSignatureGradients>();
  auto colours = signature.tail<kSignatureColours>();
  hog.compute(portrait.data(), gradients.data(), kHogChannels);
  gradients.array() += 1e-4f;  // so that a blank picture has a direction too
  count_colours(portrait, colours.data());
  gradients *= 1 / std::sqrt(2 * gradients.squaredNorm());
  colours = (colours * (0.5f / colours.sum())).cwiseSqrt();
  return signature;
}

}  // namespace lassotrack
