"""One object on one frame, as it is given and as it comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lassotrack.geometry import Box
from lassotrack.trackers import SURE


@dataclass(frozen=True)
class Keyframe:
    """Where an object is, or that it is gone from `frame` until its next box."""

    frame: int
    id: str
    #: None if the object is gone.
    box: Box | None
    #: The object's class. One of its keyframes is enough to carry it.
    label: str | None = None
    #: False if the object is gone although there is a box, which is then only a guess.
    visible: bool = True

    @property
    def gone(self) -> bool:
        """Whether it says that the object is gone."""
        return self.box is None or not self.visible


@dataclass(frozen=True, slots=True)
class Row:
    """Where one object is on one frame. While it is not `visible`, the box is the best guess."""

    frame: int
    #: Seconds since frame 0.
    time: float
    id: str
    box: Box
    confidence: float
    visible: bool
    #: 4×2, the box with its rotation.
    corners: NDArray[np.float64] = field(compare=False, repr=False)
    #: The row was given, not tracked.
    keyframe: bool = False
    label: str | None = None
    #: The tracker's `Result.jump`, a leap from the frame that it saw before this one.
    jump: float = 0.0
    #: The row is from the backward track, or mostly so.
    backward: bool = False

    @property
    def sure(self) -> bool:
        """Whether it is visible, with a confidence of at least 0.7."""
        return self.visible and self.confidence >= SURE

    @property
    def gone(self) -> bool:
        """The object was given as gone. It has no further row until its next keyframe."""
        return self.keyframe and not self.visible


def written_box(row: Row) -> list[float]:
    """A given box in full, and a tracked one to a thousandth of a pixel."""
    return [float(value) if row.keyframe else round(float(value), 3) for value in row.box]


def number(value: float) -> str:
    """The shortest text that reads back as `value`, without an exponent or a needless `.0`."""
    return np.format_float_positional(value + 0.0, trim="-")


def numbers(values: Sequence[float], separator: str = ",") -> str:
    return separator.join(map(number, values))
