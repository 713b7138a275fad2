// The unnormalised 2-D DFT of a small real map with many channels, as two rounds of matrix
// products, which at this size beat an FFT.
//
// A map is rows × columns × channels. Its spectrum keeps the vertical frequencies 0..rows/2, and is
// laid out as frequency row × {real, imaginary} × columns × channels. Sides are odd, so that no
// frequency is its own mirror and the map has a central cell.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

inline constexpr Index kChannelMultiple = 16;

struct MapShape {
  Index rows, columns, channels;

  Index frequency_rows() const { return rows / 2 + 1; }
  Index line() const { return columns * channels; }
  Index spectrum_size() const { return 2 * frequency_rows() * line(); }
  // Column u of the spectrum, as a frequency between −columns/2 and columns/2.
  Index signed_frequency(Index u) const { return u <= columns / 2 ? u : u - columns; }
};

// A rectangle of a map's cells.
struct CellRange {
  Index top, left, rows, columns;
};

// Transforms between the spectrum and one rectangle of the map, at a cost that falls with its size.
// The origin is the map's central cell. Channels are a multiple of kChannelMultiple.
class Dft {
 public:
  Dft(MapShape shape, CellRange range);

  // The map is taken as zero outside the rectangle.
  void forward(const float* cells, float* spectrum);
  void inverse(const float* spectrum, float* cells);

 private:
  MapShape shape_;
  CellRange range_;
  Matrix<float> vertical_, horizontal_, halfway_;
};

// The same inverse for a single channel, over the whole map.
void inverse_dft(MatrixIn<float> spectrum, MatrixOut<float> map);

}  // namespace lassotrack
