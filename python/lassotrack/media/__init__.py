"""Frames from video files, image folders and iterables, and the overlay video.

PyAV and Pillow are imported only when a file of their kind is opened.
"""

import io
import os
import sys
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, cast

from lassotrack.media.images import ImageSource, is_image, list_images
from lassotrack.media.source import DamagedSource, Frame, Source, StrPath, check_rate
from lassotrack.media.stream import StreamSource

__all__ = ["DamagedSource", "Frame", "Source", "StreamSource", "list_images", "open_source"]


def open_source(
    source: StrPath | Sequence[StrPath] | BinaryIO, fps: float | Fraction | None = None
) -> Source:
    """Open a local video file, a folder of images, one image, or a list of image paths.

    "-" is video on standard input, and a binary file object is likewise read forwards only.
    With `fps`, frame n is at n / fps seconds, whatever the source says.
    """
    rate = None if fps is None else check_rate(fps)
    if source == "-" or isinstance(source, io.IOBase):
        from lassotrack.media.pipe import PipeSource

        if isinstance(source, io.TextIOBase):
            raise TypeError("a video is read from a binary file, not from one opened as text")
        if source != "-":
            return PipeSource(cast(BinaryIO, source), "the video stream", rate)
        if sys.stdin is None:
            raise ValueError("standard input is closed")
        return PipeSource(sys.stdin.buffer, "standard input", rate)
    if not isinstance(source, str | os.PathLike):
        return ImageSource([Path(path) for path in cast(Sequence[StrPath], source)], rate=rate)
    if source == "":
        raise ValueError("the source is an empty path: give a video file or a folder of images")
    path = Path(source)
    if path.is_dir():
        return ImageSource(list_images(path), path, rate)
    if not path.exists():
        hint = " (sources are local files and folders, not URLs)" if "://" in str(source) else ""
        raise FileNotFoundError(f"{source}: no such file or folder{hint}")
    if not path.is_file():
        raise ValueError(f"{source} is neither a regular file nor a folder")
    if is_image(path):
        image = ImageSource([path], rate=rate)
        image.frame(0)  # refuses a damaged or oversized file
        return image
    from lassotrack.media.video import VideoSource

    return VideoSource(path, rate)
