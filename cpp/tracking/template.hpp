// The gray picture inside the user's box. While the target still looks like that, aligning the two
// gives its pose to a small fraction of a pixel, with no drift. The method is the inverse
// compositional one of Baker and Matthews (2004), with gain and bias projected out.
#pragma once

#include <optional>

#include "image/region.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

struct TemplateSettings {
  // Whether these may change.
  bool scale, aspect, rotation;
  // In samples: the expected error of an edge, above which an alignment is not used.
  double most_spread;
};

class Template {
 public:
  explicit Template(const TemplateSettings& settings) : settings_(settings) {}

  // Forgets all, and learns what `given` shows when the filter is at `pose`.
  void learn(const Frame& frame, const Pose& pose, const Pose& given);

  // The filter's pose, if the picture lies within a few samples of where `guess` puts it, and has
  // enough texture and too little change to leave any edge in doubt. With `search`, a failure is
  // tried again from the best of some shifts.
  std::optional<Pose> align(const Frame& frame, const Pose& guess, bool search) const;

  void visit_state(const StateVisitor& visit);

  static constexpr Index kSamples = 1024;
  using Patch = Eigen::Matrix<float, 1, kSamples>;

 private:
  // The pose of the picture, when the filter is at `pose`.
  Pose part_of(const Pose& pose) const;
  // From a guess of the picture's pose to its true one.
  std::optional<Pose> refined(const Region& region, Pose part) const;

  TemplateSettings settings_;
  // Less its mean, at unit length; or zero.
  Patch patch_ = Patch::Zero();
  // The picture's middle in the filter's sides, and its log size and aspect less the filter's.
  Eigen::Array<float, 1, 4> place_ = decltype(place_)::Zero();
  // The picture's own log aspect, which sets its rows and columns.
  float log_aspect_ = 0;
};

}  // namespace lassotrack
