#include "tracking/template.hpp"

#include "base/linear_algebra.hpp"

namespace lassotrack {
namespace alignment {

using Patch = Template::Patch;
// Shifts across and down, moves of the right and bottom edges, and a turn: each in samples.
constexpr Index kMoves = 5;
using Jacobian = Eigen::Matrix<float, kMoves, Template::kSamples, Eigen::RowMajor>;

constexpr double kLeastArea = 150;   // px; fewer pixels could be made to match anything
constexpr double kReach = 3;         // samples; the gradient says nothing of a longer move
constexpr double kSearch = 4;        // samples; the filter is seldom further off
constexpr double kLeastMatch = 0.4;  // with a lower correlation, no step is worth taking
constexpr double kResidual = 3e-4;   // of the variance, at least, from rounding and resampling

// From 8 to 128 columns, so that the samples are nearly square.
ImageShape shape_for(double log_aspect) {
  const Index columns = 8 << std::lround(std::clamp(2 + log_aspect / std::log(4), 0.0, 4.0));
  return {1, Template::kSamples / columns, columns};
}

// With room for moves of this many samples. It is blurred over two, so that differences between
// neighbours are a fair gradient.
Region region_for(const Frame& frame, const Pose& pose, ImageShape shape, double reach) {
  const auto room = [reach](Index samples) { return 1 + 2 * (reach + 1) / double(samples); };
  const Warp wider = pose.stretched(room(shape.width), room(shape.height)).warp();
  const Point step = pose.warp().step(shape.height, shape.width);
  return {frame, Bounds::around(wider), Point(0.5, 0.5), step / 2, 2 * step, false, 1};
}

Patch patch_at(const Region& region, const Pose& pose, ImageShape shape) {
  Patch patch;
  region.cut(pose.warp(), shape, patch.data());
  patch.array() -= patch.mean();
  const float norm = patch.norm();
  return norm > 1e-3f ? Patch(patch / norm) : Patch::Zero();
}

Pose best_shift(const Region& region, const Pose& pose, ImageShape shape, const Patch& patch) {
  Pose best = pose;
  float most = -1;
  for (double down = -kSearch; down <= kSearch; down += 2) {
    for (double across = -kSearch; across <= kSearch; across += 2) {
      const Point at = pose.warp().at(across / double(shape.width), down / double(shape.height));
      const float match = patch_at(region, pose.at(at[0], at[1]), shape).dot(patch);
      if (match > most) most = match, best = pose.at(at[0], at[1]);
    }
  }
  return best;
}

// A unit turn is `turn` radians, and a sample is `stretch` times as wide as it is high.
Jacobian jacobian_of(const Patch& patch, ImageShape shape, double stretch, double turn) {
  Jacobian moves = Jacobian::Zero();
  const Index columns = shape.width, rows = shape.height;
  for (Index y = 1; y + 1 < rows; ++y) {
    const float down = float(y) + 0.5f - float(rows) / 2;
    for (Index x = 1, i = y * columns + 1; x + 1 < columns; ++x, ++i) {
      const float across = float(x) + 0.5f - float(columns) / 2;
      const float dx = (patch[i + 1] - patch[i - 1]) / 2;
      const float dy = (patch[i + columns] - patch[i - columns]) / 2;
      moves(0, i) = dx, moves(2, i) = dx * across * (2 / float(columns));
      moves(1, i) = dy, moves(3, i) = dy * down * (2 / float(rows));
      moves(4, i) = dy * across * float(turn * stretch) - dx * down * float(turn / stretch);
    }
  }
  for (auto move : moves.rowwise()) {
    move.array() -= move.mean();
    move -= move.dot(patch) * patch;
  }
  return moves;
}

// The inverse of the Gauss-Newton matrix, with the moves that the settings forbid made stiff.
std::optional<Eigen::MatrixXd> covariance_of(const Jacobian& moves, ImageShape shape,
                                             const TemplateSettings& settings) {
  Eigen::MatrixXd system(kMoves, kMoves), inverse = Eigen::MatrixXd::Identity(kMoves, kMoves);
  for (Index i = 0; i < kMoves; ++i) {
    for (Index j = 0; j <= i; ++j) system(i, j) = moves.row(i).dot(moves.row(j));
  }
  const double wider = 1e4 / double(shape.width), taller = 1e4 / double(shape.height);
  const int no_scale = !settings.scale, no_aspect = !settings.aspect;
  system(2, 2) += (no_scale + no_aspect) * wider * wider;
  system(3, 3) += (no_scale + no_aspect) * taller * taller;
  system(3, 2) += (no_scale - no_aspect) * wider * taller;
  system(4, 4) += 1e6 * !settings.rotation;
  if (!cholesky_solve(system, inverse)) return std::nullopt;
  return inverse;
}

}  // namespace alignment

Pose Template::part_of(const Pose& pose) const {
  const Point centre = pose.warp().at(place_[0], place_[1]);
  return pose.at(centre[0], centre[1]) + Pose{.log_size = place_[2], .log_aspect = place_[3]};
}

void Template::learn(const Frame& frame, const Pose& pose, const Pose& given) {
  using namespace alignment;
  given.warp();  // refuses one that is implausible
  const Warp warp = pose.warp();
  const ImageShape shape = shape_for(float(given.log_aspect));
  // A sample short of each edge, or the blur would reach the background.
  const auto inner = [](Index samples) { return double(samples) / double(samples + 2); };
  const Pose gap = given.stretched(inner(shape.width), inner(shape.height)) - pose;
  const auto along = [&](const Point& side) {
    return float((Point(gap.x, gap.y) * side).sum() / side.square().sum());
  };
  place_ << along(warp.across), along(warp.down), float(gap.log_size), float(gap.log_aspect);
  log_aspect_ = float(given.log_aspect), patch_.setZero();
  if (given.width() * given.height() < kLeastArea) return;
  patch_ = patch_at(region_for(frame, part_of(pose), shape, 0), part_of(pose), shape);
}

std::optional<Pose> Template::align(const Frame& frame, const Pose& guess, bool search) const {
  using namespace alignment;
  if (patch_.isZero()) return std::nullopt;
  const ImageShape shape = shape_for(log_aspect_);
  const Pose start = part_of(guess);
  const Region region = region_for(frame, start, shape, kReach + search * kSearch);
  auto part = refined(region, start);
  if (!part && search) part = refined(region, best_shift(region, start, shape, patch_));
  if (!part) return std::nullopt;
  const Pose pose = *part - Pose{.log_size = place_[2], .log_aspect = place_[3]};
  const Point centre = pose.warp().at(-place_[0], -place_[1]);
  return pose.at(centre[0], centre[1]);
}

std::optional<Pose> Template::refined(const Region& region, Pose part) const {
  using namespace alignment;
  const ImageShape shape = shape_for(log_aspect_);
  const Point count(shape.width, shape.height);
  Patch seen = patch_at(region, part, shape);
  double match = seen.dot(patch_);
  if (!(match > kLeastMatch)) return std::nullopt;

  const double stretch = part.width() / count[0] / (part.height() / count[1]);
  const double turn = 2 / std::max(count[0] * stretch, count[1] / stretch);
  const Jacobian moves = jacobian_of(patch_, shape, stretch, turn);
  const auto covariance = covariance_of(moves, shape, settings_);
  if (!covariance) return std::nullopt;
  Eigen::Array<double, kMoves, 1> total = decltype(total)::Zero();
  for (int round = 0; round < 8; ++round) {
    decltype(total) step = decltype(total)::Zero();
    for (Index i = 0; i < kMoves; ++i)
      step -= covariance->col(i).array() * (moves.row(i).dot(seen) / match);
    if (!((total += step).abs() < kReach).all()) return std::nullopt;
    const Point centre = part.warp().at(step[0] / count[0], step[1] / count[1]);
    const Point growth = (2 * step.segment<2>(2) / count).exp();
    part = part.at(centre[0], centre[1]).stretched(growth[0], growth[1]);
    part.angle += turn * step[4];
    if (step.abs().maxCoeff() < 0.01) break;
    seen = patch_at(region, part, shape), match = seen.dot(patch_);
    if (!(match > kLeastMatch)) return std::nullopt;
  }
  // What is left is change rather than noise, so it does not average out over the samples.
  const double variance = (1 / (match * match) - 1 + kResidual) * covariance->diagonal().maxCoeff();
  if (!(std::sqrt(variance) < settings_.most_spread)) return std::nullopt;
  return part;
}

void Template::visit_state(const StateVisitor& visit) {
  visit("patch", patch_), visit("place", place_), visit("log_aspect", log_aspect_);
}

}  // namespace lassotrack
