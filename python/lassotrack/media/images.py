"""A sequence of image files."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lassotrack.media.ahead import ReadAhead
from lassotrack.media.depth import to_unit_range, value_range
from lassotrack.media.order import in_numeric_order
from lassotrack.media.source import (
    DEFAULT_RATE,
    DamagedSource,
    Frame,
    Frames,
    Image,
    Source,
    StrPath,
    check_range,
)

if TYPE_CHECKING:
    from lassotrack.media.stills import Planes, Still

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}

_RANGE_SAMPLES = 100
_TIFF_MAGIC = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def list_images(folder: StrPath) -> list[Path]:
    """The images directly in `folder`, without hidden files, in numeric order: 2.jpg, 10.JPG."""
    return in_numeric_order(
        [
            path
            for path in Path(folder).iterdir()
            if is_image(path) and not path.name.startswith(".") and not path.is_dir()
        ]
    )


class ImageSource(Source):
    """Image files as frames, turned as their EXIF data says. A TIFF may hold many frames."""

    def __init__(
        self, images: Sequence[Path], folder: Path | None = None, rate: Fraction | None = None
    ) -> None:
        if not images:
            kinds = " ".join(sorted(SUFFIXES))
            raise ValueError(f"{folder or 'the list of paths'} holds no images ({kinds})")
        self.images = tuple(images)
        self._frames = [(path, each) for path in images for each in _frames(path, len(images) == 1)]
        self.name = str(folder or (images[0] if len(images) == 1 else images[0].parent))
        self.paths = (*images, folder) if folder else self.images
        self.rate = rate or DEFAULT_RATE
        self.estimated_length = len(self._frames)

    def frames(self, start: int = 0, stop: int | None = None) -> Frames:
        check_range(start, stop)
        yield from self.pick(range(len(self._frames))[start:stop])

    def backwards(self, start: int, stop: int) -> Frames:
        check_range(start, stop)
        yield from self.pick(range(len(self._frames))[start:stop][::-1])

    def pick(self, indices: Sequence[int]) -> Frames:
        with closing(ReadAhead(self._converted(indices), self.reader)) as frames:
            yield from frames

    def _converted(self, indices: Sequence[int]) -> Frames:
        for index, image in self._read(indices):
            if image.dtype not in (np.uint8, np.uint16):
                image = to_unit_range(image, *self._value_range)
            if image.shape[2:] != (3,):
                image = np.atleast_3d(image).repeat(3, axis=2)
            yield Frame(index, float(index / self.rate), np.ascontiguousarray(image))

    def _read(self, indices: Iterable[int]) -> Iterator[tuple[int, Image]]:
        from lassotrack.media.stills import Unsupported

        for path, same_file in itertools.groupby(indices, lambda index: self._frames[index][0]):
            still = None
            try:
                for index in same_file:
                    try:
                        still = still or _open(path)
                        image = still.frame(self._frames[index][1])
                    except (Unsupported, MemoryError, PermissionError):
                        raise
                    except Exception as error:  # decoders raise many kinds for a damaged file
                        message = f"{path} (frame {index}) is not a readable image"
                        raise DamagedSource(message, index) from error
                    yield index, image
            finally:
                if still is not None:
                    still.close()

    @functools.cached_property
    def _value_range(self) -> tuple[float, float]:
        """The values that become 0 and 1 in float, signed and 32-bit images, for all frames."""
        count = len(self._frames)
        indices = np.linspace(0, count - 1, min(count, _RANGE_SAMPLES)).round().astype(int).tolist()
        ranges: list[tuple[float, float]] = []
        while len(ranges) < len(indices):
            try:
                for _, image in self._read(indices[len(ranges) :]):
                    ranges.append(value_range(image, reach=8))
            except ValueError:  # reported when the run gets there
                ranges.append((np.inf, -np.inf))
        low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
        is_picture = low >= 0 and high <= 1 and high - low > 0.3
        return (0.0, 1.0) if is_picture or low > high else (low, high)


def _is_tiff(path: Path) -> bool:
    if path.suffix.lower() not in (".tif", ".tiff") or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in _TIFF_MAGIC


def _open(path: Path) -> "Still":
    from lassotrack.media.stills import Still

    if not path.is_file():  # a pipe would block
        raise FileNotFoundError(path)
    if not _is_tiff(path):
        return Still(path)
    from lassotrack.media.tiff import Tiff

    return Tiff(path)


def _frames(path: Path, alone: bool) -> "list[Planes]":
    from lassotrack.media.stills import Plane, Unsupported

    if not _is_tiff(path):
        return [(Plane(0),)]
    from lassotrack.media.stacks import UNREADABLE, list_frames

    try:
        return list_frames(path, alone)
    except Unsupported:
        raise
    except Exception:  # reported when the run gets there
        return [UNREADABLE]
