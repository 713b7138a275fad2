// What the microbenchmarks share: a synthetic picture, and an error beside every time.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>

#include "image/frame.hpp"
#include "image/pose.hpp"

namespace lassotrack::micro {

using State = benchmark::State;
using Picture = Matrix<std::uint8_t>;

// The program fails unless error ≤ bound.
struct Accuracy {
  const char* measure;
  double error, bound;
};

// `peak_seconds`, for a GEMM-bound kernel, is the time that its products would take at peak speed.
void report(State& state, Accuracy accuracy, double peak_seconds = 0);

// The time for this many multiply-adds, at the best rate that one core reaches with this build's
// instructions and nothing but registers.
template <class Scalar>
double at_peak(double multiply_adds);

// A gray 640×480 picture of overlapping discs, whose edges and sizes are much like a photograph's.
const Picture& scene();

inline Frame frame_of(const Picture& picture) {
  return {picture.data(), Depth::kUint8, picture.rows(), picture.cols(), picture.cols(), 1, 0};
}

// Square patches of the scene, with a little noise, less their means and at unit length. Their
// corners lie within `spread` pixels of each other.
Matrix<double> scene_patches(Index count, Index side, unsigned seed, Index spread = 400);

// Poses of about 60 pixels, scattered around a point as a tracker's particles are.
std::vector<Pose> particles(Index count, double x, double y);

template <class Found, class Expected>
double relative_error(const Found& found, const Expected& expected) {
  const auto& reference = expected.template cast<double>().eval();
  return (found.template cast<double>() - reference).norm() / reference.norm();
}

}  // namespace lassotrack::micro
