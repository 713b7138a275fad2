"""Features of candidate poses, one matrix for each modality."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.base.options import Options, option
from lassotrack.geometry.poses import LOG_SIZE

#: A built-in feature's name, or a function from ``(n, size, size, 3)`` BGR float32 patches in 0..1
#: to ``(n, dim)`` values.
Feature: TypeAlias = str | Callable[[Floats], ArrayLike]

BUILT_IN = ("hog", "lbp", "colour", "gray", "hsc")
MAX_FEATURE_LENGTH = 1 << 16


@dataclass(frozen=True, kw_only=True)
class FeatureOptions(Options):
    features: tuple[Feature, ...] = ("hog", "lbp")
    centre_features: bool = True
    crop: float = option(1.0, 0.25, 2)
    patch_size: int = option(24, 8, 128)
    hog_cell: int = option(6, 4, 64)
    lbp_cell: int = option(12, 4, 64)
    colour_cell: int = option(4, 1, 64)
    hsc_cells: int = option(6, 1, 16)
    hsc_atoms: int = option(16, 1, 128)
    hsc_nonzeros: int = option(1, 1, 25)
    hsc_power: float = option(0.5, 0.01, 1)
    hsc_falloff: float = option(1.2, 0, 10)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.features or not all(callable(f) or f in BUILT_IN for f in self.features):
            raise ValueError(
                f"features must be functions or names from {BUILT_IN}, not {self.features}"
            )
        for name in ("hog", "lbp", "colour"):
            cell = getattr(self, f"{name}_cell")
            if name in self.features and self.patch_size % cell:
                raise ValueError(
                    f"patch_size ({self.patch_size}) must be a multiple of {name}_cell ({cell})"
                )
        if self.hsc_nonzeros > self.hsc_atoms or self.hsc_cells > self.patch_size:
            raise ValueError("hsc_nonzeros and hsc_cells may not exceed hsc_atoms and patch_size")


class Candidates:
    """Poses in one frame. Their patches are sampled once, when a feature first asks for them.

    `patch_atoms` is the dictionary for HSC, if that is among the features.
    """

    def __init__(
        self,
        frame: Image,
        poses: Doubles,
        options: FeatureOptions,
        patch_atoms: Floats | None,
        threads: int,
    ) -> None:
        self.frame, self.poses, self.options = frame, poses.copy(), options
        self.poses[:, LOG_SIZE] += math.log(options.crop)
        self.patch_atoms, self.threads = patch_atoms, threads

    def describe(self, concatenate: bool = False) -> list[Floats]:
        """Each modality's features as unit rows or, with `concatenate`, one matrix of them all."""
        modalities = [
            self._extract(feature).reshape(len(self.poses), -1) for feature in self.options.features
        ]
        for rows in modalities:
            _native.normalise_rows(rows, self.options.centre_features, self.threads)
        if concatenate and len(modalities) > 1:
            modalities = [np.concatenate(modalities, axis=1)]
            _native.normalise_rows(modalities[0], False, self.threads)
        return modalities

    @cached_property
    def _gray(self) -> Floats:
        return self._sample(channels=1)

    @cached_property
    def _colour(self) -> Floats:
        return self._sample(channels=3)

    def _sample(self, channels: int) -> Floats:
        size = self.options.patch_size
        return _native.sample_patches(self.frame, self.poses, channels, size, size, self.threads)

    def _extract(self, feature: Feature) -> Floats:
        options = self.options
        if callable(feature):
            return self._call(feature)
        if feature == "hog":
            return _native.hog(self._gray, options.hog_cell, self.threads)
        if feature == "lbp":
            return _native.lbp(self._gray, options.lbp_cell, self.threads)
        if feature == "colour":
            cells = _native.opponent_cells(self._colour, options.colour_cell)
            cells[..., 0] -= 0.5
            return cells
        if feature == "gray":
            return self._gray.copy()
        return self._hsc()

    def _hsc(self) -> Floats:
        """Outer cells count for less: they hold background, and a busy one can steal the box."""
        assert self.patch_atoms is not None
        options = self.options
        settings = options.patch_size, options.hsc_cells, options.hsc_nonzeros, options.hsc_power
        cells = _native.hsc(self.frame, self.poses, self.patch_atoms, *settings, self.threads)
        offsets = (2 * np.arange(options.hsc_cells, dtype=np.float32) + 1) / options.hsc_cells - 1
        if options.centre_features:
            _native.normalise_rows(cells.reshape(len(cells), -1), True, self.threads)
        weights = np.exp(-options.hsc_falloff * (offsets**2 + offsets[:, None] ** 2))
        cells *= np.repeat(weights[..., None], cells.shape[-1], axis=-1)
        return cells

    def _call(self, feature: Callable[[Floats], ArrayLike]) -> Floats:
        patches = np.moveaxis(self._colour, 1, 3).copy()
        values = np.array(feature(patches), dtype=np.float32, order="C")
        name = getattr(feature, "__name__", repr(feature))
        if values.shape[:1] != patches.shape[:1] or not 0 < values[0].size <= MAX_FEATURE_LENGTH:
            raise ValueError(
                f"feature {name} must return a row of 1 to {MAX_FEATURE_LENGTH} values for each "
                f"of {len(patches)} patches, but returned shape {values.shape}"
            )
        if not np.isfinite(values).all():
            raise ValueError(f"feature {name} returned NaN or infinity")
        return values / (np.abs(values).max() or 1)
