"""H.264 in MP4, as browsers play it."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from lassotrack.media.source import Image

_TICK = Fraction(1, 90_000)
_MAX_RATE = 1 / _TICK
_BT709 = 1  # FFmpeg's number for it as a matrix, as primaries and as a transfer curve


class Encoder:
    """Encodes BGR uint8 images at the times given: yuv420p, with the index at the front."""

    def __init__(self, path: Path, rate: Fraction, pixel_aspect: Fraction = Fraction(1)) -> None:
        rate = min(rate, _MAX_RATE)
        self._container = av.open(
            f"file:{path.absolute()}", "w", format="mp4", options={"movflags": "+faststart"}
        )
        # Without B-frames, packets leave in display order, and uneven timing survives exactly.
        options = {"preset": "superfast", "crf": "22", "bf": "0"}
        self._stream = self._container.add_stream("libx264", rate=rate, options=options)
        context = self._context = self._stream.codec_context
        context.pix_fmt, context.sample_aspect_ratio = "yuv420p", pixel_aspect
        context.time_base = self._stream.time_base = _TICK
        context.colorspace = context.color_primaries = context.color_trc = _BT709
        context.color_range = ColorRange.MPEG
        # With frame threads, the caller goes on while a picture is encoded. Memory grows with them.
        context.thread_type, context.thread_count = "FRAME", 3
        self._reformatter = VideoReformatter()
        self._origin = 0.0
        self._stamp = -1
        self._duration = max(round(1 / (rate * _TICK)), 1)
        self.count = 0

    def add(self, image: Image, time: float) -> None:
        height, width = image.shape[:2]
        if height % 2 or width % 2:  # yuv420p needs even sides; padding keeps coordinates
            image = np.pad(image, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        if not self.count:
            self._context.height, self._context.width = image.shape[:2]
            self._origin = time
        picture = self._reformatter.reformat(
            av.VideoFrame.from_numpy_buffer(image, format="bgr24"),
            self._context.width,
            self._context.height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,  # a child forked later would wait for the converter's threads for ever
        )
        self._stamp = max(round((time - self._origin) / _TICK), self._stamp + 1)
        picture.pts, picture.time_base = self._stamp, _TICK
        self._encode(picture)
        self.count += 1

    def close(self) -> None:
        """Complete the file."""
        if self.count:
            self._encode(None)
        self._container.close()

    def abandon(self) -> None:
        """Let go of a file that cannot be completed."""
        with suppress(OSError, av.FFmpegError):
            self._container.close()

    def _encode(self, picture: av.VideoFrame | None) -> None:
        try:
            packets = self._stream.encode(picture)
        except av.FFmpegError as error:
            size = f"{self._context.width}x{self._context.height}"
            raise ValueError(f"cannot encode {size} video as H.264: {error.strerror}") from None
        for packet in packets:
            packet.duration = self._duration  # the muxer uses it only for the last frame
            self._container.mux(packet)
