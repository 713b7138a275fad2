"""The PyAV side of reading video: opening it safely, and stopping where it is damaged."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from lassotrack.base.checks import MAX_FRAME_SIDE
from lassotrack.media.losses import Accounts, ByHoles, ByIndex, Continuity, Packet
from lassotrack.media.source import check_size
from lassotrack.media.structure import Structure
from lassotrack.media.transport import ByCounters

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
# By default FFmpeg studies five seconds of a stream before it gives the first frame.
_PIPE_OPTIONS = {"analyzeduration": "100000"}
# PyAV before 19 fails on tags that are not UTF-8 without this argument, and 19 fails with it.
_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__[:2]) < 19 else {}

_CONTINUITY = {"mpegts": ByCounters, "avi": ByIndex, "mpeg": ByHoles}
_TRUNCATED, _LOST = "the file is truncated", "pictures are missing"


class Damage(Exception):
    """The stream cannot be decoded any further."""


def open_video(source: Any, name: str) -> tuple[InputContainer, av.VideoStream]:
    """Open a Path, whatever it looks like, or an object with `read`. The caller closes it."""
    is_file = isinstance(source, Path)
    try:
        container = av.open(
            f"file:{source.absolute()}" if is_file else source,
            "r",
            container_options=_OPEN_OPTIONS | ({} if is_file else _PIPE_OPTIONS),
            **_TAGS,
        )
    except PermissionError as error:
        raise PermissionError(error.errno, error.strerror, name) from None
    except av.FFmpegError:
        raise ValueError(
            f"{name} is not a readable video: it is of another kind, or cut off before its index"
        ) from None
    try:
        cover = av.stream.Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & cover]
        if not streams or streams[0].codec_context is None:
            raise ValueError(f"{name} holds no video that can be decoded")
        context = streams[0].codec_context
        check_size(name, context.width, context.height)
    except ValueError:
        container.close()
        raise
    # Threaded decoders do not flag the pictures in which they concealed damage.
    context.thread_count = 1
    context.options = {"max_pixels": str(MAX_FRAME_SIDE**2)}
    return container, streams[0]


def decode(
    container: InputContainer, stream: av.VideoStream, structure: Structure | None
) -> Iterator[av.VideoFrame]:
    """Sound pictures in display order from the container's position, and then perhaps `Damage`.

    `structure` is that of the file, or None for a pipe.
    """
    last: av.VideoFrame | None = None
    step, steady = 0, True
    kind = container.format.name
    continuity = _CONTINUITY.get(kind, Continuity)(stream, structure.path if structure else None)
    accounts = Accounts(stream, kind)
    try:
        for packet in _sound_packets(container, stream, structure, continuity):
            if packet is not None:
                accounts.add(packet)
            try:
                pictures = stream.decode(packet)
            except av.InvalidDataError:
                if last is None and accounts.excuses(packet):
                    continue
                raise
            for picture in pictures:
                if picture.is_corrupt:
                    if last is None and accounts.excuses(picture):
                        continue
                    raise Damage("a picture is corrupt")
                if accounts.is_missing_between(last, picture):
                    raise Damage(_LOST)
                gap = _gap(last, picture)
                if last is not None and step and not step < 1.5 * gap < 2.25 * step:
                    if steady and packet is None and continuity.is_cut_between(last, picture):
                        raise Damage(_TRUNCATED)
                    steady = False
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


def _sound_packets(
    container: InputContainer,
    stream: av.VideoStream,
    structure: Structure | None,
    continuity: Continuity,
) -> Iterator["Packet | None"]:
    """The stream's packets and then None, which flushes a decoder, or EOFError at a break."""
    truncated = structure is not None and structure.truncated
    # A transport stream does not say how long a picture is, so its last one may be partial.
    ends_badly = truncated and isinstance(continuity, ByCounters)
    held = None
    with structure.path.open("rb") if structure else nullcontext() as file:

        def check(position: int | None) -> None:
            if structure and file and not structure.is_sound(file, position):
                raise EOFError("the file's structure is broken")

        for packet in container.demux(stream):
            if not packet.size:
                continue
            check(packet.pos or 0)
            if continuity.follows_a_loss(packet):
                raise EOFError(_LOST)
            if held is not None:
                yield held
            held = packet if packet.is_corrupt or ends_badly else None
            if held is None:
                yield packet
        if truncated or held is not None:
            raise EOFError(_TRUNCATED)
        check(None)
        if continuity.ends_early():
            raise EOFError(_LOST)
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
