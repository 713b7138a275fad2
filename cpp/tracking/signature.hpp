// A thing's looks as one short vector, by which it can be compared with many others at once.
#pragma once

#include "features/hog.hpp"
#include "tracking/local_features.hpp"

namespace lassotrack {

// HOG in 3×3 cells, and then the root of a histogram of 8×5×5 opponent colours for the upper half
// and one for the lower. The gradients and the colours each have half of the unit squared length.
inline constexpr Index kSignatureGradients = 9 * kHogChannels, kSignatureColours = 2 * 8 * 5 * 5;
using Signature = Eigen::Matrix<float, 1, kSignatureGradients + kSignatureColours>;

Signature signature_of(const Portrait& portrait);

}  // namespace lassotrack
