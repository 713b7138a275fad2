"""One object on one frame, as it is given and as it comes out."""

from collections.abc import Iterator, Sequence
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
    #: Set if the row is one that an earlier run tracked. Under 0.7 it stays doubtful, and if it is
    #: not `visible` the object is lost there, not gone.
    confidence: float | None = None

    @property
    def gone(self) -> bool:
        """Whether it says that the object is gone."""
        return self.confidence is None and (self.box is None or not self.visible)

    @property
    def given(self) -> bool:
        """Whether it counts as certain, being neither lost nor doubtful."""
        return self.confidence is None or (self.visible and self.confidence >= SURE)


@dataclass(frozen=True)
class KeyframeFile:
    """A file's keyframes, with what it says of the video that they were drawn on."""

    keys: list[Keyframe]
    #: The frames of the job or task in CVAT that it came from.
    frames: range | None = None
    #: The width and height of the pictures.
    size: tuple[int, int] | None = None
    #: What the user should know about how it was read, a sentence each.
    notes: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Keyframe]:
        return iter(self.keys)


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


def written_confidence(row: Row) -> float:
    """To four decimals, but such that the row reads back as what it is.

    Only a given row has 1 or, if the object is gone, 0. No doubtful row is rounded up to sure.
    """
    if row.keyframe:
        return round(row.confidence, 4)
    most = 1 if row.confidence >= SURE else SURE
    return round(min(max(row.confidence, 0.0001), most - 0.0001), 4)


def number(value: float) -> str:
    """The shortest text that reads back as `value`, without an exponent or a needless `.0`."""
    return np.format_float_positional(value + 0.0, trim="-")


def numbers(values: Sequence[float], separator: str = ",") -> str:
    return separator.join(map(number, values))
