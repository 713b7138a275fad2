"""Whether an MPEG transport stream has lost pictures.

The format has no index and no length, and a camera may drop frames of its own accord. A gap in
the timestamps is therefore damage only if the packets or the codec's picture counter agree.
"""

import itertools
import re
from pathlib import Path

import av
from av.bitstream import BitStreamFilterContext

from lassotrack.media.losses import Continuity

_SYNC = 0x47
# The size of a packet, and where its sync byte is: plain, M2TS, and with error correction.
_LAYOUTS = (188, 0), (192, 4), (204, 0)
_COUNTER = re.compile(r"(?:pic_order_cnt_lsb|temporal_reference) +([01]+) =")


def ends_inside_a_packet(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 3 * 204, 0))
        tail = file.read()
    return not any(set(tail[sync - stride :: -stride]) == {_SYNC} for stride, sync in _LAYOUTS)


class ByCounters(Continuity):
    def _is_loss(self) -> bool:
        packets = self._around_a_gap()
        # FFmpeg flags a break in the packet counters up to two pictures early.
        flagged, data = any(packet.is_corrupt for packet in packets), self._bytes(packets, 8)
        if not data:
            return flagged and not packets[-1].is_keyframe
        for stride, sync in _LAYOUTS:
            if set(data[sync::stride]) == {_SYNC}:
                # Where two recordings were joined, the counter starts again, on a key frame.
                return flagged and not (packets[-1].is_keyframe and data[sync - 5] & 0xF == 0)
        return True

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
