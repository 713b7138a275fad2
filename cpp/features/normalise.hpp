// The scaling that every feature gets before it is coded.
#pragma once

#include "base/types.hpp"

namespace lassotrack {

// Brings each row to unit length in place, after removing its mean if `centre`, and multiplying it
// by any `weights`. A row with nothing in it but rounding becomes zero.
void normalise_rows(MatrixOut<float> rows, bool centre, int threads,
                    const Row<float>& weights = {});

}  // namespace lassotrack
