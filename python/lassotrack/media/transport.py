"""Whether whole packets are missing from an MPEG transport stream, which leaves its chunks sound.

A camera may drop frames of its own accord. A gap in the timestamps is therefore damage only if the
packet counters or the codec's picture counter agree.
"""

import itertools
import re
from collections import deque
from pathlib import Path

import av
from av.bitstream import BitStreamFilterContext

from lassotrack.media.losses import REORDERED, Packet

_COUNTER = re.compile(r"(?:pic_order_cnt_lsb|temporal_reference) +([01]+) =")


class Counters:
    """Watches one pass over a stream's packets. `path` is None for a pipe."""

    def __init__(self, stream: av.VideoStream, path: Path | None) -> None:
        self._stream, self._path = stream, path
        self._recent: deque[Packet] = deque(maxlen=REORDERED)

    def follows_a_loss(self, packet: Packet) -> bool:
        """Take the next packet, and say whether pictures have vanished before it."""
        self._recent.append(packet)
        # FFmpeg flags a break in the packet counters up to two pictures early.
        packets = list(self._recent)[-4:]
        if not any(each.is_corrupt for each in packets):
            return False
        stamps = [each.dts for each in packets if each.dts is not None]
        steps = [b - a for a, b in itertools.pairwise(stamps)]
        usual = min((step for step in steps[:-1] if step > 0), default=0) or packet.duration or 0
        return bool(steps) and steps[-1] > 1.5 * usual and not self._starts_a_recording(packet)

    def _starts_a_recording(self, packet: Packet) -> bool:
        """Where two recordings were joined, the counter starts again, on a key frame."""
        if self._path is None or packet.pos is None:
            return packet.is_keyframe
        with self._path.open("rb") as file:
            file.seek(packet.pos)
            header = file.read(8)
        counter = header[3 if header.startswith(b"G") else 7] & 0xF  # M2TS puts a time first
        return packet.is_keyframe and counter == 0

    def is_cut_between(self, before: av.VideoFrame, after: av.VideoFrame) -> bool:
        """Whether the encoder made pictures between the two.

        A cut between two packets looks like a whole file, but takes with it the B-frames that are
        stored after the last picture shown. The encoder's count of pictures then skips.
        """
        counts = self._picture_counts()
        steps = {
            (a, b): (counts[b][0] - counts[a][0]) % counts[b][1]
            for a, b in itertools.pairwise(sorted(counts))
        }
        step = steps.pop((before.pts or 0, after.pts or 0), None)
        if step is None or not steps:
            return True
        restarts = after.key_frame and counts[after.pts or 0][0] == 0
        return not restarts and step > min(steps.values())

    def _picture_counts(self) -> dict[int, tuple[int, int]]:
        """The counter and its modulus by timestamp. FFmpeg shows them only in its log."""
        counts, level = {}, av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            with av.logging.Capture() as log:
                tracer = BitStreamFilterContext("trace_headers", self._stream)
                for packet in self._recent:
                    log.clear()
                    stamp, copy = packet.pts, av.Packet(bytes(packet))
                    tracer.filter(copy)
                    found = _COUNTER.search("".join(message for _, _, message in log))
                    if found and stamp is not None:
                        counts[stamp] = int(found[1], 2), 1 << len(found[1])
        except av.FFmpegError:
            return {}
        finally:
            av.logging.set_level(level)
        return counts
