"""What every source of frames offers."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from lassotrack.base.checks import MAX_FRAME_SIDE, check_real

StrPath = str | os.PathLike[str]
Image = NDArray[Any]

# Frames a second of a source that has no timing of its own.
DEFAULT_RATE = Fraction(30)


class Frame(NamedTuple):
    """One picture, as displayed. `index` counts from 0, and `time` is seconds since frame 0."""

    index: int  # type: ignore[assignment]  # hides tuple.index
    time: float
    image: Image


Frames = Generator[Frame, None, None]


class DamagedSource(ValueError):
    """A source cannot be read from `frame` on. Every frame before it was sound."""

    def __init__(self, message: str, frame: int = 0) -> None:
        super().__init__(message)
        self.frame = frame


class Source(ABC):
    """A sequence of frames. Files give H×W×3 BGR images, and hold nothing open between reads.

    The images are uint8, or as deep as the file is: uint16, or float32 from 0 to 1.
    """

    name: str
    #: The files and folders read, which no output may replace.
    paths: tuple[Path, ...] = ()
    #: Average frames a second.
    rate: Fraction = DEFAULT_RATE
    #: The number of frames, if known. A video's header can be wrong: never index by this.
    estimated_length: int | None = None
    #: Width over height of a displayed pixel.
    pixel_aspect: Fraction = Fraction(1)
    #: No frame can be read a second time.
    forwards_only = False
    #: Called for each frame that is decoded only to reach a later one, and while a pipe is
    #: silent. It may raise to give up.
    on_skip: Callable[[], None] | None = None
    #: An executor of one thread, which decodes a file ahead of the frame that is asked for. A run
    #: of `track` on several threads sets it.
    reader: Executor | None = None

    @abstractmethod
    def frames(self, start: int = 0, stop: int | None = None) -> Frames:
        """Frames `start` to `stop - 1`, or as many of them as there are."""

    @abstractmethod
    def backwards(self, start: int, stop: int) -> Frames:
        """The same frames as `frames(start, stop)`, last first, in bounded memory."""

    def keep(self, start: int, stop: int) -> None:  # noqa: B027
        """Say that these frames will be read again, and those named before will not."""

    def pick(self, indices: Sequence[int]) -> Frames:
        """The frames with these numbers, which ascend."""
        yield from map(self.frame, indices)

    def length(self) -> int | None:
        """The exact number of frames, which can take a pass over the source; None for a stream."""
        return self.estimated_length

    def frame(self, index: int) -> Frame:
        """One frame, or a ValueError if there is none of that number."""
        for frame in self.frames(index, index + 1):
            return frame
        raise self.missing(index)

    def missing(self, index: int) -> ValueError:
        """The error for a frame past the end."""
        length = self.length()
        extent = f"its {length} frames are 0 to {length - 1}" if length else "it is empty"
        return ValueError(f"{self.name} has no frame {index}: {extent}")


def check_rate(rate: float | Fraction) -> Fraction:
    check_real("the frame rate", rate, 0.001, 1e7)
    return Fraction(float(rate)).limit_denominator(1001)


def check_range(start: int, stop: int | None) -> None:
    if start < 0 or (stop is not None and stop < 0):
        raise ValueError(f"frames count from 0, but the range is {start} to {stop}")


def check_size(name: str, width: int, height: int) -> None:
    if max(width, height) > MAX_FRAME_SIDE:
        raise ValueError(
            f"{name} is {width}x{height}: the longest side of a frame is {MAX_FRAME_SIDE} px"
        )
