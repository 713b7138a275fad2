"""Finding the frames that belong to a sequence's rows of truth."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lassotrack.media import Frame, list_images, open_source
from lassotrack.media.source import Image

IMAGE_FOLDERS = ("img", "color", "images", "imgs", "frames")
_VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm"}


@dataclass(frozen=True)
class Clip:
    """`length` frames of a video or a folder of images, from frame `offset`."""

    path: Path
    offset: int
    length: int
    stamp: str  # changes when any of the files does
    is_whole: bool  # the source must end where the clip does

    def frames(self, start: int, stop: int) -> Iterator[Frame]:
        """Exactly those frames of the clip, or a ValueError: a video's header can be wrong."""
        source = open_source(self.path)
        check_end = self.is_whole and stop == self.length
        count = start
        for frame in source.frames(self.offset + start, self.offset + stop + check_end):
            count += 1
            if count <= stop:
                yield frame
        if count != stop:
            raise _mismatch(self.path, source.length() or 0, self.offset + self.length)

    def pick(self, frames: Iterable[int]) -> Iterator[Image]:
        source = open_source(self.path)
        for frame in frames:
            yield source.frame(self.offset + frame).image


def find_media(folder: Path) -> list[Path]:
    """The folder of images that holds a sequence's frames, or else its videos."""
    for name in IMAGE_FOLDERS:
        if (folder / name).is_dir():
            return [folder / name]
    videos = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in _VIDEO_SUFFIXES and not path.name.startswith(".")
    )
    return videos or ([folder] if list_images(folder) else [])


def locate_clip(folder: Path, rows: int, *, skip: int = 0, numbers: range | None = None) -> Clip:
    """The frames for a box file of `rows` rows, of which the first `skip` are not scored.

    Where the folder holds more frames than that, `numbers` gives the scored ones, counted from 1.
    """
    media = find_media(folder) if folder.is_dir() else []
    if not media:
        raise ValueError(f"{folder} holds no video or images; annotations alone only score results")
    if len(media) > 1:
        raise ValueError(f"{folder} holds several videos: {', '.join(p.name for p in media)}")
    path = media[0].resolve()
    source, files = open_source(path), list_images(path) if path.is_dir() else [path]
    # A video's header that agrees is trusted until the run, which counts for itself.
    length = rows if source.estimated_length == rows else source.length() or 0
    found = list(range(1, length + 1))
    if path.is_dir() and length == len(files):  # and not TIFF stacks, whose pages have no names
        found = [int(file.stem) if file.stem.isdecimal() else -1 for file in files]
    if len(found) == rows:
        return Clip(path, skip, rows - skip, _stamp(files), is_whole=True)
    if numbers and numbers[0] in found:
        offset = found.index(numbers[0])
        if found[offset : offset + len(numbers)] == list(numbers):
            return Clip(path, offset, len(numbers), _stamp(files), is_whole=False)
    raise _mismatch(path, len(found), rows)


def _mismatch(path: Path, frames: int, rows: int) -> ValueError:
    return ValueError(f"{path} has {frames} frames, but its box file has {rows} rows")


def _stamp(files: list[Path]) -> str:
    states = [(file.name, (info := file.stat()).st_size, info.st_mtime_ns) for file in files]
    return hashlib.sha256(ascii(states).encode()).hexdigest()
