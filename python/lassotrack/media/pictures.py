"""From decoded pictures to frames: their pixels as a player shows them, and their times."""

import zlib
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from lassotrack.media.depth import Graded
from lassotrack.media.source import DEFAULT_RATE, Image, check_size

# Colour matrices that FFmpeg's converter may refuse, by their number in ITU-T H.273.
_MATRICES = {8: "YCgCo", 10: "BT.2020 with constant luminance", 11: "YDzDx", 14: "ICtCp"}


class Converter:
    """Gives BGR arrays, rotated, mirrored and of one size: uint16 if the video has over 8 bits."""

    def __init__(self, name: str, stream: av.VideoStream, first: av.VideoFrame) -> None:
        check_size(name, first.width, first.height)
        # Only the first picture is sure to carry the display matrix. It sends the stored point
        # (x, y) to (a·x + c·y, b·x + d·y).
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, c, d = 1, 0, 0, 1
        if matrix is not None:
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._steps = (-1 if down < 0 else 1), (-1 if across < 0 else 1)
        self._name, self._size = name, (first.width, first.height)
        bits = max(component.bits for component in first.format.components)
        self._format = "bgr48le" if bits > 8 else "bgr24"
        # Sensors are recorded as a mosaic, or as gray that is deeper than video and has no margins.
        is_gray = len(first.format.components) == 1 and first.color_range != ColorRange.MPEG
        is_raw = first.format.is_bayer or (is_gray and bits > 10)
        self._kind: type[Image] = Graded if bits > 8 and not is_raw else np.ndarray
        self._reformatter = VideoReformatter()
        aspect = stored_aspect(stream)
        self.pixel_aspect = 1 / aspect if self._transposed else aspect

    def __call__(self, picture: av.VideoFrame) -> Image:
        try:
            # A forked child would wait for ever on the converter's threads, so it gets none.
            converted = self._reformatter.reformat(picture, *self._size, self._format, threads=1)
        except av.FFmpegError:
            kind = _MATRICES.get(picture.colorspace, f"{picture.format.name} with unusual tags")
            raise ValueError(
                f"{self._name} has its colours in {kind}, which FFmpeg cannot convert to RGB: "
                "export it as BT.709"
            ) from None
        image = converted.to_ndarray()
        if self._transposed:
            image = image.transpose(1, 0, 2)
        return np.ascontiguousarray(image[:: self._steps[0], :: self._steps[1]]).view(self._kind)


class Clock:
    """Seconds since frame 0, for pictures given in order. A `rate` overrules their timestamps."""

    def __init__(
        self, container: InputContainer, stream: av.VideoStream, rate: Fraction | None
    ) -> None:
        self.rate = _fraction(rate or stream.average_rate or stream.guessed_rate or DEFAULT_RATE)
        self._fixed = rate is not None
        # AVI stores no display times, and those that FFmpeg guesses are out of order.
        self._by_dts = container.format.name == "avi"
        self._time_base = float(stream.time_base or 0)
        self._count, self._last, self._offset = 0, 0.0, 0.0

    def __call__(self, picture: av.VideoFrame) -> float:
        stamp = picture.dts if self._by_dts else picture.pts
        time = self._last + 1 / self.rate if self._count else 0.0
        if self._fixed:
            time = float(self._count / self.rate)
        elif stamp is not None:
            seconds = stamp * self._time_base
            if self._count and seconds + self._offset > self._last:
                time = seconds + self._offset
            else:  # the first frame, or a clock that restarts where two recordings were joined
                self._offset = time - seconds
        self._count, self._last = self._count + 1, time
        return time


def stored_aspect(stream: av.VideoStream) -> Fraction:
    """Width over height of a pixel, before the picture is rotated."""
    return _fraction(stream.sample_aspect_ratio or 1)


def _fraction(value: Any) -> Fraction:
    """Newer releases of PyAV have a rational type of their own."""
    return Fraction(value.numerator, value.denominator)


def identity(picture: av.VideoFrame) -> tuple[int | None, int]:
    """The timestamp and a checksum of the picture: timestamps alone can repeat."""
    plane = picture.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
    return picture.pts, zlib.crc32(rows[:, : plane.width].tobytes())  # rows end in padding
