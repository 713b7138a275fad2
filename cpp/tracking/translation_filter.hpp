// The correlation filter over the search window, which says where the target has moved.
#pragma once

#include <memory>

#include "filter/correlation.hpp"
#include "tracking/state.hpp"
#include "tracking/window.hpp"

namespace lassotrack {

class TranslationFilter {
 public:
  // The window's channels are projected to this many (Danelljan, Häger, Khan and Felsberg, 2017).
  static constexpr Index kChannels = 16;

  // The label's width is in target sizes. The penalties are those of Correlator::solve.
  TranslationFilter(const Window& window, double label_sigma, float first_penalty,
                    float second_penalty);

  // Makes the projection that keeps most of this window's energy. What was learned loses its
  // meaning.
  void choose_channels(const float* image, const float* half, float colour);

  // The spectrum of a window's planar image, which is also given halved. With `flat`, only its
  // outermost cells are faded, so no place is favoured. `colour` multiplies the colour channels.
  Buffer transform(const float* image, const float* half, bool flat, float colour) const;

  // A value for each cell, with the peak that the target usually gives at about 1.
  Matrix<float> respond(const Buffer& spectrum) const;

  // Takes a window, with the target at point (x, y), into the running mean.
  void learn(const Buffer& spectrum, double x, double y, double rate);
  // Fits the filter to the mean. Its weights fall from the box's centre by exp(−fading · radius²).
  // Returns the height of its response to the mean.
  float solve(double fading);

  // Even the mean peaks a little off centre, which would make the box creep.
  Point bias() const { return {bias_x_, bias_y_}; }
  // The response that counts as 1.
  float usual_response() const { return usual_response_; }
  void set_usual_response(float response) { usual_response_ = response; }

  void visit_state(const StateVisitor& visit);

 private:
  struct Plan;

  std::shared_ptr<const Plan> plan_;  // copies share it
  Matrix<float> projection_;
  Row<float> mean_, filter_;
  float usual_response_ = 1, bias_x_ = 0, bias_y_ = 0;
};

}  // namespace lassotrack
