"""The dictionary of 5×5 patches behind histograms of sparse codes."""

import math

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.features.candidates import FeatureOptions
from lassotrack.geometry.poses import LOG_SIZE
from lassotrack.solvers.ksvd import learn_atoms

_ITERATIONS = 10


def learn_patch_atoms(
    frame: Image, pose: Doubles, options: FeatureOptions, random: np.random.Generator, threads: int
) -> Floats | None:
    """K-SVD on the target and its surround, at the features' resolution; None if HSC is unused."""
    if "hsc" not in options.features:
        return None
    region = pose.copy()
    region[LOG_SIZE] += math.log(2)
    side = 2 * options.patch_size
    image = _native.sample_patches(frame, region[None], 1, side, side, threads)[0, 0]
    patches = _native.pixel_patches(image)
    atoms = learn_atoms(
        patches, options.hsc_atoms, options.hsc_nonzeros, _ITERATIONS, random, threads
    )
    return atoms.astype(np.float32, copy=False)
