// A multi-channel correlation filter confined to the target's box, so that real background in the
// window serves as negative examples (Galoogahi, Fagg and Lucey, 2017). Spectra are as in dft.hpp.
#pragma once

#include "filter/dft.hpp"

namespace lassotrack {

// mean += rate · (spectrum − mean), after moving the map so that the point (x, y), in cells from
// its centre, comes to the centre.
void blend_spectrum(MapShape shape, const float* spectrum, double x, double y, float rate,
                    float* mean);

// Finds the filter whose response to the spectrum X is near a Gaussian y of width `sigma` cells,
// and which is near zero where `mask` is. From g = h = 0, each penalty γ takes one ADMM step, with
// T the number of cells:
//
//   q = (X·y/T + γ·g − h)/γ      f = q − X·(Xᴴq)/(XᴴX + T·γ)
//   g = DFT(mask · IDFT(f + h/γ))      h += γ·(f − g)
//
// The result is the last f. A few steps regularise better than convergence does.
void solve_filter(MapShape shape, const float* spectrum, MatrixIn<float> mask, double sigma,
                  const std::vector<float>& penalties, float* filter);

// IDFT(Σ conj(f)·Z) over the channels. The central cell is for a target at the window's centre.
void filter_response(MapShape shape, const float* filter, const float* spectrum,
                     MatrixOut<float> response);

}  // namespace lassotrack
