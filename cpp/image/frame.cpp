#include "image/frame.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace lassotrack {
namespace {

template <class Pixel>
void add_pixels(const Frame& frame, const unsigned char* from, Index count, float weight,
                float* __restrict sums) {
  int out_of_range = 0;
  const auto add = [&](Index to, const unsigned char* address) {
    Pixel pixel;
    std::memcpy(&pixel, address, sizeof pixel);
    float level = float(pixel);
    if constexpr (std::is_floating_point_v<Pixel>) {
      // Interpolation and noise overshoot a little; 0..255 in a float frame is a mistake.
      out_of_range |= !(level >= -1 && level <= 2);
      level = float(int(std::min(level > 0 ? level : 0.f, 1.f) * 65535 + 0.5f));
    }
    if constexpr (sizeof(Pixel) > 1) level /= 257;
    sums[to] += weight * level;
  };
  constexpr auto size = Index(sizeof(Pixel));
  const Index column_stride = frame.column_stride, channel_stride = frame.channel_stride;
  if (channel_stride == size && column_stride == 3 * size) {
    for (Index i = 0; i < 3 * count; ++i) add(i, from + i * size);
  } else {
    for (Index i = 0; i < count; ++i) {
      for (Index c = 0; c < 3; ++c) add(3 * i + c, from + i * column_stride + c * channel_stride);
    }
  }
  require(!out_of_range,
          "a float frame must hold values in 0..1, but has NaN or others far outside");
}

}  // namespace

void add_row(const Frame& frame, Index row, Index first, Index count, float weight, float* sums) {
  const unsigned char* from = frame.data + row * frame.row_stride + first * frame.column_stride;
  switch (frame.depth) {
    case Depth::kUint8:
      return add_pixels<std::uint8_t>(frame, from, count, weight, sums);
    case Depth::kUint16:
      return add_pixels<std::uint16_t>(frame, from, count, weight, sums);
    case Depth::kFloat32:
      return add_pixels<float>(frame, from, count, weight, sums);
    case Depth::kFloat64:
      return add_pixels<double>(frame, from, count, weight, sums);
  }
}

}  // namespace lassotrack
