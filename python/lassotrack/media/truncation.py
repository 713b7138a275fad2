"""Whether a video file is shorter than its own structure says.

FFmpeg treats the end of a truncated file as the end of the video, and durations and frame counts
in headers are too often wrong to tell by. The sizes of the outermost chunks are exact.
"""

from pathlib import Path
from typing import BinaryIO

_MAX_CHUNKS = 1_000_000


def is_truncated(path: Path, demuxer: str) -> bool:
    """`demuxer` is FFmpeg's name for the container. Kinds not known here count as whole."""
    checks = {"mov": _mp4, "matroska": _matroska, "avi": _avi, "mpegts": _transport_stream}
    check = checks.get(demuxer.split(",")[0])
    if check is None:
        return False
    with path.open("rb") as file:
        return check(file, path.stat().st_size)


def _mp4(file: BinaryIO, size: int) -> bool:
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


def _matroska(file: BinaryIO, size: int) -> bool:
    position = 0
    for _ in ("EBML header", "Segment"):
        file.seek(position + 4)
        field = file.read(8).ljust(8, b"\0")
        width = min(9 - field[0].bit_length(), 8)
        unknown = (1 << 7 * width) - 1  # written by live recorders
        length = int.from_bytes(field[:width]) & unknown
        position += 4 + width + length
        if length == unknown or position > size:
            return length != unknown
    return False


def _avi(file: BinaryIO, size: int) -> bool:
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


def _transport_stream(file: BinaryIO, size: int) -> bool:
    """A whole stream ends on whole packets, each with the sync byte at its place."""
    file.seek(max(size - 3 * 204, 0))
    tail = file.read()
    return not any(
        set(tail[-last::-stride]) == {0x47} for stride, last in ((188, 188), (192, 188), (204, 204))
    )
