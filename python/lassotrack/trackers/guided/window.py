"""The search window: a grid of cells that moves, grows and turns with the target."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.geometry.poses import ANGLE, X, Y, pose_of, sides_of

CELL = 4  # pixels of the resampled window
_PRIOR = 0.02
_LEAST_MARGIN = 1.6  # the window is at least this many times as wide and as high as the box


def odd(length: float) -> int:
    return max(3, 2 * int(length / 2) + 1)


def coverage(cells: Doubles, length: float | Doubles) -> Floats:
    """The share of each cell, given by its centre, that lies in a stretch centred on zero."""
    return np.minimum(np.maximum(length / 2 + 0.5 - np.abs(cells), 0), 1).astype(np.float32)


@dataclass(frozen=True)
class Window:
    """Lengths are in cells, and points are in cells from the central one."""

    rows: int
    columns: int
    box_width: float
    box_height: float

    @classmethod
    def around(cls, pose: Doubles, padding: float, cells: int) -> Self:
        """About `cells`² square cells, over a square of `padding` times the target's size."""
        width, height = sides_of(pose)
        side = padding * math.sqrt(width * height)
        across, down = max(side, _LEAST_MARGIN * width), max(side, _LEAST_MARGIN * height)
        cell = math.sqrt(across * down) / cells
        return cls(odd(down / cell + 1e-6), odd(across / cell + 1e-6), width / cell, height / cell)

    @cached_property
    def xs(self) -> Doubles:
        return np.arange(self.columns, dtype=np.float64) - self.columns // 2

    @cached_property
    def ys(self) -> Doubles:
        return np.arange(self.rows, dtype=np.float64) - self.rows // 2

    @cached_property
    def box_size(self) -> float:
        return math.sqrt(self.box_width * self.box_height)

    def mask(self, fading: float) -> Floats:
        """The box, with weights that fall from its centre by exp(−`fading` · radius²)."""
        box, radii = self._box_and_radii
        return np.asarray(box * np.exp(-fading * radii))

    @cached_property
    def taper(self) -> Floats:
        """Fades the window's edge, and so favours its middle."""
        down, across = (np.hanning(side + 2)[1:-1] for side in (self.rows, self.columns))
        return (np.outer(down, across) ** 0.75).astype(np.float32)

    @cached_property
    def flat_taper(self) -> Floats:
        """Fades only the outermost cells, for searching where no place is favoured."""
        return np.asarray(np.minimum(np.sqrt(self.taper) * 3, 1))

    @cached_property
    def prior(self) -> Floats:
        """A slight preference for cells near the centre."""
        distances = (self.xs**2 + self.ys[:, None] ** 2) / self.box_size**2
        return np.exp(-_PRIOR * distances).astype(np.float32)

    def sample(self, frame: Image, pose: Doubles, threads: int) -> Floats:
        """The planar colour image of the window around a target at `pose`."""
        poses = (pose + self._growth)[None]
        height, width = CELL * self.rows, CELL * self.columns
        return np.asarray(_native.sample_patches(frame, poses, 3, height, width, threads)[0])

    def moved(self, pose: Doubles, x: float, y: float) -> Doubles:
        """The pose at point (x, y) of the window around `pose`."""
        width, height = sides_of(pose)
        right, down = x * width / self.box_width, y * height / self.box_height
        cos, sin = math.cos(pose[ANGLE]), math.sin(pose[ANGLE])
        moved = pose.copy()
        moved[X] += cos * right - sin * down
        moved[Y] += sin * right + cos * down
        return moved

    def box_means(self, values: Floats) -> Floats:
        """The mean of `values` in a box at each cell."""
        down, across = self._box_weights
        return np.asarray(down @ values @ across)

    @cached_property
    def _box_weights(self) -> tuple[Floats, Floats]:
        down = coverage(self.ys - self.ys[:, None], self.box_height)
        across = coverage(self.xs - self.xs[:, None], self.box_width)
        return down / self.box_height, across / self.box_width

    @cached_property
    def _box_and_radii(self) -> tuple[Floats, Floats]:
        box = np.outer(coverage(self.ys, self.box_height), coverage(self.xs, self.box_width))
        radii = (2 * self.xs / self.box_width) ** 2 + (2 * self.ys[:, None] / self.box_height) ** 2
        # Half is the mean over the inscribed ellipse, so fading leaves the mask's level as it was.
        return box, np.minimum(radii - 0.5, 9).astype(np.float32)

    @cached_property
    def _growth(self) -> Doubles:
        width, height = self.columns / self.box_width, self.rows / self.box_height
        return pose_of((-width / 2, -height / 2, width, height))
