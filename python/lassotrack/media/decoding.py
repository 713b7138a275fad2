"""The PyAV side of reading video: opening safely, noticing damage, and turning pictures upright."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from lassotrack.base.checks import MAX_FRAME_SIDE
from lassotrack.media.source import Image, check_size

# Playlists and scripts make FFmpeg open other files or addresses, and the text-art demuxers
# would show any text file as a video.
_REFUSED_DEMUXERS = {
    *("concat", "dash", "hls", "imf", "lavfi", "rtp", "rtsp", "sap", "sdp", "vobsub"),
    *("adf", "bin", "idf", "image2", "tty", "xbin"),
}
_OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": ",".join(sorted(av.formats_available - _REFUSED_DEMUXERS)),
}


class Damage(Exception):
    """The stream cannot be decoded any further."""


def open_video(path: Path) -> tuple[InputContainer, av.VideoStream]:
    """Open a local file, whatever its name looks like. The caller closes the container."""
    try:
        container = av.open(
            f"file:{path.absolute()}", container_options=_OPEN_OPTIONS, metadata_errors="replace"
        )
    except PermissionError as error:
        raise PermissionError(error.errno, error.strerror, str(path)) from None
    except av.FFmpegError:
        raise ValueError(
            f"{path} is not a readable video: it is of another kind, or cut off before its index"
        ) from None
    try:
        cover = av.stream.Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & cover]
        if not streams or streams[0].codec_context is None:
            raise ValueError(f"{path} holds no video that can be decoded")
        context = streams[0].codec_context
        check_size(str(path), context.width, context.height)
    except ValueError:
        container.close()
        raise
    # Threaded decoders do not flag the pictures in which they concealed damage.
    context.thread_count = 1
    context.options = {"max_pixels": str(MAX_FRAME_SIDE**2)}
    return container, streams[0]


def decode(
    container: InputContainer, stream: av.VideoStream, truncated: bool
) -> Iterator[av.VideoFrame]:
    """Sound pictures in display order from the container's position, and then perhaps `Damage`."""
    last: av.VideoFrame | None = None
    step = 0
    # A transport stream cut between two of its packets looks whole. At a steady frame rate, the cut
    # shows as a gap among the last pictures, and those after it would get wrong numbers.
    steady_transport = container.format.name == "mpegts"
    try:
        for packet in _whole_packets(container, stream, truncated):
            try:
                pictures = stream.decode(packet)
            except av.InvalidDataError:
                if last is None:  # a recording may begin between two key frames
                    continue
                raise
            for picture in pictures:
                if picture.is_corrupt:
                    if last is None:
                        continue
                    raise Damage("a picture is corrupt")
                gap = _gap(last, picture)
                if step and not step < 1.5 * gap < 2.25 * step:
                    if steady_transport and packet is None:
                        raise Damage("the file is truncated")
                    steady_transport = False
                step, last = gap, picture
                yield picture
    except (av.FFmpegError, EOFError) as error:
        # The decoder still holds pictures. One that follows a gap would get a wrong number.
        for picture in _drain(stream):
            if picture.is_corrupt or not 0 < _gap(last, picture) < 1.5 * step:
                break
            last = picture
            yield picture
        raise Damage(getattr(error, "strerror", None) or str(error)) from None


def _whole_packets(
    container: InputContainer, stream: av.VideoStream, truncated: bool
) -> Iterator["av.Packet[av.VideoStream] | None"]:
    """The stream's packets and then None, which flushes a decoder, or EOFError if it is cut off."""
    held = None
    for packet in container.demux(stream):
        if packet.size:
            if held is not None:
                yield held
            held = packet
    # A transport stream does not say how long a picture is, so its last one may be partial.
    partial = truncated and container.format.name == "mpegts"
    if held is not None and not (held.is_corrupt or partial):
        yield held
    if truncated or (held is not None and held.is_corrupt):
        raise EOFError("the file is truncated")
    yield None


def _drain(stream: av.VideoStream) -> list[av.VideoFrame]:
    try:
        return stream.decode(None)
    except av.FFmpegError:
        return []


def _gap(before: av.VideoFrame | None, after: av.VideoFrame) -> int:
    if before is None or before.pts is None or after.pts is None:
        return 0
    return after.pts - before.pts


class Upright:
    """Turns pictures into BGR arrays as a player shows them: rotated, mirrored, and of one size."""

    def __init__(self, first: av.VideoFrame) -> None:
        # Only the first picture is sure to carry the display matrix. It sends the stored point
        # (x, y) to (a·x + c·y, b·x + d·y).
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, c, d = 1, 0, 0, 1
        if matrix is not None:
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        self.transposed = abs(b) > abs(a)
        across, down = (c, b) if self.transposed else (a, d)
        self._steps = (-1 if down < 0 else 1), (-1 if across < 0 else 1)
        self._size = first.width, first.height
        self._reformatter = VideoReformatter()

    def __call__(self, picture: av.VideoFrame) -> Image:
        image = self._reformatter.reformat(picture, *self._size, "bgr24").to_ndarray()
        if self.transposed:
            image = image.transpose(1, 0, 2)
        return np.ascontiguousarray(image[:: self._steps[0], :: self._steps[1]])
