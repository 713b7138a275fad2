// The MJDL dictionaries, which judge whether a proposal is the target.
#pragma once

#include "base/random.hpp"
#include "features/describer.hpp"
#include "learning/mjdl.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

// python/lassotrack/trackers/guided/tuning.py gives each one's unit and reason.
struct VerifierSettings {
  MjdlLoss loss;
  double learning_rate, later_weight, nearest_background, farthest_background;
  Index steps, permanent_samples;
};

// Some poses' features, and for each the target's class score minus the background's, as a weighted
// mean over the modalities.
struct Verdict {
  std::vector<Matrix<float>> features;
  std::vector<float> margins;
};

class Verifier {
 public:
  // The first half of the atoms, and of the samples, is the target's; the rest, the background's.
  struct Dictionary {
    Matrix<float> atoms, gram, classifier, samples;
  };

  // Takes a dictionary for each of the describer's features.
  Verifier(std::shared_ptr<const Describer> describer, std::vector<Dictionary> dictionaries,
           const VerifierSettings& settings);

  Verdict judge(const Region& region, const std::vector<Pose>& poses) const;

  // Takes in pose `target` of a verdict, with `rivals` and one place around `pose` as background,
  // and descends a few steps. A new sample replaces one drawn at random, so the memory has a long
  // tail. Nothing changes if a feature throws.
  void learn(const Region& region, const Pose& pose, const Verdict& verdict, Index target,
             const std::vector<Index>& rivals, std::uint64_t seed);

  void visit_state(const StateVisitor& visit);

 private:
  void require_own(const std::vector<Matrix<float>>& features) const;

  std::shared_ptr<const Describer> describer_;
  std::vector<Dictionary> dictionaries_;
  VerifierSettings settings_;
  Row<std::int64_t> atom_labels_, sample_labels_;
};

}  // namespace lassotrack
