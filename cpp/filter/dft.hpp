// The unnormalised 2-D DFT of a small real map with many channels, as matrix products, which at
// this size beat an FFT. The map is first folded into its even and odd parts about the central
// cell, which need only cosines and only sines: a third of the multiplications.
//
// A map is rows × columns × channels. Its spectrum keeps the vertical frequencies 0..rows/2, and is
// laid out as frequency row × {real, imaginary} × columns × channels. Sides are odd, so that no
// frequency is its own mirror and the map has a central cell, which is the origin.
#pragma once

#include "base/gemm.hpp"

namespace lassotrack {

// The same in every build, since saved spectra are padded to it.
inline constexpr Index kChannelMultiple = 16;
static_assert(kChannelMultiple % kPanel<float> == 0,
              "a product would write past a cell's channels");

struct MapShape {
  Index rows, columns, channels;

  Index frequency_rows() const { return rows / 2 + 1; }
  Index line() const { return columns * channels; }
  Index spectrum_size() const { return 2 * frequency_rows() * line(); }
  // Column u of the spectrum, as a frequency between −columns/2 and columns/2.
  Index signed_frequency(Index u) const { return u <= columns / 2 ? u : u - columns; }
};

// A plan for transforms between the spectrum and the central `rows` × `columns` cells of the map,
// at a cost that falls with their number.
class Dft {
 public:
  Dft(MapShape shape, Index rows, Index columns);
  explicit Dft(MapShape shape) : Dft(shape, shape.rows, shape.columns) {}

  // The map is taken as zero outside the central cells, which are overwritten.
  void forward(float* cells, float* spectrum) const;
  void inverse(const float* spectrum, float* cells) const;

 private:
  // Frequencies × distances from the centre, and back.
  struct Waves {
    Waves(Index side, Index cells);
    Matrix<float> cosines, sines, inverse_cosines, inverse_sines;
  };

  MapShape shape_;
  Index rows_, columns_;
  Waves vertical_, horizontal_;
};

// A plan for the inverse of a single channel, over the whole map.
class PlaneDft {
 public:
  PlaneDft(Index rows, Index columns);

  void inverse(MatrixIn<float> spectrum, MatrixOut<float> map) const;

 private:
  Matrix<float> vertical_, horizontal_;
};

}  // namespace lassotrack
