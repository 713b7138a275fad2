"""One object on one frame, and what the writers of such rows share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from lassotrack.geometry import Box

#: Under this confidence a visible object is doubtful.
SURE = 0.7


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
    #: The box was given, not tracked.
    keyframe: bool = False

    @property
    def sure(self) -> bool:
        return self.visible and self.confidence >= SURE


@dataclass(frozen=True)
class Job:
    """What a writer may need to know before the first row."""

    source: str
    ids: Sequence[str]
    width: int
    height: int


class Writer(ABC):
    """Writes rows a frame at a time. If the disk fills, the file ends after a whole frame.

    That needs an unbuffered `file`, which the caller closes.
    """

    def __init__(self, file: BinaryIO, job: Job) -> None:
        self._file, self._job = file, job

    @abstractmethod
    def write(self, rows: Sequence[Row]) -> None:
        """Add the rows of one frame, which comes after those written before."""

    def finish(self, length: int | None) -> None:  # noqa: B027
        """Complete the file. `length` is the source's number of frames, if known."""

    def _append(self, data: bytes) -> None:
        start = self._file.tell() if self._file.seekable() else None
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
            self._file.flush()
        except OSError:
            if start is not None:
                with suppress(OSError):  # a device cannot be truncated
                    self._file.truncate(start)
            raise


def written_box(row: Row) -> list[float]:
    """A given box in full, and a tracked one to a thousandth of a pixel."""
    return [float(value) if row.keyframe else round(float(value), 3) for value in row.box]


def number(value: float) -> str:
    """The shortest text that reads back as `value`, without an exponent or a needless `.0`."""
    return np.format_float_positional(value + 0.0, trim="-")


def numbered(ids: Sequence[str]) -> dict[str, tuple[int, str]]:
    """A track number and a label for each id, for formats whose tracks have only numbers.

    An id that is a positive whole number keeps it, with the label "object". Any other id becomes
    the label, and gets the lowest free number.
    """
    own = {name: int(name) for name in ids if re.fullmatch(r"[1-9][0-9]{0,8}", name)}
    free = iter(sorted(set(range(1, len(ids) + 1)) - set(own.values())))
    return {name: (own[name], "object") if name in own else (next(free), name) for name in ids}


def labels(ids: Sequence[str]) -> list[str]:
    """The distinct labels of `numbered`, in order."""
    return list(dict.fromkeys(label for _, label in numbered(ids).values()))
