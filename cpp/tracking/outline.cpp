#include "tracking/outline.hpp"

namespace lassotrack {
namespace {

static_assert(kMapSide == EdgeNetwork::kMapSide);

// The box that the offsets start from. At 45° it is the one around the pose's inscribed ellipse,
// since real targets seldom fill their corners. A slight lean, as of someone walking, hardly widens
// it.
Box base_box(const Pose& pose) {
  pose.warp();
  const double upright = std::pow(std::cos(pose.angle), 2), turned = 1 - upright,
               length = std::hypot(upright, turned);
  const double w = pose.width(), h = pose.height();
  const double width = std::hypot(w * upright, h * turned) / length,
               height = std::hypot(w * turned, h * upright) / length;
  return {pose.x - width / 2, pose.y - height / 2, width, height};
}

// From the target's points at `pose` to the same points at `before`.
Similarity travel_between(const Pose& pose, const Pose& before) {
  const Pose change = before - pose;
  Similarity travel{change.size() * std::cos(change.angle), change.size() * std::sin(change.angle)};
  travel.shift = before.warp().centre - travel.turned(pose.warp().centre);
  return travel;
}

Edges bounded(const Eigen::Array<float, 1, 4>& values) {
  return values.transpose().cast<double>().max(-1).min(2);
}

Eigen::Array<float, 1, 4> stored(const Edges& edges) {
  return (edges.abs() < 1e-9)
      .select(0, edges)
      .max(-1)
      .min(2)
      .cast<float>()
      .transpose();  // no subnormals
}

double beyond(double value, double slack) { return value - std::clamp(value, -slack, slack); }

}  // namespace

Edges edges_between(const Box& from, const Box& to) {
  const auto [x, y, w, h] = from;
  return {(x - to[0]) / w, (to[0] + to[2] - x - w) / w, (y - to[1]) / h,
          (to[1] + to[3] - y - h) / h};
}

Box grown(const Box& box, const Edges& edges) {
  const auto [x, y, w, h] = box;
  const double width = w * std::max(1 + edges[0] + edges[1], 0.2),
               height = h * std::max(1 + edges[2] + edges[3], 0.2);
  return {x + (w * (1 + edges[1] - edges[0]) - width) / 2,
          y + (h * (1 + edges[3] - edges[2]) - height) / 2, width, height};
}

// Stretched to the box, `like` is a parallelogram. One of its corners then slides along the box's
// longer side until the diagonals are equal.
Pose inscribed(const Box& box, const Pose& like) {
  const Warp warp = like.warp();
  const Pose upright = Pose::of_box(box);
  const Point half = upright.warp().reach(), stretch = half / warp.reach();
  Point corners[] = {(warp.across + warp.down) / 2 * stretch,
                     (warp.across - warp.down) / 2 * stretch};
  const int along = half[0] >= half[1] ? 0 : 1;
  const int sliding = std::abs(corners[0][along]) < std::abs(corners[1][along]) ? 0 : 1;
  double& slid = corners[sliding][along];
  slid = std::copysign(
      std::sqrt(
          std::max(corners[1 - sliding].square().sum() - half[1 - along] * half[1 - along], 0.0)),
      slid);
  const Point across = corners[0] + corners[1], down = corners[0] - corners[1];
  const double width = across.matrix().norm(), height = down.matrix().norm();
  if (!(std::min(width, height) > 1e-3)) return upright;
  const double angle =
      like.angle + std::remainder(std::atan2(across[1], across[0]) - like.angle, 2 * kPi);
  return {upright.x, upright.y, std::log(width * height) / 2, std::log(width / height), angle};
}

Outline::Outline(const OutlineSettings& settings) : settings_(settings), maps_(settings.maps) {}

// From 0 to 1, for a target that matches its pattern almost exactly.
double Outline::steadiness() const {
  return std::clamp((mean_match_ - settings_.steady_match) / settings_.steady_width, 0.0, 1.0);
}

// A steady target is taken to fill its pattern's corners.
Box Outline::rest(const Pose& pose) const {
  const Box base = base_box(pose);
  return grown(base, bounded(anchor_) + steadiness() * edges_between(base, pose.box()));
}

Box Outline::expected(const Pose& pose) const { return grown(rest(pose), bounded(offsets_)); }

Box Outline::shown(const Pose& pose) const { return grown(rest(pose), bounded(shown_)); }

void Outline::place(const Region& region, const Motion& motion, const Pose& pose, const Box& box) {
  if (!(first_sides_.minCoeff() > 0)) {
    maps_.start(region, motion, box);
    first_sides_ << float(box[2]), float(box[3]);
  }
  const Box base = base_box(pose);
  anchor_ = stored(edges_between(base, box) - steadiness() * edges_between(base, pose.box()));
  offsets_ = shown_ = early_ = mean_steps_ = estimates_ = EdgeValues::Zero();
}

std::pair<MapView, Matrix<float>> Outline::inputs(const Region& region, const Motion& motion,
                                                  const Box& box, const Pose& pose,
                                                  const Pose& before, const Cues& cues) const {
  const Edges filter = edges_between(box, rest(pose)), corners = edges_between(box, pose.box());
  const Point sides(box[2], box[3]),
      growth = (sides / first_sides_.transpose().cast<double>().array().max(1e-3)).log();
  const Point step = (pose.warp().centre - motion.back.inverse()(before.warp().centre)) / sides;
  Matrix<double> rows(4, 18);
  for (int edge = 0; edge < 4; ++edge) {
    const int axis = edge / 2, other = 1 - axis;
    rows.row(edge) << std::tanh(4 * filter[edge]), std::tanh(4 * filter[edge ^ 1]),
        std::tanh(2 * (filter[2 * other] + filter[2 * other + 1])),
        std::tanh(4 * (corners[edge] - filter[edge])), 10 * mean_steps_[edge],
        std::tanh(8 * step[axis] * (edge % 2 ? 1 : -1)), std::tanh(8 * std::abs(step[other])),
        std::tanh(growth[axis] - growth[other]), mean_deformation_, cues.deformation, cues.match,
        cues.response, cues.likeness, cues.core, std::log1p(std::clamp(age_, 0.f, 200.f)) / 4,
        motion.upheaval(), std::tanh(10 * cues.growth), 0;
  }
  return {maps_.observe(region, motion, box, travel_between(pose, before)), rows.cast<float>()};
}

// The first two columns are the edge's estimate, and the mean of its first few.
Matrix<float> Outline::gate_inputs(const Cues& cues) const {
  Matrix<float> rows(4, 7);
  for (int edge = 0; edge < 4; ++edge) {
    rows.row(edge) << estimates_[edge], early_[edge], 20 * early_.abs().mean(),
        2 * mean_deformation_, float(cues.deformation),
        std::log1p(std::clamp(age_, 0.f, 200.f)) / 3, float(cues.response);
  }
  return rows;
}

Fit Outline::fit(const EdgeNetwork& network, const Perceptron& gate, const Region& region,
                 const Motion& motion, const Pose& pose, const Pose& before, const Cues& cues,
                 double trust) {
  if (!(first_sides_.minCoeff() > 0)) place(region, motion, pose, expected(pose));
  const Box prior = expected(pose);
  const auto [view, edge_cues] = inputs(region, motion, prior, pose, before, cues);
  const Eigen::ArrayXXd outputs = network.apply(view.maps, edge_cues).cast<double>();
  require(outputs.cols() == 3 && outputs.allFinite() && gate.outputs() == 2,
          "the edge network must give three finite values, and the gate two");

  // A steady target is placed better by the filter, so small steps are ignored.
  Edges steps = outputs.col(0).max(-0.3).min(0.3);
  const Edges spreads = outputs.col(1).min(0).exp();
  age_ = std::clamp(age_ + 1, 1.f, 1e6f);
  const auto follow = [this](auto& mean, const auto& value, float rate) {
    blend_in(mean, value, std::max(1 / age_, rate));
  };
  follow(mean_match_, float(cues.match), 0.1f);
  steps = steps.unaryExpr(
      [&](double step) { return beyond(step, steadiness() * settings_.steady_step); });
  if (std::min(prior[2], prior[3]) < settings_.least_side) steps *= 0;
  const Box still = rest(pose);
  const auto allowed = [&](const Edges& offsets) {
    Pose fitted = Pose::of_box(grown(still, offsets));
    if (!settings_.scale) fitted.log_size = Pose::of_box(still).log_size;
    if (!settings_.aspect) fitted.log_aspect = Pose::of_box(still).log_aspect;
    return fitted.box();
  };
  // The maps soon agree with whatever box they are learned from, so that box keeps only a share of
  // its offsets, and errors die away.
  const Edges estimates = edges_between(still, grown(expected(pose), steps));
  const Box fitted =
      allowed(estimates * std::lerp(settings_.rigid_carry, settings_.deforming_carry,
                                    std::clamp<double>(2.5 * mean_deformation_ - 1.25, 0, 1)));
  maps_.learn(region, view, fitted, trust);

  follow(estimates_, stored(estimates) + 1e-9f, float(settings_.smoothing));
  if (age_ <= settings_.early_frames) follow(early_, estimates_, 0);
  blend_in(mean_steps_, stored(steps) + 1e-9f, 0.2);
  blend_in(mean_deformation_, float(cues.deformation) + 1e-9f, std::max(1 / (age_ + 1), 0.02f));
  const Matrix<float> rows = gate_inputs(cues);
  const Eigen::ArrayXXd shares = gate.apply(rows).array().logistic().cast<double>();
  const Box box =
      allowed(shares.allFinite()
                  ? Edges(shares.col(0) * (bounded(estimates_) - shares.col(1) * bounded(early_)))
                  : Edges::Zero());

  // Where the two have parted, the filter is drawn after the box.
  const Pose gap = Pose::of_box(box) - Pose::of_box(still);
  const double slack = settings_.feedback_slack;
  const Pose feedback = Pose{settings_.position_feedback * beyond(gap.x, slack * still[2]),
                             settings_.position_feedback * beyond(gap.y, slack * still[3]),
                             settings_.size_feedback * beyond(gap.log_size, slack),
                             settings_.aspect_feedback * beyond(gap.log_aspect, 2 * slack) *
                                 std::cos(2 * pose.angle)} *
                        trust;
  const Box moved = rest(pose + feedback);
  estimates_ = stored(edges_between(moved, grown(still, bounded(estimates_))));
  offsets_ = stored(edges_between(moved, fitted)), shown_ = stored(edges_between(moved, box));
  return {outputs.col(2).mean(), spreads.mean(), steps.abs().mean(), feedback, rows, still};
}

void Outline::visit_state(const StateVisitor& visit) {
  maps_.visit_state(visit);
  visit("anchor", anchor_), visit("offsets", offsets_), visit("shown", shown_),
      visit("early", early_);
  visit("mean_steps", mean_steps_), visit("estimates", estimates_);
  visit("first_sides", first_sides_), visit("age", age_);
  visit("mean_deformation", mean_deformation_), visit("mean_match", mean_match_);
}

}  // namespace lassotrack
