// A caller's video frame, read in place whatever its type and memory order.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

enum class Depth { kUint8, kUint16, kFloat32, kFloat64 };

// Strides are in bytes. Channels are B, G, R; a gray frame has a channel stride of zero.
struct Frame {
  const unsigned char* data;
  Depth depth;
  Index height, width;
  Index row_stride, column_stride, channel_stride;
};

// Adds weight × pixels [first, first + count) of a row to `sums`, as B, G, R triples in 0..255.
// Every depth is rounded to 16 bits first, so one picture gives the same bits in any of them.
// Throws on a float that is NaN or far outside 0..1.
void add_row(const Frame& frame, Index row, Index first, Index count, float weight, float* sums);

}  // namespace lassotrack
