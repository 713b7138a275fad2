#include "tracking/translation_filter.hpp"

#include "base/linear_algebra.hpp"
#include "filter/peaks.hpp"

namespace lassotrack {
namespace {

// The odd number of central cells that a box's side touches.
Index support_of(double length, Index cells) {
  return std::min(cells, 2 * Index(std::ceil(length / 2 - 0.5)) + 1);
}

Row<float> hann(Index count) {
  return (Row<float>::LinSpaced(count, 1, float(count)).array() * float(kPi / double(count + 1)))
      .sin()
      .square();
}

}  // namespace

struct TranslationFilter::Plan {
  Plan(const Window& window, double label_sigma, float first, float second)
      : box(Window::coverage(support_of(window.box_height, window.rows), window.box_height)
                .transpose() *
            Window::coverage(support_of(window.box_width, window.columns), window.box_width)),
        radii(box.rows(), box.cols()),
        taper((hann(window.rows).transpose() * hann(window.columns)).array().pow(0.75f)),
        flat_taper((3 * taper.array().sqrt()).min(1)),
        correlator({window.rows, window.columns, kChannels}, label_sigma * window.box_size(),
                   box.rows(), box.cols()),
        first_penalty(first),
        second_penalty(second) {
    require(first > 0 && second > 0, "the penalties must be positive, not ", first, " and ",
            second);
    for (Index y = 0; y < box.rows(); ++y) {
      for (Index x = 0; x < box.cols(); ++x) {
        const Point offset(double(x - box.cols() / 2) / window.box_width,
                           double(y - box.rows() / 2) / window.box_height);
        // Half is the mean over the inscribed ellipse, so fading leaves the mask's level as it was.
        radii(y, x) = float(std::min(4 * offset.square().sum() - 0.5, 9.0));
      }
    }
  }

  Matrix<float> box, radii, taper, flat_taper;
  Correlator correlator;
  float first_penalty, second_penalty;
};

TranslationFilter::TranslationFilter(const Window& window, double label_sigma, float first_penalty,
                                     float second_penalty)
    : plan_(std::make_shared<Plan>(window, label_sigma, first_penalty, second_penalty)),
      projection_(Matrix<float>::Identity(kWindowChannels, kChannels)),
      mean_(Row<float>::Zero(plan_->correlator.shape().spectrum_size())),
      filter_(mean_) {}

void TranslationFilter::choose_channels(const float* image, const float* half, float colour) {
  Matrix<float> cells(plan_->taper.size(), kWindowChannels),
      moments(kWindowChannels, kWindowChannels);
  window_cells(image, half, in(plan_->taper), colour, cells.data());
  const Matrix<float> channels = cells.transpose();
  multiply<float>({channels.data(), channels.cols()}, {cells.data(), kWindowChannels},
                  {moments.data(), kWindowChannels}, kWindowChannels, cells.rows(),
                  kWindowChannels);
  // The eigenvalues rise, so a featureless window keeps the first channels, which are gradients.
  moments.diagonal() += Eigen::VectorXf::LinSpaced(kWindowChannels, 1e-3f, 0);
  if (all_finite(moments)) projection_ = leading_eigenvectors(in(moments), kChannels);
}

Buffer TranslationFilter::transform(const float* image, const float* half, bool flat,
                                    float colour) const {
  const Index count = plan_->taper.size();
  Buffer cells(count * kWindowChannels), projected(count * kChannels), spectrum(mean_.size());
  window_cells(image, half, in(flat ? plan_->flat_taper : plan_->taper), colour, cells.data());
  multiply<float>({cells.data(), kWindowChannels}, {projection_.data(), kChannels},
                  {projected.data(), kChannels}, count, kWindowChannels, kChannels);
  plan_->correlator.transform(projected.data(), spectrum.data());
  return spectrum;
}

Matrix<float> TranslationFilter::respond(const Buffer& spectrum) const {
  Matrix<float> response(plan_->taper.rows(), plan_->taper.cols());
  plan_->correlator.respond(filter_.data(), spectrum.data(), out(response));
  response /= std::max(usual_response_, 1e-3f);
  return response;
}

void TranslationFilter::learn(const Buffer& spectrum, double x, double y, double rate) {
  plan_->correlator.blend(spectrum.data(), x, y, float(rate), mean_.data());
}

float TranslationFilter::solve(double fading) {
  require(fading >= 0 && fading <= 10, "fading must be from 0 to 10, not ", fading);
  const Matrix<float> mask = plan_->box.array() * (float(-fading) * plan_->radii.array()).exp();
  Matrix<float> own(plan_->taper.rows(), plan_->taper.cols());
  plan_->correlator.solve(mean_.data(), in(mask), plan_->first_penalty, plan_->second_penalty,
                          filter_.data(), out(own));
  const Peak peak = refine_peak(in(own), 0, 0);
  const bool featureless = !(std::hypot(peak.x, peak.y) <= 0.5);
  bias_x_ = featureless ? 0 : float(peak.x), bias_y_ = featureless ? 0 : float(peak.y);
  return float(peak.value);
}

void TranslationFilter::visit_state(const StateVisitor& visit) {
  visit("spectrum", mean_), visit("filter", filter_), visit("usual_response", usual_response_);
  visit("projection", projection_), visit("bias_x", bias_x_), visit("bias_y", bias_y_);
}

}  // namespace lassotrack
