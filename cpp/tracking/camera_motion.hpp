// How the ground around the target moves from one frame to the next. It is a similarity transform,
// found by a coarse search and then by robust Gauss–Newton steps on a pyramid of gray pictures.
#pragma once

#include "image/region.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

// p ↦ shift + (a·x − b·y, b·x + a·y)
struct Similarity {
  double a = 1, b = 0;
  Point shift = Point::Zero();

  Point turned(const Point& p) const { return {a * p[0] - b * p[1], b * p[0] + a * p[1]}; }
  Point operator()(const Point& p) const { return shift + turned(p); }
  Warp operator()(const Warp& warp) const {
    return {(*this)(warp.centre), turned(warp.across), turned(warp.down)};
  }
  Similarity inverse() const;
};

// A square gray picture of an upright part of the frame.
struct GrayPicture {
  Matrix<float> pixels;
  Box box;

  Warp warp() const;
  GrayPicture halved() const;
  // A square patch of the given side. The picture's edge repeats beyond it.
  Matrix<float> cut(const Warp& warp, Index side) const;
};

// What two frames show together.
struct Motion {
  GrayPicture current, previous;
  // From a point of the ground in the current frame to the same point in the previous one.
  Similarity back;
  // The size of the change that the ground's motion does not explain.
  GrayPicture residual;
  // Its mean over the ground, and the mean change there that a shift of one sample would make.
  float noise, texture;

  // The mean residual in a box, over that and the noise together: about ½ for the ground,
  // and for a box outside the picture.
  float stirring(const Pose& pose) const;
  // From 0 where the ground's motion explains all of its change, towards 1 at a cut between scenes.
  float upheaval() const { return noise / (noise + texture + 4e-3f); }
};

class CameraMotion {
 public:
  CameraMotion();

  // The part of the frame that is compared, for a target in this box.
  static Box scene_around(const Box& target);

  // The target is expected in one box, and was in the other; neither counts as ground. With no
  // previous picture, the current one stands for it.
  Motion measure(const Region& region, const Box& expected, const Box& last) const;

  // Keeps the current picture for the next frame, or keeps none.
  void advance(const Motion& motion);
  void forget() { place_.setZero(), shift_.setZero(); }

  void visit_state(const StateVisitor& visit);

 private:
  Matrix<float> previous_;
  Eigen::RowVector4f place_ =
      Eigen::RowVector4f::Zero();  // its box, which is empty if there is none
  Eigen::RowVector2f shift_ = Eigen::RowVector2f::Zero();  // the last frame's, in pixels
};

}  // namespace lassotrack
