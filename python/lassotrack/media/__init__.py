"""Frames from video files, image folders and iterables, and the overlay video.

PyAV and OpenCV are imported only when a file of their kind is opened.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from lassotrack.media.images import ImageSource, is_image, list_images, single_image
from lassotrack.media.source import DamagedSource, Frame, Source, StrPath
from lassotrack.media.stream import StreamSource

__all__ = ["DamagedSource", "Frame", "Source", "StreamSource", "list_images", "open_source"]


def open_source(source: StrPath | Sequence[StrPath]) -> Source:
    """Open a local video file, a folder of images, one image, or a list of image paths."""
    if not isinstance(source, str | os.PathLike):
        return ImageSource([Path(path) for path in source])
    if source == "":
        raise ValueError("the source is an empty path: give a video file or a folder of images")
    path = Path(source)
    if path.is_dir():
        return ImageSource(list_images(path), folder=path)
    if not path.exists():
        hint = " (sources are local files and folders, not URLs)" if "://" in str(source) else ""
        raise FileNotFoundError(f"{source}: no such file or folder{hint}")
    if not path.is_file():
        raise ValueError(f"{source} is neither a regular file nor a folder")
    if is_image(path):
        return single_image(path)
    from lassotrack.media.video import VideoSource

    return VideoSource(path)
