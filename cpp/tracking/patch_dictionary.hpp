// A dictionary of small patches from in and around the target, learned online. Each cell of a map
// is coded by one atom, and each atom counts how often it has served the target and the surround.
// So texture tells them apart where colour cannot, as in gray and thermal video.
#pragma once

#include "tracking/state.hpp"

namespace lassotrack {

class PatchDictionary {
 public:
  static constexpr Index kAtoms = 48, kValues = 12;

  // Patches are the columns of a kValues × cells matrix, and the cells are a multiple of 32.
  struct Codes {
    Row<std::int32_t> atoms;
    Row<float> errors;
  };

  PatchDictionary();

  Codes code(const Matrix<float>& patches) const;

  // The probability that each cell is the target's.
  Row<float> probability(const Codes& codes) const;

  // `target` and `surround` weigh the cells, and each sum to 1. Atoms move towards the mean of the
  // patches that they code, and the least used one is replaced by the patch that is coded worst.
  void learn(const Matrix<float>& patches, const Codes& codes, const Row<float>& target,
             const Row<float>& surround, double rate);

  // Starts afresh, from patches spread evenly by those weights.
  void start(const Matrix<float>& patches, const Row<float>& target, const Row<float>& surround);

  void visit_state(const StateVisitor& visit);

 private:
  Matrix<float> atoms_, uses_;  // uses_ has a row for the target, and one for the surround
};

}  // namespace lassotrack
