"""Poses: the six affine parameters of a target. cpp/image/pose.hpp defines them.

One pose is a :class:`Pose`. A batch is an array with a row of its `values` for each.
"""

import numpy as np

from lassotrack._native import Pose
from lassotrack.base.arrays import Doubles

__all__ = ["ANGLE", "LOG_ASPECT", "LOG_SIZE", "SHEAR", "Pose", "X", "Y", "batch_of"]

X, Y, LOG_SIZE, LOG_ASPECT, ANGLE, SHEAR = range(6)


def batch_of(pose: Pose, count: int = 1) -> Doubles:
    return np.tile(pose.values, (count, 1))
