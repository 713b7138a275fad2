#include "tracking/shape_filter.hpp"

#include "features/hog.hpp"
#include "filter/peaks.hpp"

namespace lassotrack {
namespace {

constexpr Index kShapeCell = 4;

ImageShape shape_patch(const Pose& target, Index size) {
  require(size >= 12 && size <= 128 && std::isfinite(target.log_aspect),
          "a shape filter cannot have patches of ", size, " and log aspect ", target.log_aspect);
  const double stretch = std::clamp(std::exp(target.log_aspect / 2), 1 / 3.0, 3.0);
  const auto side = [size](double factor) {
    return kShapeCell * std::lround(double(size) * factor / kShapeCell);
  };
  return {1, side(1 / stretch), side(stretch)};
}

}  // namespace

ShapeFilter::ShapeFilter(const Pose& target, const ShapeSettings& settings)
    : settings_(settings), patch_(shape_patch(target, settings.patch_size)) {
  require(settings.patches >= 3 && settings.patches <= 101,
          "a shape filter needs 3 to 101 patches, not ", settings.patches);
  const Index length = patch_.plane() / (kShapeCell * kShapeCell) * kHogChannels;
  const MapShape shape{settings.patches, 1, round_up(length, kChannelMultiple)};
  correlator_ = std::make_shared<Correlator>(shape, settings.sigma, 1, 1);
  mean_.setZero(shape.spectrum_size());
}

Buffer ShapeFilter::observe(const Region& region, const Pose& pose) const {
  const MapShape shape = correlator_->shape();
  Buffer image(patch_.size()), cells(shape.rows * shape.channels), spectrum(mean_.size());
  MatrixOut<float> rows(cells.data(), shape.rows, shape.channels);
  rows.rightCols(kChannelMultiple).setZero();
  Hog extractor(patch_, kShapeCell);
  for (Index i = 0; i < shape.rows; ++i) {
    region.cut((pose + settings_.step * double(i - shape.rows / 2)).warp(), patch_, image.data());
    extractor.compute(image.data(), rows.row(i).data(), kHogChannels);
  }
  Row<float> common = rows.row(0);
  for (Index i = 1; i < shape.rows; ++i) common += rows.row(i);
  common *= float(settings_.centring / double(shape.rows));
  for (Index i = 0; i < shape.rows; ++i) {
    const double hann = std::pow(std::sin(kPi * double(i + 1) / double(shape.rows + 1)), 2);
    rows.row(i) = float(hann) * (rows.row(i) - common);
  }
  correlator_->transform(cells.data(), spectrum.data());
  return spectrum;
}

std::pair<double, double> ShapeFilter::read(const Buffer& seen) const {
  const MapShape shape = correlator_->shape();
  Matrix<float> response(shape.rows, 1);
  correlator_->respond_unconfined(mean_.data(), float(settings_.penalty), mean_.data(),
                                  out(response));
  const double own = response(shape.rows / 2) + 1e-6;  // the less texture, the further below 1
  correlator_->respond_unconfined(mean_.data(), float(settings_.penalty), seen.data(),
                                  out(response));
  const Peak peak = find_peaks(in(response), 1, 0).front();
  const auto varying = [&](const float* spectrum) {  // the energy of all but frequency zero
    return RowIn<float>(spectrum + 2 * shape.line(), mean_.size() - 2 * shape.line()).squaredNorm();
  };
  const double match = std::max(peak.value / own, 0.0) *
                       std::sqrt(varying(mean_.data()) / (varying(seen.data()) + 1e-12));
  return {settings_.gain * peak.y, std::isfinite(match) ? std::min(match, 1.2) : 0};
}

ShapeReading ShapeFilter::follow(const Region& region, const Pose& pose, double weight, double rate,
                                 const Pose& lead) {
  require_rate("the weight", weight), require_rate("the shape rate", rate);
  lead.warp();  // refuses one that is not finite
  Buffer seen = observe(region, pose);
  if (started_ == 0) {
    correlator_->blend(seen.data(), 0, 0, 1, mean_.data());
    started_ = 1;
    return {{}, 1};
  }
  auto [steps, match] = read(seen);
  double centre = 0;  // of the patches, in steps from the pose
  // A far reading falls short, and matches poorly. If it matches well from there, it is true.
  for (int look = 0; look < 2 && std::abs(steps) > settings_.far_steps; ++look) {
    Buffer again = observe(region, pose + settings_.step * (centre + steps));
    const auto [further, better] = read(again);
    if (!(better > match && better > settings_.good_match)) break;
    centre += steps, steps = further, match = better, seen = std::move(again);
  }
  steps *= weight * std::pow(std::min(match / settings_.good_match, 1.0), settings_.caution);
  const Pose& step = settings_.step;
  const double led = (lead.log_size * step.log_size + lead.angle * step.angle) /
                     (step.log_size * step.log_size + step.angle * step.angle + 1e-12);
  correlator_->blend(seen.data(), 0, steps + std::clamp(led, -2.0, 2.0), float(rate), mean_.data());
  return {settings_.step * (centre + steps), match};
}

void ShapeFilter::visit_state(const StateVisitor& visit) {
  visit("spectrum", mean_), visit("started", started_);
}

}  // namespace lassotrack
