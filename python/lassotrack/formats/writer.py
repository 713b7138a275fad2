"""What the writers of rows share."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from lassotrack.formats.rows import Row

_NUMBER = re.compile(r"[1-9][0-9]{0,8}")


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

    @functools.cached_property
    def tracks(self) -> dict[str, int]:
        """An id that is a positive whole number keeps it. Any other gets the lowest free one."""
        own = {name: int(name) for name in self.ids if _NUMBER.fullmatch(name)}
        free = iter(sorted(set(range(1, len(self.ids) + 1)) - set(own.values())))
        return {name: own.get(name) or next(free) for name in self.ids}

    def label(self, id: str) -> str:
        return self.labels.get(id) or default_label(id)

    @functools.cached_property
    def classes(self) -> dict[str, int]:
        """The distinct labels, numbered from 0 as they first appear."""
        distinct = dict.fromkeys(map(self.label, self.ids))
        return {label: place for place, label in enumerate(distinct)}

    def class_of(self, id: str) -> int:
        return self.classes[self.label(id)]

    def numbering(self) -> list[str]:
        """A note on the ids that are not their track's number, if there are any."""
        changed = [f"{track} = {id}" for id, track in self.tracks.items() if id != str(track)]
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

    def finish(self, length: int | None) -> None:  # noqa: B027
        """Complete the file. `length` is the source's number of frames, if known."""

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


class HeldWriter(HeldDocument, Writer):
    def __init__(self, file: BinaryIO, job: Job) -> None:
        HeldDocument.__init__(self, file)
        Writer.__init__(self, file, job)
