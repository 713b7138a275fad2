#include "tracking/detector.hpp"

#include "base/linear_algebra.hpp"
#include "filter/peaks.hpp"

namespace lassotrack {
namespace {

constexpr Index kColourCell = kWindowCell / 2;  // colour is taken at half the resolution

// Row i gives the mean over a stretch of `length` cells about cell i.
Matrix<float> moving_mean(Index count, double length) {
  Matrix<float> weights(count, count);
  for (Index i = 0; i < count; ++i) {
    weights.row(i) = Window::coverage(count, length, double(i - count / 2)) / float(length);
  }
  return weights;
}

// The mean of a map over the core of a box at (x, y), less that over its surround.
float core_contrast(const Window& window, const Matrix<float>& map, double x, double y) {
  const auto sum_and_area = [&](double sides) {
    const Row<float> down = Window::coverage(window.rows, sides * window.box_height, y);
    const Row<float> across = Window::coverage(window.columns, sides * window.box_width, x);
    return Eigen::Array2f((down * map).dot(across), down.sum() * across.sum());
  };
  const auto mean = [](const Eigen::Array2f& total) {
    return total[0] / std::max(total[1], 1e-6f);
  };
  return std::max(mean(sum_and_area(0.6)) - mean(sum_and_area(2) - sum_and_area(1.4)), 0.f);
}

}  // namespace

struct Detector::Plan {
  Plan(const Window& window, float centre_prior)
      : down(moving_mean(window.rows, window.box_height)),
        across(moving_mean(window.columns, window.box_width)),
        prior(window.rows, window.columns) {
    const auto pixels = [&](double side, Index most) {
      const double with_surround = side + (window.box_width + window.box_height) / 2;
      return kColourCell * std::min(most, std::max<Index>(3, 2 * Index(with_surround / 2) + 1));
    };
    weights = ColourWeights::around_box(
        pixels(window.box_height, window.rows), pixels(window.box_width, window.columns),
        kColourCell * window.box_width, kColourCell * window.box_height);
    for (Index y = 0; y < window.rows; ++y) {
      for (Index x = 0; x < window.columns; ++x) {
        const Point offset(x - window.columns / 2, y - window.rows / 2);
        prior(y, x) = float(std::exp(-centre_prior * (offset / window.box_size()).square().sum()));
      }
    }
  }

