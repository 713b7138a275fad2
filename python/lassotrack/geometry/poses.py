"""Poses: the six affine parameters of a target.

A pose is centre x, centre y, log size, log aspect, angle and shear. Size is √(wh), aspect is w/h,
and the angle turns clockwise on screen, in radians. Batches of poses are rows.
"""

import math

import numpy as np

from lassotrack.base.arrays import Doubles
from lassotrack.geometry.boxes import Box

X, Y, LOG_SIZE, LOG_ASPECT, ANGLE, SHEAR = range(6)


def pose_of(box: Box) -> Doubles:
    x, y, w, h = box
    return np.array([x + w / 2, y + h / 2, math.log(w * h) / 2, math.log(w / h), 0, 0])


def size_of(pose: Doubles) -> float:
    return math.exp(pose[LOG_SIZE])


def sides_of(pose: Doubles) -> tuple[float, float]:
    size, stretch = size_of(pose), math.exp(pose[LOG_ASPECT] / 2)
    return size * stretch, size / stretch


def box_of(pose: Doubles) -> Box:
    """The upright box that stands for a pose, which is the pose itself at every right angle.

    At 45° it is the box around the pose's inscribed ellipse, since real targets seldom fill their
    corners. A slight lean, as of someone walking, widens it less than it would that ellipse.
    """
    x, y, _, _, angle, _ = pose.tolist()
    w, h = sides_of(pose)
    upright, turned = math.cos(angle) ** 2, math.sin(angle) ** 2
    length = math.hypot(upright, turned)
    width = math.hypot(w * upright, h * turned) / length
    height = math.hypot(w * turned, h * upright) / length
    return x - width / 2, y - height / 2, width, height
