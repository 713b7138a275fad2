"""Frames of more than 8 bits: the range of their values, and showing them in 8."""

import math
from typing import Any

import numpy as np

from lassotrack.media.source import Image

_SAMPLES = 1 << 16
_OUTLIERS = 0.001
_NO_DATA = 1e30  # maps and sensors mark gaps with the largest float
# Raw counts that begin with less of their type's range than this are stretched.
_MIN_SPAN = 0.3


class Graded(np.ndarray[Any, np.dtype[np.uint16]]):
    """A uint16 frame of video, whose black and white are the ends of its type: no raw counts.

    Views and copies keep the mark. Whatever is computed from it is a plain array.
    """

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)


def value_range(image: Image, reach: float) -> tuple[float, float]:
    """The lowest and highest values, but at most `reach` times the bulk's range beyond the bulk.

    A hot pixel thus cannot take all the contrast. With no finite values, low is above high.
    """
    values = image.ravel()
    if values.dtype.kind == "f":
        values = values[np.abs(values, dtype=np.float64) < _NO_DATA]
    if not values.size:
        return math.inf, -math.inf
    step = values.size // _SAMPLES // 6 * 6 + 1  # shares no factor with 3 channels or even rows
    low, high = np.quantile(values[::step].astype(float), [_OUTLIERS, 1 - _OUTLIERS]).tolist()
    margin = reach * (high - low) or math.inf
    return max(float(values.min()), low - margin), min(float(values.max()), high + margin)


def to_unit_range(image: Image, low: float, high: float) -> Image:
    """float32, with `low` at 0 and `high` at 1. NaN becomes 0."""
    with np.errstate(over="ignore", invalid="ignore"):
        shifted = np.subtract(image, low, dtype=np.promote_types(image.dtype, np.float32))
        shifted /= high - low if high > low else 1.0
    return np.asarray(np.fmin(np.fmax(shifted, 0), 1), np.float32)


class Display:
    """Makes BGR uint8 copies of one source's frames, with raw counts of low contrast stretched.

    The first frame that is not flat decides whether they are. The range shown is then that of the
    frames so far. It only widens, so the picture does not flicker.
    """

    def __init__(self) -> None:
        self._low, self._high = math.inf, -math.inf
        self._stretches: bool | None = None

    def __call__(self, image: Image) -> Image:
        image = np.atleast_3d(image)[..., :3]
        if image.dtype.itemsize > 1:
            image = self._in_8_bits(image)
        return np.array(np.broadcast_to(image, (*image.shape[:2], 3)), np.uint8, order="C")

    def _in_8_bits(self, image: Image) -> Image:
        full = 1.0 if image.dtype.kind == "f" else 65535.0
        if isinstance(image, Graded):
            self._stretches = False
        if self._stretches is not False:
            low, high = value_range(image, reach=0.5)
            self._low, self._high = min(self._low, low / full), max(self._high, high / full)
            if self._stretches is None and high > low:
                self._stretches = self._high - self._low < _MIN_SPAN
        if self._stretches:
            return np.asarray(to_unit_range(image, self._low * full, self._high * full) * 255 + 0.5)
        return np.asarray(to_unit_range(image, 0, 1) * 255 + 0.5 if full == 1 else image >> 8)
