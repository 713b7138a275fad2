// The lasso with one support shared by several modalities. For each signal,
//
//   minimise  Σₖ ½‖xᵏ − cᵏDᵏ‖² + lam·Σⱼ‖(c¹ⱼ … cᴷⱼ)‖₂.
//
// A group's length is the least value of ½(‖cⱼ‖²/ηⱼ + ηⱼ) over ηⱼ ≥ 0 (Bach, Jenatton, Mairal and
// Obozinski, 2012). For fixed η each modality is a ridge regression, and what remains is smooth and
// convex in η. That is minimised by Newton's method over the support and the atoms that most want
// to join it. Each step is a non-negative lasso, so similar or dependent atoms do not slow it as
// they do coordinate descent. It stops when the optimality conditions hold for every atom.
#pragma once

#include "coding/sparse_code.hpp"

namespace lassotrack {

template <class Scalar>
struct JointModality {
  MatrixIn<Scalar> signals, atoms;
  CodeSink<Scalar> sink;
};

// Every modality has as many signals and atoms as the first. The work is in float64; Scalar sets
// the accuracy (kAim).
template <class Scalar>
void joint_lasso(const std::vector<JointModality<Scalar>>& modalities, double lam, int threads);

}  // namespace lassotrack
