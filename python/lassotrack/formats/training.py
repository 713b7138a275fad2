"""What the formats of training sets share. A picture is `images/<video>_<frame>.jpg`."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Self

from lassotrack.formats.rows import Row
from lassotrack.formats.writer import Job

IMAGES = "images"
SIGNATURE = "Exported by lassotrack"

#: By path within a set, each file's new bytes, a file to move there, or None if it is to go.
Changes = dict[str, bytes | Path | None]


def stem(video: str, frame: int) -> str:
    return f"{video}_{frame:06d}"


def picture_path(name: str) -> str:
    return f"{IMAGES}/{name}.jpg"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def file_digest(path: Path) -> str | None:
    """None if there is no such file."""
    try:
        return digest(path.read_bytes())
    except FileNotFoundError:
        return None


class SetWriter(ABC):
    """Writes one video's annotations into an empty folder, each picture's whole or not at all."""

    def __init__(self, folder: Path, job: Job) -> None:
        self._folder, self._job = folder, job

    @abstractmethod
    def add(self, name: str, frame: int, rows: Sequence[Row]) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Complete the index."""

    def _clipped(self, rows: Sequence[Row]) -> Iterator[tuple[Row, list[float]]]:
        """The visible rows of which a pixel or more lies in the picture, with that part."""
        for row in rows:
            x, y, w, h = row.box
            left, top = round(max(x, 0), 3), round(max(y, 0), 3)
            w = round(min(x + w, self._job.width) - left, 3)
            h = round(min(y + h, self._job.height) - top, 3)
            if row.visible and min(w, h) >= 1:
                yield row, [left, top, w, h]


class StoredSet(ABC):
    """The annotations in a folder, as the user may have edited them. A missing index is empty.

    Pictures are named by their stem.
    """

    FORMAT: str
    WRITER: type[SetWriter]
    #: The one file that is not of a single picture, and the folders.
    INDEX: str
    FOLDERS: tuple[str, ...]
    HAS_TRACKS = False
    #: In the order of their numbers.
    classes: list[str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def digest(self, name: str) -> str | None:
        """Of one picture's annotations, if it has an entry."""

    @abstractmethod
    def holds(self, video: str) -> bool:
        """Whether any picture of the video has an entry."""

    def fit_into(self, other: Self, video: str, track_offset: int) -> int:
        """Take on numbers that suit `other`, and return what was added to the tracks' numbers.

        That is `track_offset`, unless other videos' tracks are in its way.
        """
        return 0

    @abstractmethod
    def merged(self, new: Self, taken: Sequence[str], dropped: Collection[str]) -> Changes:
        """What gives this set the `taken` entries and the classes of `new`, less the `dropped`.

        `new` is of no use afterwards.
        """
