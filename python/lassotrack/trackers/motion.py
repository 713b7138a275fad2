"""Random poses around the target, to learn from."""

import math

import numpy as np

from lassotrack.base.arrays import Doubles, Indices
from lassotrack.geometry.poses import LOG_SIZE, SHEAR, Pose, X, Y, batch_of

_WRONG_SIZES = math.log(1.3), math.log(1.8)


def near(
    pose: Pose, count: int, jitter: float, random: np.random.Generator, shape_jitter: float = 0
) -> Doubles:
    """The pose itself, then poses shifted by about `jitter` of its width and height, and changed by
    about `shape_jitter` in size, aspect and angle."""
    poses = batch_of(pose, count)
    poses[1:, :2] += jitter * random.standard_normal((count - 1, 2)) * (pose.width, pose.height)
    if shape_jitter:
        poses[1:, LOG_SIZE:SHEAR] += shape_jitter * random.standard_normal((count - 1, 3))
    return poses


def around(
    pose: Pose, count: int, nearest: float, farthest: float, random: np.random.Generator
) -> Doubles:
    """Poses in every direction, from `nearest` to `farthest` widths and heights away."""
    turn, distance = random.random((2, count))
    offsets = (nearest + (farthest - nearest) * distance) * np.exp(2j * np.pi * turn)
    poses = batch_of(pose, count)
    poses[:, X] += pose.width * offsets.real
    poses[:, Y] += pose.height * offsets.imag
    return poses


def resized(pose: Pose, count: int, random: np.random.Generator) -> Doubles:
    """Poses on the target that are plainly the wrong size: by turns too small and too large."""
    poses = batch_of(pose, count)
    poses[:, LOG_SIZE] += random.uniform(*_WRONG_SIZES, count) * (2 * (np.arange(count) % 2) - 1)
    return poses


def class_labels(targets: int, backgrounds: int) -> Indices:
    return np.repeat(np.array([0, 1], np.int64), [targets, backgrounds])
