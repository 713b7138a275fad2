// The size or the angle, from a one-dimensional correlation filter: the scale
// filter of Danelljan, Häger, Khan and Felsberg (2014), along any axis of the pose. It sees the HOG
// of patches taken at even steps along that axis.
#pragma once

#include <memory>

#include "filter/correlation.hpp"
#include "image/region.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

// python/lassotrack/trackers/guided/tuning.py gives each one's unit and reason.
struct ShapeSettings {
  Pose step;
  Index patches, patch_size;
  double sigma, centring, gain, caution, good_match, penalty, far_steps;
};

struct ShapeReading {
  Pose change;
  // The normalised correlation between the patches and the model.
  double match;
};

class ShapeFilter {
 public:
  // The patches get the aspect of `target`, as far as that leaves them some cells each way.
  ShapeFilter(const Pose& target, const ShapeSettings& settings);

  // Reads the change that the region shows, of which it takes `weight`, and less for a poor match.
  // Then learns the target at its new shape, plus what `lead` has along the axis. The first call
  // only learns.
  ShapeReading follow(const Region& region, const Pose& pose, double weight, double rate,
                      const Pose& lead = {});

  void visit_state(const StateVisitor& visit);

 private:
  Buffer observe(const Region& region, const Pose& pose) const;
  // The move along the axis, in steps, and the match.
  std::pair<double, double> read(const Buffer& seen) const;

  ShapeSettings settings_;
  ImageShape patch_;
  std::shared_ptr<const Correlator> correlator_;
  Row<float> mean_;
  float started_ = 0;
};

}  // namespace lassotrack
