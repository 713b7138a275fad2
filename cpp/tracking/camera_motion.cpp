#include "tracking/camera_motion.hpp"

#include "base/linear_algebra.hpp"
#include "base/simd.hpp"

namespace lassotrack {
namespace {

constexpr Index kSceneSide = 96, kCoarseSide = kSceneSide / 4, kCoarseReach = 5;
constexpr float kQuiet = 0.5f / 255;  // differences under half a gray level are rounding

using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// 1 for the samples of a square picture of `picture` that lie in `box`, and 0 for the others.
Matrix<float> inside(const Box& picture, Index side, const Bounds& box) {
  const auto along = [&](int axis) -> Row<float> {
    const double step = picture[2 + axis] / double(side);
    const auto places = Row<float>::LinSpaced(side, 0.5f, float(side) - 0.5f).array();
    return (places >= float((box.low[axis] - picture[axis]) / step) &&
            places <= float((box.high[axis] - picture[axis]) / step))
        .cast<float>();
  };
  return along(1).transpose().lazyProduct(along(0));
}

Bounds bounds_of(const Box& box, double growth, const Point& shift = Point::Zero()) {
  const Point half(box[2] / 2, box[3] / 2), centre = Point(box[0], box[1]) + half + shift;
  return {centre - growth * half, centre + growth * half};
}

Bounds within(const Box& box, const Point& frame_size, const Point& shift = Point::Zero()) {
  const Bounds bounds = bounds_of(box, 0.97);
  return {bounds.low.max(1) + shift, bounds.high.min(frame_size - 1) + shift};
}

// The shift, from `guess`, with the least mean of the truncated differences.
Point search_shift(const GrayPicture& current, const GrayPicture& previous,
                   const Matrix<float>& ground, const Point& frame_size, const Point& guess) {
  constexpr Index wide = kCoarseSide + 2 * kCoarseReach;
  const Point step = Point(current.box[2], current.box[3]) / kCoarseSide;
  const Box around{current.box[0] + guess[0] - kCoarseReach * step[0],
                   current.box[1] + guess[1] - kCoarseReach * step[1], wide * step[0],
                   wide * step[1]};
  const Matrix<float> before = previous.cut(Pose::of_box(around).warp(), wide);
  const Matrix<float> valid = inside(around, wide, within(previous.box, frame_size));
  const float enough = 0.25f * ground.sum() + 1;
  float least = INFINITY;
  Point best = guess;
  for (Index y = 0; y <= 2 * kCoarseReach; ++y) {
    for (Index x = 0; x <= 2 * kCoarseReach; ++x) {
      auto sum = broadcast(0.f), count = sum;
      for (Index row = 0; row < kCoarseSide; ++row) {
        for (Index i = 0; i + kLanes<float> <= kCoarseSide; i += kLanes<float>) {
          const Index here = row * kCoarseSide + i, there = (row + y) * wide + x + i;
          const auto weight = simd::pmul(load(ground.data() + here), load(valid.data() + there));
          const auto gap = simd::pabs(
              simd::psub(load(current.pixels.data() + here), load(before.data() + there)));
          sum = simd::pmadd(weight, simd::pmin(gap, broadcast(0.1f)), sum);
          count = simd::padd(count, weight);
        }
      }
      const Point shift = guess + Point(x - kCoarseReach, y - kCoarseReach) * step;
      // Of shifts that are nearly as good, as on a plain ground, the smallest wins.
      const float cost = (simd::predux(sum) / simd::predux(count) + kQuiet) *
                         (1 + 0.015f * float((shift / step).matrix().norm()));
      if (simd::predux(count) > enough && cost < least) least = cost, best = shift;
    }
  }
  return best;
}

// Improves `motion.back` at one level of the pyramid, and leaves that level's residual and noise.
void align(const GrayPicture& current, const GrayPicture& previous, const Matrix<float>& ground,
           const Point& frame_size, int steps, Motion& motion) {
  const Index side = current.pixels.rows(), count = side * side;
  const Warp warp = current.warp();
  const Point step = Point(current.box[2], current.box[3]) / double(side);
  const double unit = std::sqrt(step.prod()), radius = unit * double(side) / 4;
  const Point shift = motion.back(warp.centre) - warp.centre;
  const Plane seen = inside(current.box, side, within(previous.box, frame_size, -shift)).array();
  const Plane weights = ground.array() * seen;
  const float area = weights.sum() + 1e-3f;

  // The change of the picture with a shift, a growth, a turn and a change of brightness.
  Plane terms = Plane::Zero(5, count);
  const auto term = [&](Index k) { return Eigen::Map<Plane>(terms.row(k).data(), side, side); };
  const auto& pixels = current.pixels.array();
  term(0).middleCols(1, side - 2) =
      float(unit / step[0] / 2) * (pixels.rightCols(side - 2) - pixels.leftCols(side - 2));
  term(1).middleRows(1, side - 2) =
      float(unit / step[1] / 2) * (pixels.bottomRows(side - 2) - pixels.topRows(side - 2));
  const Eigen::Array<float, 1, Eigen::Dynamic> places =
      Row<float>::LinSpaced(side, 0, float(side - 1)).array() - float(side - 1) / 2;
  const Eigen::Array<float, 1, Eigen::Dynamic> xs = places * float(step[0] / radius);
  for (Index row = 0; row < side; ++row) {
    const float y = places[row] * float(step[1] / radius);
    term(2).row(row) = term(0).row(row) * xs + term(1).row(row) * y;
    term(3).row(row) = term(1).row(row) * xs - term(0).row(row) * y;
  }
  terms.row(4).setConstant(0.1f);
  motion.texture = (weights * (term(0).abs() + term(1).abs())).sum() / area;

  Plane residual, trust, weighted(1, count);
  float brightness = 0;
  for (int pass = 0;; ++pass) {
    residual = previous.cut(motion.back(warp), side).array() - pixels + brightness;
    motion.noise = (weights * residual.abs()).sum() / area;
    if (pass == steps) break;
    const float scale = motion.noise + kQuiet;
    trust = weights / (1 + (residual * (1 / scale)).square());  // Cauchy's loss
    Eigen::Matrix<double, 5, 5> normal;
    Eigen::Matrix<double, 5, 1> gradient;
    const auto flat = [count](const Plane& plane) {
      return Eigen::Map<const Plane>(plane.data(), 1, count);
    };
    for (Index i = 0; i < 5; ++i) {
      weighted = flat(trust) * terms.row(i);
      gradient[i] = (weighted * flat(residual)).sum();
      for (Index j = 0; j <= i; ++j) normal(i, j) = normal(j, i) = (weighted * terms.row(j)).sum();
    }
    // A weak pull towards no change settles what a plain ground leaves open.
    normal.diagonal() += scale * scale * Eigen::Matrix<double, 5, 1>(4, 4, 16, 16, 1);
    Eigen::Matrix<double, 5, 1> change = -gradient;
    if (!cholesky_solve(normal, change) || !change.allFinite()) break;
    for (double& value : change) value = std::clamp(value, -1.5, 1.5);
    const Similarity about{1 + change[2] * unit / radius, change[3] * unit / radius};
    const Point centre = motion.back(warp.centre + unit * Point(change[0], change[1]));
    const Point turn = motion.back.turned({about.a, about.b});
    motion.back = {turn[0], turn[1]};
    motion.back.shift = centre - motion.back.turned(warp.centre);
    brightness += 0.1f * float(change[4]);
  }
  motion.residual = {(seen * residual.abs() + (1 - seen) * motion.noise).matrix(), current.box};
}

}  // namespace

Similarity Similarity::inverse() const {
  const double square = a * a + b * b;
  Similarity undone{a / square, -b / square};
  undone.shift = -undone.turned(shift);
  return undone;
}

Warp GrayPicture::warp() const { return Pose::of_box(box).warp(); }

GrayPicture GrayPicture::halved() const {
  GrayPicture half{Matrix<float>(pixels.rows() / 2, pixels.cols() / 2), box};
  halve(pixels.data(), pixels.rows(), pixels.cols(), half.pixels.data());
  return half;
}

Matrix<float> GrayPicture::cut(const Warp& warp, Index side) const {
  const auto axis = [&](int i) {
    const double step = box[2 + i] / double(pixels.rows());
    return GridAxis{box[i] + step / 2, step, pixels.rows()};
  };
  Matrix<float> patch(side, side);
  interpolate(pixels.data(), {axis(0), axis(1)}, warp, {1, side, side}, patch.data());
  return patch;
}

float Motion::stirring(const Pose& pose) const {
  const Warp scene = residual.warp();
  if (((pose.warp().centre - scene.centre).abs() > scene.reach()).any()) return 0.5f;
  const float mean = residual.cut(pose.stretched(0.8, 0.8).warp(), 12).mean();
  return (mean + kQuiet) / (mean + noise + 2 * kQuiet);
}

CameraMotion::CameraMotion() : previous_(Matrix<float>::Zero(kSceneSide, kSceneSide)) {}

Box CameraMotion::scene_around(const Box& target) {
  const Point sides(target[2], target[3]), scene = (2.2 * sides).max(3.4 * std::sqrt(sides.prod()));
  return {target[0] + (sides[0] - scene[0]) / 2, target[1] + (sides[1] - scene[1]) / 2, scene[0],
          scene[1]};
}

Motion CameraMotion::measure(const Region& region, const Box& expected, const Box& last) const {
  Motion motion;
  // In single precision, as it will be kept.
  for (int i = 0; i < 4; ++i) motion.current.box[i] = float(scene_around(expected)[i]);
  motion.current.pixels.resize(kSceneSide, kSceneSide);
  region.cut(motion.current.warp(), {1, kSceneSide, kSceneSide}, motion.current.pixels.data());
  const bool first = !(std::min(place_[2], place_[3]) > 1e-3f);
  motion.previous =
      first ? motion.current : GrayPicture{previous_, {place_[0], place_[1], place_[2], place_[3]}};

  const GrayPicture fine = motion.current.halved(), fine_before = motion.previous.halved();
  const GrayPicture coarse = fine.halved(), coarse_before = fine_before.halved();
  const Point& frame_size = region.frame_size();
  const auto ground = [&](Index side, const Point& shift) -> Matrix<float> {
    return inside(fine.box, side, within(fine.box, frame_size)).array() *
           (1 - inside(fine.box, side, bounds_of(expected, 1.1)).array()) *
           (1 - inside(fine.box, side, bounds_of(last, 1.1, -shift)).array());
  };
  const Point guess = shift_.transpose().cast<double>();
  const Point shift =
      search_shift(coarse, coarse_before, ground(kCoarseSide, guess), frame_size, guess);
  motion.back.shift = shift;
  align(coarse, coarse_before, ground(kCoarseSide, shift), frame_size, 3, motion);
  align(fine, fine_before, ground(2 * kCoarseSide, shift), frame_size, 2, motion);
  return motion;
}

void CameraMotion::advance(const Motion& motion) {
  const Point centre = motion.current.warp().centre;
  previous_ = motion.current.pixels;
  for (int i = 0; i < 4; ++i) place_[i] = float(motion.current.box[i]);
  shift_ = (motion.back(centre) - centre).cast<float>().transpose() * 0.8f;
}

void CameraMotion::visit_state(const StateVisitor& visit) {
  visit("picture", previous_), visit("place", place_), visit("shift", shift_);
}

}  // namespace lassotrack
