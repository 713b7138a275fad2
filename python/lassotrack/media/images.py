"""A sequence of image files."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lassotrack.media.source import (
    DamagedSource,
    Frame,
    Frames,
    Source,
    StrPath,
    check_range,
    check_size,
)

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def list_images(folder: StrPath) -> list[Path]:
    """The images directly in `folder`, without hidden files, in natural order: 2.jpg, 10.JPG."""
    images = [
        path
        for path in Path(folder).iterdir()
        if is_image(path) and not path.name.startswith(".") and not path.is_dir()
    ]
    return sorted(images, key=_natural_key)


def _natural_key(path: Path) -> tuple[list[str | int], str]:
    # Splitting on a group puts text at even places and digits at odd ones, so types line up.
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


class ImageSource(Source):
    """Image files as frames, turned as their EXIF data says, at the default rate."""

    def __init__(self, images: Sequence[Path], folder: Path | None = None) -> None:
        if not images:
            kinds = " ".join(sorted(SUFFIXES))
            raise ValueError(f"{folder or 'the list of paths'} holds no images ({kinds})")
        self._images = tuple(images)
        self.name = str(folder or (images[0] if len(images) == 1 else images[0].parent))
        self.paths = (*images, folder) if folder else self._images
        self.estimated_length = len(images)

    def frames(self, start: int = 0, stop: int | None = None) -> Frames:
        check_range(start, stop)
        for index in range(len(self._images))[start:stop]:
            yield self._read(index)

    def backwards(self, start: int, stop: int) -> Frames:
        check_range(start, stop)
        for index in reversed(range(len(self._images))[start:stop]):
            yield self._read(index)

    def _read(self, index: int) -> Frame:
        import cv2

        path = self._images[index]
        data = path.read_bytes() if path.is_file() else b""
        check_size(str(path), *_declared_size(data))
        try:
            # Unlike imread, this opens any path on any system and rejects a truncated JPEG.
            image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
        except cv2.error:
            image = None
        if image is None:
            raise DamagedSource(f"{path} (frame {index}) is not a readable image", index)
        check_size(str(path), image.shape[1], image.shape[0])
        return Frame(index, float(index / self.rate), image)


def single_image(path: Path) -> ImageSource:
    """One frame. A TIFF stack or an animation is refused: all but its first would be ignored."""
    import cv2

    source = ImageSource([path])
    source.frame(0)  # refuses a damaged or oversized file
    _, pictures = cv2.imdecodemulti(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR, range=(0, 2))
    if len(pictures) > 1:
        raise ValueError(f"{path} holds several pictures: save them as a folder of images")
    return source


def _declared_size(data: bytes) -> tuple[int, int]:
    """Width and height from a PNG or JPEG header, else zeros: a small file can be a huge image."""
    if data.startswith(b"\x89PNG"):
        return int.from_bytes(data[16:20]), int.from_bytes(data[20:24])
    place = 2 if data.startswith(b"\xff\xd8") else len(data)
    while len(segment := data[place : place + 9]) == 9 and segment[0] == 0xFF:
        if segment[1] in (0xC0, 0xC1, 0xC2):  # start of frame
            return int.from_bytes(segment[7:]), int.from_bytes(segment[5:7])
        place += 2 + int.from_bytes(segment[2:4])
    return 0, 0
