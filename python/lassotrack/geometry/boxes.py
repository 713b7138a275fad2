"""Boxes: ``(x, y, w, h)`` in float pixels, with the origin at the image's top-left corner."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lassotrack.base.checks import MAX_FRAME_SIDE

Box = tuple[float, float, float, float]

MIN_BOX_SIDE = 1.0
MAX_BOX_SIDE = 4.0 * MAX_FRAME_SIDE


def check_box(box: Any, frame_shape: Sequence[int] | None = None) -> Box:
    """Return `box` as four floats, or raise a ValueError that names it.

    With `frame_shape` (height first), the box must also overlap a frame of that shape.
    """
    try:
        x, y, w, h = (float(value) for value in np.asarray(box, dtype=np.float64).tolist())
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"box {box!r} must be four numbers: x, y, w, h") from None
    name = f"box ({x:g}, {y:g}, {w:g}, {h:g})"
    if not all(math.isfinite(value) for value in (x, y, w, h)):
        raise ValueError(f"{name} must be finite")
    if min(w, h) < MIN_BOX_SIDE:
        raise ValueError(f"{name} is too small: the smallest width and height are 1 px")
    if max(w, h) > MAX_BOX_SIDE:
        raise ValueError(f"{name} is too large: the longest side is {MAX_BOX_SIDE:g} px")
    if frame_shape is not None:
        height, width = frame_shape[:2]
        if x >= width or y >= height or x + w <= 0 or y + h <= 0:
            raise ValueError(f"{name} lies wholly outside the {width}x{height} frame")
    return x, y, w, h


def iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union of boxes along the last axis; the other axes broadcast."""
    a, b = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(far - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=-1)
    union = a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared
    return np.asarray(shared / np.where(union > 0, union, 1))


def box_corners(box: Box) -> NDArray[np.float64]:
    """The 4×2 corners of an upright box, clockwise from the top left."""
    x, y, w, h = box
    return np.array([[x, y], [x + w, y], [x + w, y + h], [x, y + h]], dtype=np.float64)
