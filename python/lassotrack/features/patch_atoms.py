"""The dictionary of 5×5 patches behind histograms of sparse codes."""

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Floats
from lassotrack.base.frames import Frame
from lassotrack.features.describer import FeatureOptions
from lassotrack.geometry.poses import Pose
from lassotrack.solvers.ksvd import learn_atoms

_ITERATIONS = 10


def learn_patch_atoms(
    frame: Frame, pose: Pose, options: FeatureOptions, random: np.random.Generator, threads: int
) -> Floats | None:
    """K-SVD on the target and its surround, at the features' resolution; None if HSC is unused."""
    if "hsc" not in options.features:
        return None
    side = 2 * options.patch_size
    image = _native.sample_patch(*frame, pose.stretched(2, 2), 1, side, side)[0]
    patches = _native.pixel_patches(image)
    atoms = learn_atoms(
        patches, options.hsc_atoms, options.hsc_nonzeros, _ITERATIONS, random, threads
    )
    return atoms.astype(np.float32, copy=False)
