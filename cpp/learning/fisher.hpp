// One-class dictionary learning with a Fisher term:
//
//   minimise ‖A − X·D‖² + l1·‖X‖₁ + fisher·(Σᵢ‖xᵢ − m‖² + eta·‖X‖²)  over unit atoms,
//
// where m is the mean code. With m fixed, each code is a lasso whose Gram matrix is
// D·Dᵀ + fisher·(1 + eta)·I and whose correlations are aᵢ·Dᵀ + fisher·m. The mean of the new codes
// can only lower the scatter further, and each atom's update is exact, so the objective never
// rises.
#pragma once

#include "coding/problem.hpp"
#include "coding/sparse_code.hpp"

namespace lassotrack {

struct FisherLoss {
  double l1, fisher, eta;
};

// Codes each row for a fixed `mean`. Calls sink(row, code, that lasso's correlations) from several
// threads at a time.
void fisher_code(MatrixIn<float> rows, MatrixIn<float> atoms, RowIn<float> mean,
                 const FisherLoss& loss, int threads,
                 const std::function<void(Index, const SparseCode<float>&, const float*)>& sink);

// Alternates codes and atoms `iterations` times, in place. `codes` gives the first mean.
void fisher_learn(MatrixIn<float> samples, MatrixOut<float> atoms, MatrixOut<float> codes,
                  const FisherLoss& loss, Index iterations);

}  // namespace lassotrack
