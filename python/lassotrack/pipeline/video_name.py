"""The name that a source's pictures carry in a training set."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from lassotrack.media import Source, StreamSource
from lassotrack.media.source import Image

_MAX_LETTERS, _DIGITS = 40, 8
# Larger files are known by their size and by this many blocks, spread evenly over all of them.
_BLOCKS, _BLOCK_BYTES = 256, 1 << 16


def source_files(source: Source) -> list[Path]:
    """The files that hold the frames. A stream has none."""
    return [] if isinstance(source, StreamSource) else [p for p in source.paths if p.is_file()]


def video_name(source: Source, first: Image) -> str:
    """The source's own name and a checksum, since many different videos are called video.mp4.

    Where the source lies plays no part. A stream is known only by the `first` frame of the run.
    """
    checksum, name = hashlib.sha256(), "stream"
    if files := source_files(source):
        path = Path(os.path.abspath(source.name))
        name = unicodedata.normalize("NFC", path.name if path.is_dir() else path.stem)
        for part in _samples(files):
            checksum.update(part)
    else:
        checksum.update(first.tobytes())
    plain = re.sub(r"[^\w-]+", "_", name)[:_MAX_LETTERS].strip("_-") or "video"
    return f"{plain}-{checksum.hexdigest()[:_DIGITS]}"


def _samples(files: Sequence[Path]) -> Iterator[bytes]:
    sizes = [path.stat().st_size for path in files]
    yield repr(sizes).encode()
    spacing, place = max(sum(sizes) // _BLOCKS, _BLOCK_BYTES), 0
    for path, size in zip(files, sizes, strict=True):
        if starts := range(0 if spacing == _BLOCK_BYTES else place, size, spacing):
            with path.open("rb") as file:
                for start in starts:
                    file.seek(start)
                    yield file.read(_BLOCK_BYTES)
        place = (place - size) % spacing
