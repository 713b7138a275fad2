"""What the dictionaries see of a pose."""

from lassotrack.features.describer import (
    Feature,
    FeatureOptions,
    FrameFeatures,
    describer,
    feature_lengths,
)
from lassotrack.features.patch_atoms import learn_patch_atoms

__all__ = [
    "Feature",
    "FeatureOptions",
    "FrameFeatures",
    "describer",
    "feature_lengths",
    "learn_patch_atoms",
]