  Matrix<float> down, across, prior;
  ColourWeights weights;
};

Detector::Detector(const Window& window, const DetectorSettings& settings)
    : window_(window),
      settings_(settings),
      plan_(std::make_shared<Plan>(window, settings.centre_prior)),
      filter_(window, settings.label_sigma, settings.first_penalty, settings.second_penalty) {}

std::pair<Buffer, Buffer> Detector::cut(const Region& region, const Pose& pose) const {
  const ImageShape shape = window_.image_shape();
  Buffer image(shape.size()), half(shape.size() / 4);
  region.cut(window_.warp(pose), shape, image.data());
  halve(image.data(), 3 * shape.height, shape.width, half.data());
  return {std::move(image), std::move(half)};
}

View Detector::observe(const Region& region, const Pose& pose, bool flat) const {
  const ImageShape shape = window_.image_shape();
  const auto [image, half] = cut(region, pose);
  return {pose,
          filter_.transform(image.data(), half.data(), flat, settings_.colour),
          bin_image(half.data(), {3, shape.height / 2, shape.width / 2}),
          {}};
}

void Detector::require_own(const View& view) const {
  require(view.bins.rows() == kColourCell * window_.rows &&
              view.bins.cols() == kColourCell * window_.columns,
          "the view is of ", view.bins.cols() / kColourCell, "x", view.bins.rows() / kColourCell,
          " cells, but the window has ", window_.columns, "x", window_.rows);
}

ColourSample Detector::colours_at(const View& view, double x, double y) const {
  return {view.bins, plan_->weights, kColourCell * x, kColourCell * y};
}

void Detector::start(const Region& region, const Pose& pose) {
  const auto [image, half] = cut(region, pose);
  filter_.choose_channels(image.data(), half.data(), settings_.colour);
  const View view = observe(region, pose, false);
  colours_.learn(colours_at(view, 0, 0), 1);
  filter_.learn(view.spectrum, 0, 0, 1);
  youth_ = 1, unsolved_ = 0, usual_likeness_ = settings_.first_likeness;
  filter_.set_usual_response(settings_.first_response * filter_.solve(settings_.young_fading));
}

View Detector::detect(const Region& region, const Pose& pose, Look look, double deformation,
                      const Detector& earlier) const {
  require_rate("deformation", deformation);
  View view = observe(region, pose, look == Look::kAnywhere);
  earlier.require_own(view);
  const Matrix<float> response = filter_.respond(view.spectrum);
  const Matrix<float> recalled =
      &earlier == this ? response : earlier.filter_.respond(view.spectrum);
  const Matrix<float> probability = colours_.table().probability(view.bins, kColourCell);
  Matrix<float> merit = response;
  if (settings_.colour) {
    const Matrix<float> columns = matrix_product(in(plan_->down), in(probability));
    merit += settings_.colour_weight * matrix_product(in(columns), in(plan_->across));
  }
  if (look != Look::kAnywhere) merit.array() *= plan_->prior.array();

  std::vector<Peak> peaks =
      look == Look::kCentre
          ? std::vector{refine_peak(in(merit), 0, 0)}
          : find_peaks(in(merit), look == Look::kNear ? 3 : 2, settings_.peak_spacing);
  const double least = peaks.front().value * settings_.least_merit;
  peaks.erase(std::remove_if(peaks.begin() + 1, peaks.end(),
                             [&](const Peak& peak) { return peak.value < least; }),
              peaks.end());
  const size_t own_peaks = peaks.size();
  if (look != Look::kCentre) {
    Index row, column;
    const float height = recalled.maxCoeff(&row, &column);
    const Point place(column - window_.columns / 2, row - window_.rows / 2);
    const auto near = [&](const Peak& peak) {
      return std::hypot(peak.x - place[0], peak.y - place[1]) < settings_.peak_spacing;
    };
    if (height > 0 && std::none_of(peaks.begin(), peaks.end(), near))
      peaks.push_back({place[0], place[1], merit(row, column)});
  }
  for (const Peak& peak : peaks) {
    const bool own = view.proposals.size() < own_peaks;
    const Peak exact = refine_peak(in(own ? response : recalled), peak.x, peak.y);
    const double x = exact.x + deformation * (peak.x - exact.x) - filter_.bias()[0];
    const double y = exact.y + deformation * (peak.y - exact.y) - filter_.bias()[1];
    const float other = value_near(in(own ? recalled : response), peak.x, peak.y);
    const ColourCounts counts = colours_at(view, x, y).target_counts();
    view.proposals.push_back(
        {.pose = window_.moved(pose, x, y),
         .x = x,
         .y = y,
         .merit = float(peak.value),
         .response = own ? float(exact.value) : other,
         .likeness = colours_.likeness(counts) / std::max(usual_likeness_, 1e-3f),
         .recalled_response = own ? other : float(exact.value),
         .recalled_likeness =
             earlier.colours_.likeness(counts) / std::max(earlier.usual_likeness_, 1e-3f),
         .surround = view.proposals.empty() ? colours_.surround_likeness(colours_at(view, 0, 0))
                                            : view.proposals.front().surround,
         .core = core_contrast(window_, probability, x, y)});
  }
  std::stable_sort(view.proposals.begin(), view.proposals.end(),
                   [](const Proposal& a, const Proposal& b) { return a.merit > b.merit; });
  return view;
}

void Detector::learn(const View& view, const Proposal& proposal, double trust) {
  require_own(view), require_rate("trust", trust);
  const double rate = trust * settings_.filter_rate * (1 + settings_.young_rate * youth_);
  filter_.learn(view.spectrum, proposal.x, proposal.y, std::clamp(rate, 0.0, 1.0));
  youth_ *= float(1 - trust * settings_.ageing);
  if (youth_ < 1e-6f) youth_ = 0;
  if (++unsolved_ >= float(settings_.solve_interval)) {
    filter_.solve(settings_.young_fading * std::clamp(youth_, 0.f, 1.f));
    unsolved_ = 0;
  }
  colours_.learn(colours_at(view, proposal.x, proposal.y), trust * settings_.colour_rate);
  const auto usual = [&](float before, float share) {
    return std::max(before * (1 + float(trust) * settings_.usual_rate * (share - 1)), 1e-3f);
  };
  filter_.set_usual_response(usual(filter_.usual_response(), proposal.response));
  usual_likeness_ = usual(usual_likeness_, proposal.likeness);
}

void Detector::insist(const Region& region, const Pose& pose, double rate) {
  require_rate("the rate", rate);
  const View view = observe(region, pose, false);
  colours_.learn(colours_at(view, 0, 0), rate);
  filter_.learn(view.spectrum, 0, 0, rate);
  filter_.solve(settings_.young_fading * std::clamp(youth_, 0.f, 1.f));
}

void Detector::visit_state(const StateVisitor& visit) {
  filter_.visit_state(visit), colours_.visit_state(visit);
  visit("usual_likeness", usual_likeness_), visit("youth", youth_), visit("unsolved", unsolved_);
}

}  // namespace lassotrack
