#include <random>

#include "micro/harness.hpp"

namespace lassotrack::micro {

const Picture& scene() {
  static const Picture picture = [] {
    std::mt19937 random(0);
    Picture canvas = Picture::Zero(480, 640);
    for (int disc = 0; disc < 6000; ++disc) {
      const int radius = 3 + 3000 / (20 + int(random() % 1000)) / (1 + disc / 1000);
      const int x = random() % 640, y = random() % 480, shade = random() % 240;
      for (int v = std::max(0, y - radius); v < std::min(480, y + radius); ++v) {
        for (int u = std::max(0, x - radius); u < std::min(640, x + radius); ++u) {
          if (std::hypot(u - x, v - y) < radius) canvas(v, u) = shade + random() % 8;
        }
      }
    }
    return canvas;
  }();
  return picture;
}

Matrix<double> scene_patches(Index count, Index side, unsigned seed, Index spread) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise;
  Matrix<double> patches(count, side * side);
  for (auto patch : patches.rowwise()) {
    const Index top = 240 - spread / 2 + random() % spread;
    const Index left = 320 - spread / 2 + random() % spread;
    for (Index i = 0; i < patch.size(); ++i) {
      patch[i] = scene()(top + i / side, left + i % side) + noise(random);
    }
    patch.array() -= patch.mean();
    patch.normalize();
  }
  return patches;
}

std::vector<Pose> particles(Index count, double x, double y) {
  std::mt19937 random(0);
  const auto normal = [&] { return std::normal_distribution<double>()(random); };
  std::vector<Pose> poses(count);
  for (Pose& pose : poses) {
    pose = {x + 5 * normal(), y + 5 * normal(), std::log(60) + 0.02 * normal(),
            0.02 * normal(),  0.02 * normal(),  0.02 * normal()};
  }
  return poses;
}

}  // namespace lassotrack::micro
