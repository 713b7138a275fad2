// The non-zeros of one code, and where a solver delivers them.
#pragma once

#include <functional>

#include "base/types.hpp"

namespace lassotrack {

// A code's value in the precision of its result.
template <class Scalar>
Scalar coefficient(double value) {
  require(std::isfinite(Scalar(value)), "the codes overflow: X is too large for atoms this small");
  return Scalar(value);
}

template <class Scalar>
struct SparseCode {
  std::vector<Index> atoms;
  std::vector<Scalar> values;

  Index size() const { return Index(atoms.size()); }
  void clear() { atoms.clear(), values.clear(); }
  void add(Index atom, Scalar value) { atoms.push_back(atom), values.push_back(value); }

  // Writes the non-zeros into a row that holds zeros.
  void scatter(Scalar* dense) const {
    for (Index i = 0; i < size(); ++i) dense[atoms[i]] = values[i];
  }

  // Adds factor · code · rows to `sum`, four rows to a pass.
  template <class Rows, class Sum>
  void add_product(const Rows& rows, Scalar factor, Sum&& sum) const {
    const auto term = [&](Index i) { return factor * values[i] * rows.row(atoms[i]); };
    Index i = 0;
    for (; i + 4 <= size(); i += 4) sum += (term(i) + term(i + 1)) + (term(i + 2) + term(i + 3));
    for (; i < size(); ++i) sum += term(i);
  }
};

// Called once with each signal's index and code, from several threads at a time.
template <class Scalar>
using CodeSink = std::function<void(Index, const SparseCode<Scalar>&)>;

// Fills the rows of `codes`.
template <class Scalar>
CodeSink<Scalar> dense_sink(MatrixOut<Scalar> codes);

}  // namespace lassotrack
