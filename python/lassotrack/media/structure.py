"""Whether a video is cut short or broken: each of its chunks must lead to the next.

FFmpeg treats the end of a truncated file as the end of the video, and passes over a broken stretch
in silence. Durations and frame counts in headers are too often wrong to tell by, and a gap in time
may be the camera's own.
"""

import threading
from pathlib import Path
from typing import NamedTuple

from lassotrack.media.chunks import SIGNATURE_BYTES, UNCHECKED, Chunks, chunks_of

TRUNCATED, BROKEN = "the file is truncated", "the file's structure is broken"

_BLOCK = 4096
_LOOK_AHEAD = 1 << 20


class Break(NamedTuple):
    #: No picture from this byte on can be trusted.
    position: int
    cause: str
    #: It lies past the declared end, and matters only if pictures do too.
    in_trailer: bool


class Structure:
    """The chunks of a stream, which are followed as its bytes are given to `feed`."""

    path: Path | None = None

    def __init__(self) -> None:
        self.chunks = Chunks()
        #: The stream's length, once that is known.
        self.length: int | None = None
        self._break: Break | None = None
        self._done = self._known = False
        self._last = self._next = 0  # where two neighbouring chunks start
        self._size = 0
        self._unread = bytearray()  # the stream's last bytes, from the next chunk on

    def first_break(self, position: int | None) -> Break | None:
        """The first one, if it is before `position` or near it. None stands for the end."""
        return self._break

    def feed(self, data: bytes) -> None:
        """Take the stream's next bytes, or none at its end."""
        self._size += len(data)
        self.length = None if data else self._size
        if self._done or (data and self._size <= self._next):
            return
        self._unread += data
        while not self._done:
            del self._unread[: max(len(self._unread) - (self._size - self._next), 0)]
            if data and len(self._unread) < self._needs:
                return
            self._step(bytes(self._unread[: max(self._needs, _BLOCK)]))

    @property
    def _needs(self) -> int:
        return self.chunks.needs if self._known else SIGNATURE_BYTES

    def _step(self, data: bytes) -> None:
        """Pass the chunk that starts with `data`, which is short only at the end."""
        if not self._known:
            self.chunks, self._known = chunks_of(data), True
            return
        if not data:
            if self._next > self._size:
                self._stop(self._last, TRUNCATED)
            elif (self.chunks.end or 0) > self._size:
                self._stop(self._size, TRUNCATED)
            self._done = True
            return
        needs = self._needs
        try:
            length = self.chunks.length(data, self._next)
        except IndexError:
            length = None
        if length is None and self._needs > needs:
            return
        if length is None and len(data) < self._needs:
            self._stop(self._next, TRUNCATED)
        elif length is None:
            self._stop(self._last, BROKEN)
        else:
            self._last, self._next, self._done = (
                self._next,
                self._next + length,
                length == UNCHECKED,
            )

    def _stop(self, suspect: int, cause: str) -> None:
        """`suspect` is the start of the first chunk that may not be whole."""
        end, position = self.chunks.end, min(self._next, self._size)
        faulty = self._last if self._next > self._size else self._next
        if end is not None and faulty >= end:
            self._break = Break(position if cause == TRUNCATED else faulty, cause, True)
        else:
            self._break = Break(suspect if self.chunks.one_picture else position, cause, False)
        self._done = True


class FileStructure(Structure):
    """The chunks of a file, which are followed once, a little ahead of its furthest reader."""

    path: Path

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self._size, self._reading = path, path.stat().st_size, threading.Lock()
        self.length = self._size
        self.first_break(0)

    def first_break(self, position: int | None) -> Break | None:
        goal = self._size if position is None else position + _LOOK_AHEAD
        if not self._done and self._last <= goal:
            with self._reading, self.path.open("rb", buffering=2 * _BLOCK) as file:
                while not self._done and self._last <= goal + _LOOK_AHEAD:
                    file.seek(min(self._next, self._size))
                    self._step(file.read(max(self._needs, _BLOCK)))
        return self._break
