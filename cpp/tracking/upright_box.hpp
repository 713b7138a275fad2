// Upright boxes and turned poses.
#pragma once

#include "image/pose.hpp"

namespace lassotrack {

// The upright box around a target that does not fill its pose's corners, as real ones seldom do.
// At 45° it is the one around the inscribed ellipse. A slight lean, as of someone walking, hardly
// widens it.
Box inner_box(const Pose& pose);

// The rectangle that touches all four sides of `box`, and is turned much as `like` is.
Pose inscribed(const Box& box, const Pose& like);

}  // namespace lassotrack
