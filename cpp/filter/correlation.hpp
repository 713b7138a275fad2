// A multi-channel correlation filter confined to the target's box, so that real background in the
// window serves as negative examples (Galoogahi, Fagg and Lucey, 2017). Spectra are as in dft.hpp.
#pragma once

#include "filter/dft.hpp"

namespace lassotrack {

// The plan for filters on maps of one shape: its transforms, and the ideal response.
class Correlator {
 public:
  // The ideal response y is a Gaussian of width `sigma` cells. A filter's support is the central
  // `support_rows` × `support_columns` cells.
  Correlator(MapShape shape, double sigma, Index support_rows, Index support_columns);

  MapShape shape() const { return shape_; }

  // Overwrites the map.
  void transform(float* map, float* spectrum) const { whole_.forward(map, spectrum); }

  // mean += rate · (spectrum − mean), after moving the map so that the point (x, y), in cells from
  // its centre, comes to the centre.
  void blend(const float* spectrum, double x, double y, float rate, float* mean) const;

  // Finds a filter whose response to the spectrum X is near y, and which is near zero where `mask`,
  // over the support, is. It takes two ADMM steps from g = h = 0, with T the number of cells and γ
  // each penalty in turn:
  //
  //   q = (X·y/T + γ·g − h)/γ      f = q − X·(Xᴴq)/(XᴴX + T·γ)
  //   g = DFT(mask · IDFT(f + h/γ))      h += γ·(f − g)
  //
  // The filter is the last f; two steps regularise better than convergence does. `response` gets
  // its response to X.
  void solve(const float* spectrum, MatrixIn<float> mask, float first_penalty, float second_penalty,
             float* filter, MatrixOut<float> response) const;

  // IDFT(Σ conj(f)·Z) over the channels. The central cell is for a target at the window's centre.
  void respond(const float* filter, const float* spectrum, MatrixOut<float> response) const;

  // The same for the filter that one such step gives on `mean`, which is not confined.
  void respond_unconfined(const float* mean, float penalty, const float* spectrum,
                          MatrixOut<float> response) const;

 private:
  MapShape shape_;
  Index support_rows_, support_columns_;
  Dft whole_, support_;
  PlaneDft plane_;
  Row<float> ideal_down_, ideal_across_;  // the spectrum of y is their product
};

}  // namespace lassotrack
