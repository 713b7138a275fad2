"""What the writers of rows share."""

import functools
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from lassotrack.formats.rows import Row

_NUMBER = re.compile(r"[1-9][0-9]{0,8}")
#: The frames of a task that has the whole video, however long that is.
ALL_FRAMES = range(sys.maxsize)


def default_label(id: str) -> str:
    return "object" if _NUMBER.fullmatch(id) else id


@dataclass(frozen=True)
class Job:
    """What a writer may need to know before the first row."""

    source: str
    ids: Sequence[str]
    width: int
    height: int
    #: The labels that were given, by id.
    labels: Mapping[str, str] = field(default_factory=dict)
    #: The classes whose numbers are fixed, in that order.
    listed: Sequence[str] = ()
    #: The frames of the job or task in CVAT that the rows are for, and whether that is a guess.
    frames: range = ALL_FRAMES
    guessed: bool = True

    @functools.cached_property
    def tracks(self) -> dict[str, int]:
        return track_numbers(self.ids, zero=True)

    def label(self, id: str) -> str:
        return self.labels.get(id) or default_label(id)

    @functools.cached_property
    def classes(self) -> dict[str, int]:
        """The distinct labels, numbered from 0 as they are listed or first appear."""
        distinct = dict.fromkeys([*self.listed, *map(self.label, self.ids)])
        return {label: place for place, label in enumerate(distinct)}

    def class_of(self, id: str) -> int:
        return self.classes[self.label(id)]


def track_numbers(ids: Sequence[str], zero: bool) -> dict[str, int]:
    """An id that is a whole number keeps it, 0 only if `zero`. Others get the lowest free one."""
    own = {id: int(id) for id in ids if _NUMBER.fullmatch(id) or (zero and id == "0")}
    free = iter(sorted(set(range(1, len(ids) + 1)) - set(own.values())))
    return {id: own[id] if id in own else next(free) for id in ids}


def numbering(tracks: Mapping[str, int]) -> list[str]:
    """A note on the ids that are not their track's number, if there are any."""
    changed = [f"{track} = {id}" for id, track in tracks.items() if id != str(track)]
    return [f"Track numbers: {', '.join(changed)}"] if changed else []


class Writer(ABC):
    """Writes rows a frame at a time. If the disk fills, the file ends after a whole frame.

    That needs an unbuffered `file`, which the caller closes.
    """

    def __init__(self, file: BinaryIO, job: Job) -> None:
        self._file, self._job = file, job

    @abstractmethod
    def write(self, rows: Sequence[Row]) -> None:
        """Add the rows of one frame, which comes after those written before."""

    def skip(self, rows: Sequence[Row]) -> None:  # noqa: B027
        """Take note of the rows of a frame that the file will not have."""

    def finish(self, length: int | None) -> None:  # noqa: B027
        """Complete the file. `length` is the source's number of frames, if known."""

    def sidecar(self) -> bytes | None:
        """What a second file must say so that this one reads back whole, once it is finished."""
        return None

    def notes(self) -> list[str]:
        """What the user has to know in order to use the file."""
        return []


def append(file: BinaryIO, data: bytes | bytearray) -> None:
    """Write all of `data`, or none of it."""
    start = file.tell() if file.seekable() else None
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[file.write(rest) :]
        file.flush()
    except OSError:
        if start is not None:
            with suppress(OSError):  # a device cannot be truncated
                file.truncate(start)
                file.seek(start)
        raise


class HeldDocument(ABC):
    """A file that can be written only when all rows are known.

    Each frame claims its room on disk as it arrives. A full disk thus stops the run at that frame,
    and the document of the frames before it still fits.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._in_place = file.seekable() and "a" not in getattr(file, "mode", "")
        self._start = file.tell() if self._in_place else 0

    def finish(self, length: int | None) -> None:
        if self._in_place:
            self._file.seek(self._start)
        for part in self._document(length):
            append(self._file, part)
        if self._in_place:
            self._file.truncate()

    def _claim(self, size: int) -> None:
        if self._in_place:
            first = self._file.tell() == self._start
            append(self._file, b" " * (size + (self._overhead() if first else 0)))

    @abstractmethod
    def _overhead(self) -> int:
        """At least as many bytes as the document takes beyond those claimed."""

    @abstractmethod
    def _document(self, length: int | None) -> Iterable[bytes | bytearray]: ...
