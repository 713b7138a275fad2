// The widest vector of the CPU level being compiled, through Eigen's portable packet layer.
#pragma once

#include "base/types.hpp"

// Unrolls the next loop, so that the packets it indexes can stay in registers.
#ifdef __GNUC__
#define LASSOTRACK_UNROLL _Pragma("GCC unroll 8")
#else
#define LASSOTRACK_UNROLL
#endif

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

// The first largest of the values that it is shown, a packet at a time; {0, 0} when none is
// positive.
template <class Scalar>
class RunningMaximum {
 public:
  EIGEN_ALWAYS_INLINE void see(const Packet<Scalar>& values) {
    where_ = simd::pselect(simd::pcmp_lt(best_, values), position_, where_);
    best_ = simd::pmax(best_, values);
    position_ = simd::padd(position_, broadcast(Scalar(kLanes<Scalar>)));
  }

  EIGEN_ALWAYS_INLINE Maximum<Scalar> result() const {
    const Scalar largest = simd::predux_max(best_);
    if (!(largest > 0)) return {0, 0};
    const auto holds = simd::pcmp_eq(best_, broadcast(largest));
    return {Index(simd::predux_min(simd::pselect(holds, where_, position_))), largest};
  }

 private:
  Packet<Scalar> best_ = broadcast(Scalar(0)), where_ = best_;
  Packet<Scalar> position_ = simd::plset<Packet<Scalar>>(Scalar(0));
};

}  // namespace lassotrack
