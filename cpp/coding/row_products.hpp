// Products of one vector with a matrix, for where a GEMM has nothing to reuse. Every sum runs in
// the order of the GEMM's, so the values are the same to the last bit.
#pragma once

#include <span>

#include "base/gemm.hpp"

namespace lassotrack {

// Each atom's inner product with a signal, or with itself. The result is padded with zeros to a
// multiple of kPanel. The atoms are read where they are: packing costs as much as several of these.
template <class Scalar>
void correlate_in_place(MatrixIn<Scalar> atoms, const Scalar* signal, Scalar* products);
template <class Scalar>
void square_in_place(MatrixIn<Scalar> atoms, Scalar* squares);

// Adds to `sum` each chosen row i times weights[i], or times itself. `width` is a multiple of
// kPanel. A few rows are read at a time from end to end, which suits those beyond the first cache.
template <class Scalar>
void add_rows(Strided<const Scalar> rows, std::span<const Index> chosen, const Scalar* weights,
              Index width, Scalar* sum);
template <class Scalar>
void add_squared_rows(Strided<const Scalar> rows, std::span<const Index> chosen, Index width,
                      Scalar* sum);

}  // namespace lassotrack
