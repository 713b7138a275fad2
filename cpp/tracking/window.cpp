#include "tracking/window.hpp"

namespace lassotrack {

Window Window::around(const Pose& target, double padding, Index cells, double least_margin) {
  const double width = target.width(), height = target.height();
  require(padding >= 1 && padding <= 100 && least_margin >= 1 && least_margin <= 100 &&
              cells >= 3 && cells <= 201,
          "a window cannot have padding ", padding, ", margin ", least_margin, " and ", cells,
          " cells");
  require(std::abs(target.log_aspect) < 5 && std::abs(target.log_size) < 20,
          "a window cannot hold a target of ", width, "x", height);
  const double side = padding * target.size();
  const double across = std::max(side, least_margin * width);
  const double down = std::max(side, least_margin * height);
  const double cell = std::sqrt(across * down) / double(cells);
  const auto odd = [](double length) {
    return std::max<Index>(3, 2 * Index(length / 2 + 5e-7) + 1);
  };
  return {odd(down / cell), odd(across / cell), width / cell, height / cell};
}

Warp Window::warp(const Pose& target) const {
  return target.stretched(double(columns) / box_width, double(rows) / box_height).warp();
}

Pose Window::moved(const Pose& target, double x, double y) const {
  const Point centre = target.warp().at(x / box_width, y / box_height);
  return target.at(centre[0], centre[1]);
}

Region Window::read(const Frame& frame, const Pose& target, const Box& also, int threads) const {
  const Warp whole = warp(target);
  // The ellipse in the window is enough, since the taper hides the corners of one that has turned.
  const Point reach = (whole.across.square() + whole.down.square()).sqrt() / 2;
  const Bounds other = Bounds::around(Pose::of_box(also).warp());
  const Bounds near{other.low.max(whole.centre - 2 * reach),
                    other.high.min(whole.centre + 2 * reach)};
  return Region::under(frame, Bounds{whole.centre - reach, whole.centre + reach}.with(near), whole,
                       image_shape(), threads);
}

Row<float> Window::coverage(Index count, double length, double centre) {
  const auto half = float(count - 1) / 2;
  const auto cells = Row<float>::LinSpaced(count, -half, half).array();
  return (float(length / 2 + 0.5) - (cells - float(centre)).abs()).max(0).min(1);
}

}  // namespace lassotrack
