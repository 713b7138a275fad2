"""The PyAV side of reading video: opening it safely, and stopping where it is damaged."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from lassotrack.base.checks import MAX_FRAME_SIDE
from lassotrack.media.losses import Accounts, Packet, unmerged
from lassotrack.media.source import check_size
from lassotrack.media.structure import BROKEN, TRUNCATED, Structure
from lassotrack.media.transport import Counters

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

_LOST = "pictures are missing"
_BOUNDARY_BYTES = 78  # the most that MIME allows, with its dashes and line ends


class Damage(Exception):
    """The stream cannot be decoded any further."""


def open_video(
    source: Any, name: str, format: str | None = None
) -> tuple[InputContainer, av.VideoStream]:
    """Open a Path, whatever it looks like, or an object with `read`. The caller closes it."""
    is_file = isinstance(source, Path)
    try:
        container = av.open(
            f"file:{source.absolute()}" if is_file else source,
            "r",
            format,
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
    container: InputContainer, stream: av.VideoStream, structure: Structure
) -> Iterator[av.VideoFrame]:
    """Sound pictures in display order from the container's position, and then perhaps `Damage`.

    Nothing may go unaccounted for: the chunks must chain, and each packet must give its picture.
    """
    last: av.VideoFrame | None = None
    step, shortest, steady = 0, 0, True
    accounts = Accounts(stream, container.format, structure.chunks.searched)
    counters = Counters(stream, structure.path) if container.format.name == "mpegts" else None
    packets = _sound_packets(container, stream, structure, counters)
    if structure.chunks.searched:
        packets = unmerged(packets, stream.codec_context.name)
    try:
        for packet in itertools.chain(packets, [None]):  # None flushes the decoder
            try:
                pictures = stream.decode(packet)
            except av.InvalidDataError:
                if last is None and accounts.excuses(packet):
                    continue
                raise
            if not accounts.add(packet, pictures):
                raise Damage(_LOST)
            for picture in pictures:
                if picture.is_corrupt:
                    if last is None and accounts.excuses(picture):
                        continue
                    raise Damage("a picture is corrupt")
                gap = _gap(last, picture)
                if last is not None and step and not step < 1.5 * gap < 2.25 * step:
                    at_the_end = steady and packet is None
                    if at_the_end and counters and counters.is_cut_between(last, picture):
                        raise Damage(TRUNCATED)
                    steady = False
                step, shortest, last = gap, min(shortest or gap, gap), picture
                yield picture
    except (av.FFmpegError, EOFError) as error:
        # The decoder still holds pictures. One that follows a gap would get a wrong number.
        for picture in _drain(stream) if accounts.timed else []:
            if picture.is_corrupt or not 0 < _gap(last, picture) < 1.5 * shortest:
                break
            last = picture
            yield picture
        raise Damage(getattr(error, "strerror", None) or str(error)) from None


def _sound_packets(
    container: InputContainer,
    stream: av.VideoStream,
    structure: Structure,
    counters: Counters | None,
) -> Iterator[Packet]:
    """The stream's packets, and then EOFError at a break."""
    held: list[Packet] = []  # these are whole only if another starts before any break
    reached = 0
    for packet in _packets(container, stream, structure):
        reached = (reached if packet.pos is None else packet.pos) + packet.size
        ahead = structure.first_break(reached)
        if ahead and (packet.pos or 0) >= ahead.position:
            raise EOFError(ahead.cause)
        if counters and counters.follows_a_loss(packet):
            raise EOFError(_LOST)
        may_reach_it = bool(ahead and not ahead.in_trailer and structure.chunks.searched)
        if packet.pos is not None or not may_reach_it:
            yield from held
            held.clear()
        if packet.is_corrupt or may_reach_it:
            held.append(packet)
        else:
            yield packet
    if (ahead := structure.first_break(None)) and not ahead.in_trailer:
        raise EOFError(ahead.cause)
    if held:
        raise EOFError(TRUNCATED)


def _packets(
    container: InputContainer, stream: av.VideoStream, structure: Structure
) -> Iterator[Packet]:
    """Those that are not empty."""
    end, kind = 0, container.format.name
    try:
        for packet in container.demux(stream):
            # A blank in an MP4's index puts pictures at the start of the file.
            if packet.pos == 0 and kind.startswith("mov"):
                raise EOFError(BROKEN)
            if packet.size:
                end = (packet.pos or 0) + packet.size
                yield packet
    except av.InvalidDataError:
        # FFmpeg fails on the boundary that it writes itself after a multipart stream's last JPEG.
        if kind != "mpjpeg" or not structure.length or structure.length - end > _BOUNDARY_BYTES:
            raise


def _drain(stream: av.VideoStream) -> list[av.VideoFrame]:
    try:
        return stream.decode(None)
    except av.FFmpegError:
        return []


def _gap(before: av.VideoFrame | None, after: av.VideoFrame) -> int:
    if before is None or before.pts is None or after.pts is None:
        return 0
    return after.pts - before.pts
