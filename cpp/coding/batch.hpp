// Coding a batch of signals against one dictionary, a block at a time, with correlations by GEMM.
#pragma once

#include <algorithm>

#include "base/parallel.hpp"
#include "coding/gram.hpp"

namespace lassotrack {

template <class Scalar>
struct BatchItem {
  Index index;
  RowIn<Scalar> signal;        // with zeros where entries are missing
  RowIn<Scalar> correlations;  // followed by zeros, up to a multiple of kPanel
  bool new_mask;
};

// `make_visitor(rows)` is given a thread's GramRows, and returns a function that is then called
// with a run of items. What it does with one must not depend on those before.
template <class Scalar, class MakeVisitor>
void code_batch(const Signals<Scalar>& signals, const Dictionary<Scalar>& dictionary, int threads,
                MakeVisitor make_visitor) {
  // A visitor takes some time to make, so it serves several blocks where there are plenty.
  const Index block = dictionary.block(), count = signals.count();
  const Index share = block * std::clamp<Index>(count / (8 * block * std::max(threads, 1)), 1, 8);
  parallel_for(count, share, threads, [&](Index first, Index last) {
    GramRows<Scalar> rows(dictionary);
    auto visit = make_visitor(rows);
    Matrix<Scalar> filled;
    for (Index begin = first; begin < last; begin += block) {
      const Index end = std::min(begin + block, last);
      if (signals.mask) filled = signals.zero_filled(begin, end);
      const auto values = signals.mask ? in(filled) : rows_between(signals.values, begin, end);
      const Matrix<Scalar> products = dictionary.correlate(values);
      for (Index i = 0; i < end - begin; ++i) {
        visit(BatchItem<Scalar>{begin + i,
                                {values.row(i).data(), values.cols()},
                                {products.row(i).data(), dictionary.atoms.rows()},
                                rows.start(signals.mask_of(begin + i))});
      }
      poll_interrupt();
    }
  });
}

}  // namespace lassotrack
