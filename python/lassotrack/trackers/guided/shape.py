"""Size, aspect and angle, each from a one-dimensional correlation filter.

This is the scale filter of Danelljan, Häger, Khan and Felsberg (2014), along three axes of the
pose. A filter sees the HOG of patches taken at even steps along its axis.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.geometry.poses import ANGLE, LOG_ASPECT, LOG_SIZE
from lassotrack.trackers.guided.options import GuidedOptions

_PATCH_SIZE, _HOG_CELL = 26, 4
_CHANNEL_MULTIPLE = 16
_PENALTY = 0.3
_GOOD_MATCH = 0.55  # a reading that matches its model less well than this is discounted
_DEFORMING, _RIGID = 0.35, 0.75  # matches


class _Axis(NamedTuple):
    part: int  # of a pose
    patches: int
    step: float
    sigma: float  # of the label, in steps
    centring: float  # the share of the patches' mean that is removed; the rest resists change
    gain: float
    caution: int  # the power of the discount for a poor match
    interval: int  # frames between readings


_AXES = (
    _Axis(LOG_SIZE, 17, 0.03, sigma=1.06, centring=0.4, gain=1.0, caution=1, interval=1),
    _Axis(LOG_ASPECT, 7, 0.1, sigma=0.7, centring=0.9, gain=0.7, caution=2, interval=2),
    _Axis(ANGLE, 7, 0.12, sigma=0.7, centring=0.9, gain=1.4, caution=2, interval=2),
)
_OFFSETS = [
    np.outer(np.arange(axis.patches) - axis.patches // 2, axis.step * np.eye(6)[axis.part])
    for axis in _AXES
]
_TAPERS = [np.hanning(axis.patches + 2)[1:-1, None, None].astype(np.float32) for axis in _AXES]


@dataclass
class ShapeFilters:
    patch_height: int
    patch_width: int
    #: The running mean of each axis's spectrum.
    spectra: list[Floats]
    #: From 0 for a target that has lately kept its form, to 1.
    deformation: float

    @classmethod
    def start(cls, frame: Image, pose: Doubles, threads: int) -> Self:
        stretch = min(max(math.exp(pose[LOG_ASPECT] / 2), 1 / 3), 3)
        height, width = (
            _HOG_CELL * round(_PATCH_SIZE * side / _HOG_CELL) for side in (1 / stretch, stretch)
        )
        filters = cls(height, width, [], 0.0)
        filters.spectra = filters._observe(frame, pose, [0, 1, 2], threads)
        return filters

    def follow(
        self,
        frame: Image,
        pose: Doubles,
        turn: int,
        weight: float,
        trust: float,
        options: GuidedOptions,
        threads: int,
    ) -> Doubles:
        """Return `weight` times the change of pose that the frame shows, and learn from it.

        Size is read on every turn; aspect and angle, on alternate ones.
        """
        numbers = [0, 2 - turn % 2]
        wanted = options.scale, options.aspect, options.rotation
        change = np.zeros(6)
        for number, seen in zip(numbers, self._observe(frame, pose, numbers, threads), strict=True):
            axis, mean = _AXES[number], self.spectra[number]
            steps, match = _read(axis, mean, seen)
            steps *= wanted[number] * weight * min(match / _GOOD_MATCH, 1) ** axis.caution
            change[axis.part] = steps * axis.step
            _native.blend_spectrum(mean, seen, 0, steps, trust * axis.interval * options.shape_rate)
            if axis.part == LOG_SIZE:
                now = min(max((_RIGID - match) / (_RIGID - _DEFORMING), 0), 1)
                self.deformation = (self.deformation + now) / 2
        return change

    def _observe(
        self, frame: Image, pose: Doubles, numbers: list[int], threads: int
    ) -> list[Floats]:
        poses = pose + np.concatenate([_OFFSETS[number] for number in numbers])
        size = self.patch_height, self.patch_width
        patches = _native.sample_patches(frame, poses, 1, *size, threads)
        features = _native.hog(patches, _HOG_CELL, threads).reshape(len(poses), 1, -1)
        length = features.shape[2]
        spectra = []
        for number in numbers:
            count = _AXES[number].patches
            rows, features = features[:count], features[count:]
            rows -= rows.sum(axis=0) * (_AXES[number].centring / count)
            padded = np.zeros((count, 1, length + -length % _CHANNEL_MULTIPLE), np.float32)
            np.multiply(rows, _TAPERS[number], out=padded[..., :length])
            spectra.append(_native.spectrum(padded))
        return spectra


def _read(axis: _Axis, mean: Floats, seen: Floats) -> tuple[float, float]:
    """The target's move along the axis, in steps, and its normalised correlation with the model."""
    everywhere = np.ones((axis.patches, 1), np.float32)
    weights = _native.solve_filter(mean, everywhere, axis.sigma, [_PENALTY])
    _, steps, height = _native.find_peaks(_native.filter_response(weights, seen), 1, 0)[0].tolist()
    energies = [float(np.einsum("ijkl,ijkl", part[1:], part[1:])) for part in (mean, seen)]
    return axis.gain * steps, max(height, 0) * math.sqrt(energies[0] / (energies[1] + 1e-12))
