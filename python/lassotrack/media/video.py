"""A video file, with exact frame numbers in either direction.

A frame's number is its place in a decode from the start: headers and timestamps can both be
wrong about it. That decode notes each frame's time and each key frame. Later reads seek only to
noted key frames, and recognise the picture they land on before they count from it.
"""

import bisect
import itertools
import threading
from array import array
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path

import av

from lassotrack.media.ahead import USUAL_DEPTH, ReadAhead
from lassotrack.media.decoding import Damage, decode, open_video
from lassotrack.media.pictures import Clock, Converter, identity
from lassotrack.media.source import DamagedSource, Frame, Frames, Source, check_range
from lassotrack.media.spool import Spool
from lassotrack.media.structure import FileStructure

# Reading backwards decodes a block of pictures forwards and hands it out reversed, and every block
# costs a decode from the key frame before it. Two blocks are in memory at a time, as they were
# decoded, which is half their size in BGR. Past _MAX_PASSES blocks from one key frame, larger
# ones go to disk.
_MEMORY_BLOCK_FRAMES, _MEMORY_BLOCK_BYTES = 160, 128 << 20
_DISK_BLOCK_BYTES = 2 << 30
_MAX_PASSES = 8

_Numbered = Iterator[tuple[int, av.VideoFrame]]
#: A picture is None if it was decoded only to reach a later one.
_Decoded = tuple[int, av.VideoFrame | None]


