"""Features of candidate poses, one matrix for each modality."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats
from lassotrack.base.frames import Frame
from lassotrack.base.options import Options, option
from lassotrack.geometry.poses import Pose, batch_of

#: A built-in feature's name, or a function from ``(n, size, size, 3)`` BGR float32 patches in 0..1
#: to ``(n, dim)`` values.
Feature: TypeAlias = str | Callable[[Floats], ArrayLike]

BUILT_IN = ("hog", "lbp", "colour", "names", "gray", "hsc")
MAX_FEATURE_LENGTH = 1 << 16


@dataclass(frozen=True, kw_only=True)
class FeatureOptions(Options):
    features: tuple[Feature, ...] = ("hog", "lbp")
    centre_features: bool = True
    later_weight: float = option(0.4, 0, 1)
    crop: float = option(1.0, 0.25, 2)
    patch_size: int = option(24, 8, 128)
    hog_cell: int = option(6, 3, 64)
    lbp_cell: int = option(12, 4, 64)
    colour_cell: int = option(4, 1, 64)
    names_cells: int = option(6, 1, 16)
    channel_centring: float = option(0.0, 0, 1)
    falloff: float = option(0.0, 0, 10)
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

    @property
    def feature_weights(self) -> Floats:
        """How much each modality counts. They sum to 1."""
        weights = np.float32(self.later_weight) ** np.arange(len(self.features), dtype=np.float32)
        return np.asarray(weights / weights.sum())


def describer(options: FeatureOptions, patch_atoms: Floats | None) -> _native.Describer:
    """`patch_atoms` is the dictionary for HSC, if that is among the features."""
    features = [partial(_call, f) if callable(f) else f for f in options.features]
    return _native.Describer(features, options, patch_atoms)


class FrameFeatures:
    """The features of any poses in one frame, which is read once if the widest batch comes first.

    It is read at the resolution that suits `reference`, so a pose's features do not depend on the
    other poses.
    """

    def __init__(
        self,
        frame: Frame,
        reference: Pose,
        options: FeatureOptions,
        patch_atoms: Floats | None,
        threads: int,
        concatenate: bool = False,
    ) -> None:
        own = describer(options, patch_atoms)
        self._features = _native.FrameFeatures(own, *frame, reference, threads)
        self._options, self._threads, self._concatenate = options, threads, concatenate

    def of(self, poses: Doubles) -> list[Floats]:
        """Each modality's features as unit rows or, with `concatenate`, one matrix of them all."""
        modalities = self._features.describe(poses)
        if self._concatenate and len(modalities) > 1:
            for rows, weight in zip(modalities, self._options.feature_weights, strict=True):
                rows *= np.sqrt(weight)
            modalities = [np.concatenate(modalities, axis=1)]
            _native.normalise_rows(modalities[0], False, self._threads)
        return modalities


def feature_lengths(
    options: FeatureOptions, patch_atoms: Floats | None, concatenate: bool = False
) -> list[int]:
    """The number of values in each modality."""
    side = options.patch_size
    ramp = Frame(np.linspace(0, 1, 3 * side**2).reshape(side, side, 3))
    pose = Pose.of_box((0, 0, side, side))
    rows = FrameFeatures(ramp, pose, options, patch_atoms, 1, concatenate).of(batch_of(pose))
    return [modality.shape[1] for modality in rows]


def _call(feature: Callable[[Floats], ArrayLike], planar: Floats) -> Floats:
    patches = np.moveaxis(planar, 1, 3).clip(0, 1, order="C")
    values = np.array(feature(patches), dtype=np.float32, order="C")
    name = getattr(feature, "__name__", repr(feature))
    if values.shape[:1] != patches.shape[:1] or not 0 < values[0].size <= MAX_FEATURE_LENGTH:
        raise ValueError(
            f"feature {name} must return a row of 1 to {MAX_FEATURE_LENGTH} values for each "
            f"of {len(patches)} patches, but returned shape {values.shape}"
        )
    if not np.isfinite(values).all():
        raise ValueError(f"feature {name} returned NaN or infinity")
    rows = values.reshape(len(patches), -1)
    return np.asarray(rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-30))
