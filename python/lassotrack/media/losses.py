"""Noticing pictures that FFmpeg passes over in silence, which would shift every later number."""

import itertools
from collections import deque
from pathlib import Path
from typing import TypeAlias

import av

Packet: TypeAlias = "av.Packet[av.VideoStream]"

REORDERED = 17  # a decoder holds back at most 16 pictures
_HOLE = bytes(256)
_MAX_GAP_BYTES = 16 << 20


class Continuity:
    """Watches one pass over a stream's packets, and sees no loss. `path` is None for a pipe."""

    def __init__(self, stream: av.VideoStream, path: Path | None) -> None:
        self._stream, self._path = stream, path
        self._recent: deque[Packet] = deque(maxlen=REORDERED)

    def follows_a_loss(self, packet: Packet) -> bool:
        """Take the next packet, and say whether pictures have vanished before it."""
        self._recent.append(packet)
        return self._is_loss()

    def ends_early(self) -> bool:
        return False

    def is_cut_between(self, before: av.VideoFrame, after: av.VideoFrame) -> bool:
        """Whether a gap between two of the stream's last pictures comes from a cut."""
        return False

    def _is_loss(self) -> bool:
        return False

    def _around_a_gap(self) -> list[Packet]:
        """The last four packets if the time before the last one is too long, and else none."""
        packets = list(self._recent)[-4:]
        stamps = [packet.dts for packet in packets if packet.dts is not None]
        steps = [b - a for a, b in itertools.pairwise(stamps)]
        usual = (
            min((step for step in steps[:-1] if step > 0), default=0) or packets[-1].duration or 0
        )
        return packets if steps and steps[-1] > 1.5 * usual else []

    def _bytes(self, packets: list[Packet], beyond: int = 0) -> bytes:
        """The file from the first of the packets to the start of the last, where that is known."""
        places = [packet.pos for packet in packets if packet.pos is not None]
        if self._path is None or len(places) < 2:
            return b""
        with self._path.open("rb") as file:
            file.seek(places[0])
            return file.read(min(max(places[-1] - places[0] + beyond, 0), _MAX_GAP_BYTES))


class ByIndex(Continuity):
    """AVI counts its pictures as they are read, so only its index shows that one is missing."""

    _agrees = False  # some cameras write an index that is wrong throughout

    def _is_loss(self) -> bool:
        packet, index = self._recent[-1], self._stream.index_entries
        place = index.search_timestamp(packet.dts or 0, any_frame=True)
        listed = index[place].pos + 8 if place >= 0 else None
        agreed, self._agrees = self._agrees, listed == packet.pos
        if not agreed or self._agrees or listed is None or packet.pos is None:
            return False
        return index[place].timestamp == packet.dts and listed < packet.pos

    def ends_early(self) -> bool:
        return self._agrees and self._stream.index_entries[-1].pos > (self._recent[-1].pos or 0)


class ByHoles(Continuity):
    """An MPEG program stream has lost pictures if it is blank at a gap in time."""

    def _is_loss(self) -> bool:
        return _HOLE in self._bytes(self._around_a_gap())


class Accounts:
    """Sets the pictures that leave a decoder against the packets that entered it."""

    def __init__(self, stream: av.VideoStream, container: str) -> None:
        self._context = stream.codec_context
        # Other codecs have packets that rightly give no picture.
        self._one_to_one = container != "avi" and self._context.name in ("h264", "hevc")
        # These hold the codec's parameters in their header, so that any sound packet parses.
        self._parses = self._one_to_one and container.startswith(("mov", "matroska"))
        self._first: Packet | None = None
        self._keys = 0
        self._stamps: deque[int] = deque(maxlen=4 * REORDERED)
        self._reordered = False

    def add(self, packet: Packet) -> None:
        self._first = packet if self._first is None else self._first
        self._keys += packet.is_keyframe
        if packet.pts is not None and not packet.is_discard:
            if self._stamps and packet.pts < self._stamps[-1]:
                if packet.is_keyframe:  # the clock restarts where recordings were joined
                    self._stamps.clear()
                else:
                    self._reordered = True
            self._stamps.append(packet.pts)

    def excuses(self, failed: "Packet | av.VideoFrame | None") -> bool:
        """Whether a picture at the start needs ones from before the recording began."""
        first = self._first
        if first is None or not first.is_keyframe:  # a blank key frame loses its flag
            return not (failed is first and self._parses)
        return failed is not None and (failed.pts or 0) < (first.pts or 0)

    def is_missing_between(self, before: av.VideoFrame | None, after: av.VideoFrame) -> bool:
        if after.pts is None or self._first is None:
            return False
        if before is None:
            first = self._first
            is_due = first.is_keyframe and not first.is_discard and self._keys > 1
            return is_due and after.key_frame and after.pts > (first.pts or 0)
        # A packet may hold one field, and a raw stream put into a container has no display times.
        trusted = self._reordered or not self._context.has_b_frames
        if not (self._one_to_one and trusted) or before.interlaced_frame or before.pts is None:
            return False
        return any(before.pts < stamp < after.pts for stamp in self._stamps)
