"""An annotated sequence, and the rules by which each benchmark scores one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lassotrack.evaluation.datasets.clips import Clip

Boxes = NDArray[np.float64]
Flags = NDArray[np.bool_]

ATTRIBUTE_NAMES = {
    "ARC": "aspect ratio change",
    "BC": "background clutter",
    "CM": "camera motion",
    "DEF": "deformation",
    "FM": "fast motion",
    "FOC": "full occlusion",
    "IPR": "in-plane rotation",
    "IV": "illumination variation",
    "LR": "low resolution",
    "MB": "motion blur",
    "OCC": "occlusion",
    "OPR": "out-of-plane rotation",
    "OV": "out of view",
    "POC": "partial occlusion",
    "SOB": "similar object",
    "SV": "scale variation",
    "VC": "viewpoint change",
}


@dataclass(frozen=True)
class Benchmark:
    name: str
    origin: int  # the number that its files give to the first pixel
    positive_only: bool = False  # a truth row is void if x or y ≤ 0, as the file has it


OTB = Benchmark("OTB", origin=1, positive_only=True)
UAV123 = Benchmark("UAV123", origin=1, positive_only=True)
LASOT = Benchmark("LaSOT", origin=1, positive_only=True)
GOT10K = Benchmark("GOT-10k", origin=1)
VOT = Benchmark("VOT", origin=0)
PLAIN = Benchmark("plain", origin=0)


@dataclass(frozen=True, eq=False)
class Sequence:
    """The scored frames of one target. Every array has a row a frame, and boxes count from 0."""

    benchmark: Benchmark
    truth: Boxes
    clip: Callable[[], Clip]  # finds the frames, which scoring a tracker's files does not need
    hidden: Flags | None = None  # labelled absent, whatever the row of truth holds
    no_start: Flags | None = None
    image_size: tuple[int, int] | None = None  # GOT-10k clips boxes to this width and height

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def absent(self) -> Flags:
        missing: Flags = np.isnan(self.truth).sum(axis=1) > 0
        return missing if self.hidden is None else missing | self.hidden

    @property
    def valid(self) -> Flags:
        """The frames on which the benchmark compares a box with the truth."""
        valid = has_box(self.truth) & ~self.absent
        if self.benchmark.positive_only:
            valid &= (self.truth[:, :2] + self.benchmark.origin > 0).all(axis=1)
        return valid


@dataclass(frozen=True)
class Entry:
    """A sequence found in a dataset and not yet read. `load` raises if it is broken."""

    name: str
    path: Path
    attributes: tuple[str, ...]
    load: Callable[[], Sequence]


def has_box(boxes: Boxes) -> Flags:
    return np.asarray(np.isfinite(boxes).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1))
