"""Noticing pictures that a decoder passes over in silence, which would shift every later number."""

import re
from collections.abc import Iterator
from typing import TypeAlias

import av

Packet: TypeAlias = "av.Packet[av.VideoStream]"

REORDERED = 17  # a decoder holds back at most 16 pictures

# These have start codes. In other codecs, a packet of any size may rightly give no picture.
_MPEG = "h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4"
_PLACEHOLDER_BYTES = 32  # a packet that only says "as before"
_BLANK = bytes(64)
_BLANKED = "a stretch of it is blank"
_SCAN, _END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
_STRICT = {"err_detect": "explode"}
_ZEROS = re.compile(rb"\0*")


class Accounts:
    """Every packet must give a picture, apart from those that the decoder holds to reorder them."""

    def __init__(
        self, stream: av.VideoStream, container: av.ContainerFormat, searched: bool
    ) -> None:
        self._context = stream.codec_context
        self._is_mpeg = self._context.name in _MPEG
        # With whole packets and the codec's parameters, a decoder fails on none that is sound.
        self._parses = self._is_mpeg and not searched and bool(self._context.extradata)
        #: The pictures' timestamps are the file's. For the others, FFmpeg may only guess them.
        is_raw = container.flags & av.format.Flags.no_timestamps.value
        self.timed = container.name not in ("avi", "mxf") and not is_raw
        self._first: Packet | None = None
        self._last: Packet | None = None
        self._size: tuple[int, int] | None = None
        self._interlaced = self._has_had_zeros = False
        self._owed = 0  # packets less pictures
        self._leading = self._keys = self._since_join = 0

    def add(self, packet: "Packet | None", pictures: list[av.VideoFrame]) -> bool:
        """Take what a packet gave, or None for the flush. False if a picture is missing before."""
        if packet is not None:
            if self._context.name == "mjpeg" and pictures and self._is_stale(bytes(packet)):
                return False
            self._owed += not packet.is_discard and bool(pictures or self._is_due(packet))
            self._note(packet)
        self._owed -= len(pictures)
        if not pictures and (packet is not None or self._size is None):
            return True
        missing = self._owed - (0 if packet is None else self._context.reorder_depth)
        size = (pictures[0].width, pictures[0].height) if pictures else self._size
        if self._size is None and self._starts_late(pictures[0], missing):
            return False
        # A recording may begin with pictures that need earlier ones, and so may one joined to it.
        if size != self._size or self._since_join:
            self._owed, missing = self._owed - max(missing, 0), 0
        self._size = size
        self._interlaced |= any(picture.interlaced_frame for picture in pictures)
        return missing <= 0

    def excuses(self, failed: "Packet | av.VideoFrame | None") -> bool:
        """Whether a picture that cannot be decoded needs ones from before the recording began."""
        first = failed if self._first is None else self._first
        if failed is None or not isinstance(first, av.Packet):
            return False
        if self._first is None and not first.is_keyframe:  # a damaged key frame loses its flag
            if _holds_a_blank(bytes(first)) or self._parses:
                return False
            self._note(first)
        return not first.is_keyframe or (failed.pts or 0) < (first.pts or 0)

    def _note(self, packet: Packet) -> None:
        self._first = packet if self._first is None else self._first
        self._keys += packet.is_keyframe
        self._leading += packet.pts is None or packet.pts < (self._first.pts or 0)
        self._since_join = max(self._since_join - 1, 0)
        if packet.dts is not None:
            back = 0 if self._last is None else (self._last.dts or 0) - packet.dts
            if back > (0 if packet.is_keyframe else REORDERED * (packet.duration or 0)):
                self._since_join = 2 * REORDERED
            self._last = packet

    def _is_due(self, packet: Packet) -> bool:
        """Whether a packet that gave nothing at once is a picture."""
        if packet.size >= 8 and not any(memoryview(packet)[:8]):
            return True
        if not self._is_mpeg:  # VP8's hidden pictures, if they are flat, are mostly zeros
            return self._context.name != "vp8" and 4 * _BLANK in bytes(packet)
        if self._context.name != "h264":
            is_small = self._context.name == "mpeg4" and packet.size <= _PLACEHOLDER_BYTES
            return not is_small or not memoryview(packet)[-1]  # stuffing ends it, never zeros
        # H.264 may have a packet for each field, which lasts half as long as a frame.
        usual = 0 if self._last is None else self._last.duration or 0
        return not (self._interlaced or 0 < 1.5 * (packet.duration or 0) < usual)

    def _is_stale(self, jpeg: bytes) -> bool:
        """Where a JPEG's scan fails, FFmpeg gives whatever earlier picture its memory held.

        Webcams' sound pictures often end in a small error, so only new zeros call for strictness.
        """
        had_zeros, self._has_had_zeros = self._has_had_zeros, 4 * _BLANK in jpeg
        if self._has_had_zeros and not had_zeros:
            strict = av.CodecContext.create("mjpeg", "r")
            strict.options, strict.thread_count = dict(_STRICT), 1
            try:
                strict.decode(av.Packet(jpeg))
            except av.FFmpegError:
                return True
        return _SCAN not in jpeg

    def _starts_late(self, picture: av.VideoFrame, missing: int) -> bool:
        """Whether pictures from the first key frame on are missing before the first one given."""
        first = self._first
        if first is None or not first.is_keyframe or first.is_discard or picture.pts is None:
            return False
        if picture.pts == first.pts:
            return self.timed and missing > self._leading
        return self._keys > 1 and picture.key_frame and picture.pts > (first.pts or 0)


def unmerged(packets: Iterator[Packet], codec: str) -> Iterator[Packet]:
    """Packets that FFmpeg found by their start codes, up to one in which a blank has erased some.

    That one raises EOFError.
    """
    before: Packet | None = None
    for packet in packets:
        if codec in _MPEG and _holds_a_blank(bytes(packet)):
            raise EOFError(_BLANKED)
        if codec == "mjpeg" and before is not None and _ends(before) and not _ends(packet):
            raise EOFError("a picture has no end")
        if codec == "mjpeg" and _stands_out(packet, before):
            after = next(packets, None)
            if (before is not None or after is not None) and _stands_out(packet, after):
                raise EOFError(_BLANKED)
            if after is not None:
                yield packet
                packet = after
        before = packet
        yield packet


def _ends(jpeg: Packet) -> bool:
    return bytes(jpeg).rfind(_END_OF_IMAGE) >= 0


def _stands_out(packet: Packet, neighbour: "Packet | None") -> bool:
    """A JPEG may rightly hold zeros. It is two in one if it alone does, and is twice as long."""
    if neighbour is None:
        return _BLANK in bytes(packet)
    is_long = packet.size > 1.5 * neighbour.size
    return is_long and _BLANK in bytes(packet) and _BLANK not in bytes(neighbour)


def _holds_a_blank(data: bytes) -> bool:
    """In the codecs that have start codes, a run of zeros may only lead up to one."""
    place = 0
    while (place := data.find(_BLANK, place)) >= 0:
        place = _ZEROS.match(data, place).end()  # type: ignore[union-attr]
        if data[place : place + 1] > b"\x01":
            return True
    return False