class VideoSource(Source):
    """The first video stream of a local file."""

    def __init__(self, path: Path, rate: Fraction | None = None) -> None:
        self.name, self.paths, self._path = str(path), (path,), path
        self._times = array("d")
        self._keys: list[tuple[int, int]] = []  # (frame number, timestamp)
        self._numbers: dict[tuple[int | None, int], int] = {}  # by the identity of a key frame
        self._noting = threading.Lock()
        self._wanted = range(0)
        self._kept: dict[int, av.VideoFrame] = {}
        container, stream = open_video(path, self.name)
        with container:
            self._structure = FileStructure(path)
            self._clock = Clock(container, stream, rate)
            self.rate = self._clock.rate
            seconds = (container.duration or 0) / av.time_base
            expected = round(seconds * (stream.average_rate or stream.guessed_rate or self.rate))
            self.estimated_length = stream.frames or max(expected, 0) or None
            try:
                first = next(decode(container, stream, self._structure))
            except (Damage, StopIteration) as damage:
                cause = str(damage) or "no frame is whole"
                raise DamagedSource(f"{path} is damaged at frame 0: {cause}") from None
            self._convert = Converter(self.name, stream, first)
            self.pixel_aspect = self._convert.pixel_aspect
            self._first = self._convert(first)
            size = sum(plane.buffer_size for plane in first.planes)
            self._block = max(min(_MEMORY_BLOCK_BYTES // size, _MEMORY_BLOCK_FRAMES), 1)

    def keep(self, start: int, stop: int) -> None:
        """The last two blocks of them are set aside as they pass."""
        self._wanted, self._kept = range(start, stop), {}

    def frame(self, index: int) -> Frame:
        return super().frame(index) if index else Frame(0, 0.0, self._first.copy())

    def frames(self, start: int = 0, stop: int | None = None) -> Frames:
        check_range(start, stop)
        if stop is not None and start in self._kept and stop - 1 in self._kept:
            yield from (self._frame(index, self._kept[index]) for index in range(start, stop))
            return
        while True:
            with self._reading(start, stop, USUAL_DEPTH) as decoded:
                for index, picture in self._reached(decoded):
                    frame, kept = self._frame(index, picture), self._wanted[-2 * self._block :]
                    if index in kept:
                        self._kept[index] = picture
                        if index == kept[-1] and kept != self._wanted:
                            with suppress(DamagedSource):  # it is met again when reading resumes
                                stop = stop if next(decoded, None) else index + 1
                            break
                    yield frame
                else:
                    return
            # More blocks are about to be decoded, and an open decoder would never give back the
            # memory of the pictures that were kept. So it is closed meanwhile.
            del picture
            yield frame
            start = index + 1

    def backwards(self, start: int, stop: int) -> Frames:
        """While one block is handed out, the one before it is decoded."""
        check_range(start, stop)
        self._scan(stop)
        stop, block = min(stop, len(self._times)), []
        if stop - 1 in self._kept:
            block = [item for item in self._kept.items() if start <= item[0] < stop]
            stop -= len(block)
        if stop > start:
            self.keep(0, 0)
        while stop > start or block:
            place = self._keys_up_to(stop - 1)
            key = self._keys[place - 1][0] if place else 0
            on_disk = stop - key > _MAX_PASSES * self._block and stop - start > self._block
            first = stop if on_disk else max(start, stop - self._block)
            if start < first < key < stop - self._block // 2:
                first = key  # the few pictures before it would cost a pass over their whole group
            # Never 0, which would decode on this thread, into memory apart from the reader's.
            ahead = 2 * self._block + stop - key if len(block) <= self._block else 1
            with self._reading(first, stop, ahead) as decoded:
                while block:
                    yield self._frame(*block.pop())
                block = list(self._reached(decoded))
            if on_disk:
                first = max(start, key, stop - max(_DISK_BLOCK_BYTES // self._first.nbytes, 1))
                with closing(Spool()) as spool:
                    for frame in self.frames(first, stop):
                        spool.add(frame)
                    yield from map(spool.get, reversed(range(first, stop)))
            stop = first

    def pick(self, indices: Sequence[int]) -> Frames:
        """In one pass, except that it seeks wherever a key frame is known on the way."""
        place = 0
        while place < len(indices):
            for index, picture in self._reached(self._decoded(indices[place], None)):
                if index == indices[place]:
                    yield self._frame(index, picture)
                    place += 1
                    if place == len(indices):
                        return
                    if self._keys_up_to(indices[place]) > self._keys_up_to(index + 1):
                        break
            else:
                raise self.missing(indices[place])

    def length(self) -> int:
        self._scan(None)
        return len(self._times)

    def _scan(self, stop: int | None) -> None:
        """Note every frame before `stop`."""
        for _ in self._reached(self._decoded(len(self._times), stop)):
            pass

    def _keys_up_to(self, index: int) -> int:
        return bisect.bisect_right(self._keys, index, key=lambda key: key[0])

    def _frame(self, index: int, picture: av.VideoFrame) -> Frame:
        return Frame(index, self._times[index], self._convert(picture))

    def _reading(self, start: int, stop: int | None, depth: int) -> "closing[ReadAhead[_Decoded]]":
        return closing(ReadAhead(self._decoded(start, stop), self.reader, depth))

    def _reached(self, decoded: Iterator[_Decoded]) -> _Numbered:
        for index, picture in decoded:
            if picture is not None:
                yield index, picture
            elif self.on_skip is not None:
                self.on_skip()

    def _decoded(self, start: int, stop: int | None) -> Generator[_Decoded, None, None]:
        if stop is not None and start >= stop:
            return
        # Some containers, MPEG-TS for one, land after the target: try ever earlier key frames.
        place, retreat = self._keys_up_to(start) - 1, 1
        while True:
            index = -1
            container, stream = open_video(self._path, self.name)
            with container:
                pictures = decode(container, stream, self._structure)
                numbered: _Numbered | None = enumerate(pictures)
                if place > 0:
                    numbered = None
                    with suppress(av.FFmpegError, Damage):
                        container.seek(self._keys[place][1], stream=stream)
                        numbered = self._recognise(pictures, start)
                if numbered is None:
                    place, retreat = place - retreat, 2 * retreat
                    continue
                try:
                    for index, picture in numbered:
                        with self._noting:
                            if index == len(self._times):
                                self._note(picture)
                        yield index, picture if index >= start else None
                        if index + 1 == stop:
                            return
                except Damage as damage:
                    message = f"{self.name} is damaged at frame {index + 1}: {damage}"
                    raise DamagedSource(message, index + 1) from None
            if index + 1 < len(self._times):
                raise DamagedSource(f"{self.name} changed while it was read", index + 1)
            self.estimated_length = len(self._times)
            return

    def _recognise(self, pictures: Iterator[av.VideoFrame], limit: int) -> _Numbered | None:
        """Number the pictures from the next key frame, if it is a known one up to `limit`."""
        key = next((picture for picture in pictures if picture.key_frame), None)
        index = None if key is None else self._numbers.get(identity(key))
        if key is None or index is None or index > limit:
            return None
        return enumerate(itertools.chain([key], pictures), index)

    def _note(self, picture: av.VideoFrame) -> None:
        index = len(self._times)
        self._times.append(self._clock(picture))
        if self.estimated_length is not None:
            self.estimated_length = max(self.estimated_length, index + 1)
        if picture.key_frame and picture.pts is not None:
            self._keys.append((index, picture.pts))
            if self._numbers.setdefault(known := identity(picture), index) != index:
                self._numbers[known] = 1 << 62  # seen twice, so it tells no place
