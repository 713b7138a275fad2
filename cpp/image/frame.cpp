#include "image/frame.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace lassotrack {
namespace {

// Calls visit(i, pixel) with each of the B, G, R values of `count` pixels.
template <class Pixel, class Visit>
EIGEN_ALWAYS_INLINE void for_each_value(const Frame& frame, const unsigned char* from, Index count,
                                        Visit visit) {
  const auto at = [from](Index offset) {
    Pixel pixel;
    std::memcpy(&pixel, from + offset, sizeof pixel);
    return pixel;
  };
  constexpr auto size = Index(sizeof(Pixel));
  const Index column_stride = frame.column_stride, channel_stride = frame.channel_stride;
  if (channel_stride == size && column_stride == 3 * size) {
    for (Index i = 0; i < 3 * count; ++i) visit(i, at(i * size));
  } else {
    for (Index i = 0; i < count; ++i) {
      for (Index c = 0; c < 3; ++c) visit(3 * i + c, at(i * column_stride + c * channel_stride));
    }
  }
}

// Bytes are summed in 16 bits, which puts twice as many in a vector, and converted once.
void add_bytes(const Frame& frame, const unsigned char* __restrict from, std::uint16_t weight,
               Index count, std::uint16_t* __restrict sums) {
  for_each_value<std::uint8_t>(frame, from, count, [=](Index i, std::uint8_t pixel) {
    sums[i] += std::uint16_t(weight * pixel);
  });
}

template <class Pixel>
void add_levels(const Frame& frame, const unsigned char* __restrict from, float weight, Index count,
                float* __restrict sums) {
  for_each_value<Pixel>(frame, from, count, [&](Index i, Pixel pixel) {
    float level = float(pixel);
    if constexpr (std::is_floating_point_v<Pixel>) {
      level = float(int(std::min(level > 0 ? level : 0.f, 1.f) * 65535 + 0.5f));
    }
    sums[i] += weight * (level / 257);
  });
}

}  // namespace

RowSummer::RowSummer(const Frame& frame, Index first, Index count)
    : frame_(frame),
      first_(first),
      count_(count),
      sums_(Row<float>::Zero(3 * count + 1)),
      integers_(frame.depth == Depth::kUint8 ? 3 * count : 0) {}

const float* RowSummer::sum(Index top, RowIn<std::uint16_t> weights) {
  static constexpr decltype(&add_levels<float>) kByDepth[] = {
      nullptr, add_levels<std::uint16_t>, add_levels<float>, add_levels<double>};
  const bool bytes = frame_.depth == Depth::kUint8;
  bytes ? void(integers_.setZero()) : void(sums_.setZero());
  for (Index row = 0; row < weights.size(); ++row) {
    if (weights[row] == 0) continue;
    const unsigned char* from =
        frame_.data + (top + row) * frame_.row_stride + first_ * frame_.column_stride;
    bytes ? add_bytes(frame_, from, weights[row], count_, integers_.data())
          : kByDepth[int(frame_.depth)](frame_, from, weights[row], count_, sums_.data());
  }
  const std::uint16_t* __restrict integers = integers_.data();
  float* __restrict sums = sums_.data();
  for (Index i = 0, count = integers_.size(); i < count; ++i) sums[i] = integers[i];
  return sums;
}

}  // namespace lassotrack
