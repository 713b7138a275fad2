// A caller's video frame, read in place whatever its type and memory order.
#pragma once

#include <cstdint>

#include "base/types.hpp"

namespace lassotrack {

enum class Depth { kUint8, kUint16, kFloat32, kFloat64 };

inline constexpr Index kMaxFrameSide = 1 << 15;  // keeps a region's offsets within 32 bits

// Strides are in bytes. Channels are B, G, R; a gray frame has a channel stride of zero.
struct Frame {
  const unsigned char* data;
  Depth depth;
  Index height, width;
  Index row_stride, column_stride, channel_stride;
  // The values, as shares of the depth's full scale, that are read as 0 and 1.
  float black = 0, white = 1;
};

// Weighted sums of a frame's rows, over columns [first, first + count).
class RowSummer {
 public:
  static constexpr int kWhole = 256;  // what the weights of one sum add up to

  RowSummer(const Frame& frame, Index first, Index count);

  // B, G, R triples and one spare value, in which full scale is 255 · kWhole, valid until the next
  // call. Every depth is rounded to 16 bits first, so one picture gives the same bits in any of
  // them. A float is clipped to 0..1, and NaN is black, so reading never fails.
  const float* sum(Index top, RowIn<std::uint16_t> weights);

 private:
  const Frame& frame_;
  Index first_, count_;
  Row<float> sums_;
  Row<std::uint16_t> integers_;
};

}  // namespace lassotrack
