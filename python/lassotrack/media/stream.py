"""Frames from an iterable, which can be read only once."""

from collections.abc import Iterable, Sized
from fractions import Fraction

import numpy as np

from lassotrack.media.depth import Graded
from lassotrack.media.source import (
    DEFAULT_RATE,
    Frame,
    Frames,
    Image,
    Source,
    check_range,
    check_rate,
)
from lassotrack.media.spool import Spool


class StreamSource(Source):
    """Arrays from any iterable, at `rate` frames a second. A `Frame` among them keeps its time.

    Nothing is read ahead. Only the frames named to `keep` can be read a second time.
    """

    def __init__(
        self, images: Iterable[Image | Frame], rate: float | Fraction = DEFAULT_RATE
    ) -> None:
        self.name = "the sequence of frames"
        self.rate = check_rate(rate)
        self.estimated_length = len(images) if isinstance(images, Sized) else None
        self._images = iter(images)
        self._count = 0
        self._wanted = range(0)
        self._spool: Spool | None = None

    def keep(self, start: int, stop: int) -> None:
        """Set aside these frames as they pass, and drop those set aside before."""
        if self._spool is not None:
            self._spool.close()
        self._wanted = range(start, stop)
        self._spool = Spool() if start < stop else None

    def frames(self, start: int = 0, stop: int | None = None) -> Frames:
        check_range(start, stop)
        for index in range(start, self._count)[: None if stop is None else max(stop - start, 0)]:
            yield self._kept(index)
        while stop is None or self._count < stop:
            try:
                item = next(self._images)
            except StopIteration:
                self.estimated_length = self._count
                return
            frame = self._number(item)
            if self._spool is not None and frame.index in self._wanted:
                self._spool.add(frame)
            if frame.index >= start:
                yield frame
            elif self.on_skip is not None:
                self.on_skip()

    def backwards(self, start: int, stop: int) -> Frames:
        check_range(start, stop)
        for index in reversed(range(start, min(stop, self._count))):
            yield self._kept(index)

    def _number(self, item: Image | Frame) -> Frame:
        index = self._count
        time = item.time if isinstance(item, Frame) else float(index / self.rate)
        given = item.image if isinstance(item, Frame) else item
        image = given if isinstance(given, Graded) else np.asarray(given)
        if image.ndim not in (2, 3) or image.dtype.kind not in "uif":
            found = f"{type(item).__name__} of shape {image.shape}"
            raise ValueError(f"frame {index} must be an H×W or H×W×3 array, not a {found}")
        self._count += 1
        return Frame(index, time, image)

    def _kept(self, index: int) -> Frame:
        if self._spool is None or index not in self._spool:
            raise ValueError(f"frame {index} has passed: an iterable can be read only once")
        return self._spool.get(index)
