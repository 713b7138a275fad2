"""Whether a video file is cut short or broken, by the sizes of its own chunks.

FFmpeg treats the end of a truncated file as the end of the video, and passes over a broken stretch
in silence. Durations and frame counts in headers are too often wrong to tell by.
"""

from pathlib import Path
from typing import BinaryIO

from lassotrack.media.transport import ends_inside_a_packet

_MAX_CHUNKS = 1_000_000

_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
# The other elements that a segment or a cluster may hold (RFC 9559), and the EBML header.
_MATROSKA_IDS = {
    *(0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469, 0x1043A770, 0x1254C367),
    *(0xE7, 0x5854, 0xA7, 0xAB, 0xA3, 0xA0, 0xAF, 0xEC, 0xBF, 0x1A45DFA3),
}


class Structure:
    """`demuxer` is FFmpeg's name for the container. Kinds not known here count as whole."""

    def __init__(self, path: Path, demuxer: str) -> None:
        self.path, kind = path, demuxer.split(",")[0]
        size = self._end = path.stat().st_size
        with path.open("rb") as file:
            if kind == "matroska":
                declared = _segment_end(file) or size
                self.truncated, self._end = declared > size, min(declared, size)
            elif kind == "mpegts":
                self.truncated = ends_inside_a_packet(path)
            else:
                self.truncated = kind in _IS_CUT and _IS_CUT[kind](file, size)
            self._starts_broken = kind == "avi" and _avi_starts_broken(file)
        self._step = _STEPS.get(kind)
        self._checked = 0  # every chunk that starts before here has a sound header
        self._last = -1  # where the last of them starts

    def is_sound(self, file: BinaryIO, position: int | None) -> bool:
        """Whether the chunks chain up to the one after `position`, or to the end for None."""
        while self._step and self._checked < self._end - 16:
            if position is not None and self._last > position:
                break
            start = file.seek(self._checked)  # another reader may move on meanwhile
            length = self._step(file.read(16))
            if length is None:
                return False
            self._last, self._checked = start, start + length
        return not self._starts_broken


def _element(header: bytes) -> tuple[int, int, int | None]:
    """A Matroska element's id, and the lengths of its header and of its data, if that is known."""
    header = header.ljust(18, b"\0")
    start = 9 - header[0].bit_length()
    width = 9 - header[start].bit_length()
    unknown = (1 << 7 * width) - 1  # written by live recorders
    length = int.from_bytes(header[start : start + width]) & unknown
    id = int.from_bytes(header[:start]) if width <= 8 else 0
    return id, start + width, None if length == unknown else length


def _segment_end(file: BinaryIO) -> int | None:
    position = 0
    for _ in ("EBML header", "Segment"):
        file.seek(position)
        _, head, length = _element(file.read(16))
        if length is None or length >= 1 << 48:
            return None
        position += head + length
    return position


def _matroska_step(header: bytes) -> int | None:
    id, head, length = _element(header)
    if id in (_SEGMENT, _CLUSTER):
        return head
    return head + length if id in _MATROSKA_IDS and length is not None else None


def _flv_step(header: bytes) -> int | None:
    if header.startswith(b"FLV"):
        return int.from_bytes(header[5:9]) + 4
    is_tag = header[0] & 0x1F in (8, 9, 15, 18) and not any(header[8:11])
    return 11 + int.from_bytes(header[1:4]) + 4 if is_tag else None


def _mp4_is_cut(file: BinaryIO, size: int) -> bool:
    position = 0
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:])
        if length < 8:  # 0 means "to the end of the file"
            break
        position += length
        if position >= size:
            # Cameras append trailers of their own, which are no boxes and hold no frames.
            return position > size and header[4:8] in (b"mdat", b"moof")
    return False


def _avi_is_cut(file: BinaryIO, size: int) -> bool:
    position = 0
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        header = file.read(8)
        length = int.from_bytes(header[4:], "little")
        if header[:4] != b"RIFF" or length == 0xFFFFFFFF:
            break
        if position + 8 + length > size:
            return True
        position += 8 + length + length % 2
    return False


def _avi_starts_broken(file: BinaryIO) -> bool:
    """FFmpeg aligns the index with the first chunk that it finds, which hides the loss of one."""
    position = 12
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        header = file.read(16)
        if len(header) < 16 or not any(header):
            break
        if header[8:12] == b"movi":
            return not header[12:].isalnum()
        length = int.from_bytes(header[4:8], "little")
        position += 8 + length + length % 2
    return False


_IS_CUT = {"mov": _mp4_is_cut, "avi": _avi_is_cut}
# From a chunk's first bytes, the distance to the next chunk, or None if they are no header.
_STEPS = {"matroska": _matroska_step, "flv": _flv_step}
