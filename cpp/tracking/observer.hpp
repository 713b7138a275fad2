// The tracker's parts at work on one frame. Nothing here changes them, so a frame that cannot be
// read leaves the tracker as it was.
#pragma once

#include "network/perceptron.hpp"
#include "tracking/identity.hpp"
#include "tracking/shape_filter.hpp"
#include "tracking/verifier.hpp"

namespace lassotrack {

// A window that has been detected in and verified.
struct Observation {
  std::shared_ptr<const Region> region;
  View view;
  Verdict verdict;
};

struct Candidate {
  Sighting sighting;
  Row<float> evidence;
  float odds;  // the log odds that it is the target
  std::shared_ptr<const Observation> observation;
  Index number;  // in the view and in the verdict
};

// They must outlive the observer, and so must the frame's pixels.
struct Parts {
  const Detector &detector, &earlier;
  const Verifier* verifier;  // or none
  const CameraMotion& camera;
  const Gallery& gallery;
  const Identity& identity;
  const Perceptron& network;
};

class Observer {
 public:
  // Reads the region around the `expected` pose, and measures the ground's motion since `last`.
  Observer(const Frame& frame, const Parts& parts, const Pose& expected, const Pose& last,
           const Pose& first, Index lost_for, float shake, int threads);

  // The same frame, supposing that the target has been lost for some frames, since `identity` was
  // copied. Only the earlier detector looks, for a target shaped like `pose`.
  Observer recalling(const Identity& identity, const Pose& pose, Index lost_for) const;

  const Motion& motion() const { return *motion_; }
  const Expectation& expectation() const { return expectation_; }

  // The candidates in the window where the target is expected, or in another; the best first.
  std::vector<Candidate> near() const { return weigh(region_, expectation_.pose, Look::kNear); }
  std::vector<Candidate> look(const Pose& pose, Look look) const;

  // For an observer from recalling(): its odds for a candidate that the present models found.
  float recalled_odds(const Candidate& candidate) const;

 private:
  Observer(const Observer& other, const Parts& parts, const Expectation& expectation);

  std::vector<Candidate> weigh(std::shared_ptr<const Region> region, const Pose& pose,
                               Look look) const;

  std::pair<Row<float>, float> evidence_and_odds(const Sighting& seen) const;

  Frame frame_;
  Parts parts_;
  int threads_;
  std::shared_ptr<const Region> region_;
  std::shared_ptr<const Motion> motion_;
  Pose first_;
  Expectation expectation_;
};

// A shape filter that reads the frame, the rate at which it learns, and whether its change is
// taken.
struct ShapeTurn {
  ShapeFilter& filter;
  double rate;
  bool taken;
};

// Teaches the target to the verifier, if there is one, with the first of `others` in its window as
// background; to the detector; and then to each shape filter, at the shape that those before it
// have found. The filters learn it `lead` from where they found it, and so come to follow the
// fitted box. An `exact` lead is all of the change, and their own readings are not used. Returns
// the change of shape, and each filter's match. Nothing changes if a feature throws.
std::pair<Pose, std::vector<double>> teach(const Candidate& target,
                                           const std::vector<const Candidate*>& others,
                                           Verifier* verifier, std::uint64_t seed,
                                           Detector& detector, double trust, const Pose& lead,
                                           bool exact, const std::vector<ShapeTurn>& shapes);

// Ends a frame for the gallery. If the frame is `sure`, `best` is the target and the others are
// not.
void teach_gallery(Gallery& gallery, const Candidate& best,
                   const std::vector<const Candidate*>& others, bool sure);

// All of the frame that the parts need for a target near `pose`.
Region read_around(const Frame& frame, const Detector& detector, const Pose& pose, int threads);

}  // namespace lassotrack
