// SplitMix64 (Steele, Lea and Flood, 2014). The standard library's distributions differ between
// platforms, and a seed must give the same boxes on all of them.
#pragma once

#include <cstdint>

#include "base/types.hpp"

namespace lassotrack {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // From 0 up to, but not including, 1.
  double uniform() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return double((bits ^ bits >> 31) >> 11) * 0x1p-53;
  }

  // From `low` up to, but not including, `high`.
  Index between(Index low, Index high) { return low + Index(uniform() * double(high - low)); }

 private:
  std::uint64_t state_;
};

}  // namespace lassotrack
