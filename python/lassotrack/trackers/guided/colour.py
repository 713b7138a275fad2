"""Histograms of the target's colours and of those around it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Floats
from lassotrack.trackers.guided.window import CELL, Window, coverage, odd

_LEVELS = 16  # of each of blue, green and red
_UNSEEN = 1e-5  # added to every bin: a colour never seen is the target's one time in three
# Nested boxes, in target widths and heights: the core, the two sides of the rim, and the surround.
_NESTED = np.array([[0.6], [0.85], [1.15], [1.4], [2.0]])


@dataclass
class ColourModel:
    #: 2 × bins: the target's colours, and its surround's.
    histograms: Floats
    #: For each bin, the probability that a pixel of that colour is the target's.
    table: Floats

    @classmethod
    def of(cls, histograms: Floats) -> Self:
        target, surround = histograms
        return cls(histograms, (target + _UNSEEN) / (target + surround + 3 * _UNSEEN))

    def blended(self, histograms: Floats, rate: float) -> Self:
        # The floor keeps bins that stay empty from decaying into slow subnormal numbers.
        return self.of(np.maximum(self.histograms + rate * (histograms - self.histograms), 1e-12))

    def probability(self, image: Floats, cell: int = CELL) -> Floats:
        return _native.back_project(image, cell, self.table, _LEVELS)

    def likeness(self, histograms: Floats) -> float:
        """The Bhattacharyya coefficient between the target's colours and a candidate's."""
        return float(np.sqrt(self.histograms[0] * histograms[0]).sum())


def histograms_at(window: Window, image: Floats, x: float, y: float) -> Floats:
    """The colours in and around a box at point (x, y) of a window's image."""
    weights, height, width = _pixel_weights(window)
    spare_rows, spare_columns = image.shape[1] - height, image.shape[2] - width
    top = min(max(round(spare_rows / 2 + CELL * y), 0), spare_rows)
    left = min(max(round(spare_columns / 2 + CELL * x), 0), spare_columns)
    crop = np.ascontiguousarray(image[:, top : top + height, left : left + width])
    return _native.colour_histograms(crop, weights, _LEVELS)


def rim_and_core(window: Window, probability: Floats, x: float, y: float) -> tuple[float, float]:
    """How much more like the target's than the surround's are the box's rim and its core."""
    down = coverage(window.ys - y, window.box_height * _NESTED)
    across = coverage(window.xs - x, window.box_width * _NESTED)
    sums = ((down @ probability) * across).sum(axis=1)
    areas = down.sum(axis=1) * across.sum(axis=1)
    rim, _, surround = (np.diff(sums[1:]) / np.maximum(np.diff(areas[1:]), 1e-6)).tolist()
    return rim - surround, max(float(sums[0] / areas[0]) - surround, 0)


@lru_cache(maxsize=256)
def _pixel_weights(window: Window) -> tuple[Floats, int, int]:
    """Each pixel's weight in the two histograms, over a crop of the height and width returned."""
    margin = (window.box_width + window.box_height) / 2
    width = CELL * min(window.columns, odd(window.box_width + margin))
    height = CELL * min(window.rows, odd(window.box_height + margin))
    x = (2 * np.arange(width) + 1 - width) / (CELL * window.box_width)
    y = (2 * np.arange(height)[:, None] + 1 - height) / (CELL * window.box_height)
    target = np.maximum(1 - x**2 - y**2, 0)  # corners are seldom the target's
    weights = np.stack([target, np.maximum(abs(x), abs(y)) > 1]).reshape(2, -1)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return weights.astype(np.float32), height, width
