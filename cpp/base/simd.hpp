// The widest vector of the CPU level being compiled, through Eigen's portable packet layer.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

namespace simd = Eigen::internal;

template <class Scalar>
using Packet = typename simd::packet_traits<Scalar>::type;
template <class Scalar>
inline constexpr Index kLanes = simd::packet_traits<Scalar>::size;

template <class Scalar>
EIGEN_ALWAYS_INLINE Packet<Scalar> load(const Scalar* from) {
  return simd::ploadu<Packet<Scalar>>(from);
}

template <class Scalar>
EIGEN_ALWAYS_INLINE void store(Scalar* to, const Packet<Scalar>& value) {
  simd::pstoreu(to, value);
}

template <class Scalar>
EIGEN_ALWAYS_INLINE Packet<Scalar> broadcast(Scalar value) {
  return simd::pset1<Packet<Scalar>>(value);
}

// Four floats at every CPU level: the corners of a block, or the channels of a pixel.
using Quad = simd::find_best_packet<float, 4>::type;
static_assert(sizeof(Quad) == 4 * sizeof(float), "the core needs SSE2, NEON or the like");

EIGEN_ALWAYS_INLINE Quad load_quad(const float* from) { return simd::ploadu<Quad>(from); }
// Reads two floats into the first two lanes.
EIGEN_ALWAYS_INLINE Quad load_pair(const float* from) {
#ifdef EIGEN_VECTORIZE_SSE2
  return _mm_castsi128_ps(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)));
#else
  const float pair[4] = {from[0], from[1], 0, 0};
  return load_quad(pair);
#endif
}
EIGEN_ALWAYS_INLINE Quad quad_of(float value) { return simd::pset1<Quad>(value); }

template <class Scalar>
struct Maximum {
  Index at;
  Scalar value;
};

// The first largest of `count` values, which `values(i)` gives a packet at a time; {0, 0} when none
// is positive. NaNs are passed over. `count` is a multiple of twice the lanes.
template <class Scalar, class Values>
EIGEN_ALWAYS_INLINE Maximum<Scalar> find_maximum(Index count, Values values) {
  constexpr Index lanes = kLanes<Scalar>;
  const auto zero = broadcast(Scalar(0));
  const auto stride = broadcast(Scalar(2 * lanes));
  // Two running maxima hide the latency of the comparison.
  Packet<Scalar> best[2] = {zero, zero}, where[2] = {zero, zero};
  auto position = simd::plset<Packet<Scalar>>(Scalar(0));
  for (Index i = 0; i < count; i += 2 * lanes) {
    for (int half = 0; half < 2; ++half) {
      const Packet<Scalar> value = values(i + half * lanes);
      const auto better = simd::pcmp_lt(best[half], value);
      best[half] = simd::pselect(better, value, best[half]);
      where[half] = simd::pselect(better, position, where[half]);
    }
    position = simd::padd(position, stride);
  }
  const Scalar largest = simd::predux_max(simd::pmax(best[0], best[1]));
  const auto target = broadcast(largest), never = broadcast(Scalar(count));
  where[1] = simd::padd(where[1], broadcast(Scalar(lanes)));
  for (int half = 0; half < 2; ++half) {
    where[half] = simd::pselect(simd::pcmp_eq(best[half], target), where[half], never);
  }
  return {Index(simd::predux_min(simd::pmin(where[0], where[1]))), largest};
}

}  // namespace lassotrack
