"""Video from a pipe, which can be read only forwards."""

import io
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

from lassotrack.media.decoding import Damage, decode, open_video
from lassotrack.media.pictures import Clock, Converter, stored_aspect
from lassotrack.media.source import DamagedSource, Frame
from lassotrack.media.stream import StreamSource
from lassotrack.media.structure import Structure

_POLL_SECONDS = 0.1
# FFmpeg would read a megabyte of these before it made up its mind.
_FORMATS = {b"\xff\xd8\xff": "mjpeg"}


class PipeSource(StreamSource):
    """Each frame is given as soon as it has arrived, and none is kept."""

    forwards_only = True

    def __init__(self, file: BinaryIO, name: str, rate: Fraction | None = None) -> None:
        if file.isatty():
            raise ValueError(f"{name} is a terminal: pipe a video into it, or name a file")
        self._reader = _Reader(file, lambda: self.on_skip() if self.on_skip else None)
        try:
            self._container, self._stream = open_video(self._reader, name, self._reader.format())
        finally:
            self._reader.raise_held()
        self._clock = Clock(self._container, self._stream, rate)
        super().__init__(self._decoded(), self._clock.rate)
        self.name = name
        self.pixel_aspect = stored_aspect(self._stream)
        if self._reader.descriptor is not None:  # the shell may have opened a file as the pipe
            self.paths = (Path(f"/dev/fd/{self._reader.descriptor}"),)

    def _decoded(self) -> Iterator[Frame]:
        index, convert = 0, None
        try:
            with self._container:
                for picture in decode(self._container, self._stream, self._reader.structure):
                    self._reader.raise_held()
                    convert = convert or Converter(self.name, self._stream, picture)
                    yield Frame(index, self._clock(picture), convert(picture))
                    index += 1
                if index == 0:
                    raise Damage("no frame is whole")
        except Damage as damage:
            self._reader.raise_held()
            message = f"{self.name} is damaged at frame {index}: {damage}"
            if index == 0 and self._container.format.name.startswith("mov"):
                message = (
                    f"{self.name} is an MP4 whose index comes last, which needs seeking: name the "
                    "file, or pipe it through `ffmpeg -i FILE -c copy -f matroska -`"
                )
            raise DamagedSource(message, index) from None
        self._reader.raise_held()


class _Reader:
    """Gives FFmpeg whatever bytes have arrived, and calls `waiting` while there are none.

    An exception cannot pass through FFmpeg. It ends the stream, and is held for `raise_held`.
    """

    def __init__(self, file: BinaryIO, waiting: Callable[[], None]) -> None:
        self._read, self._waiting = getattr(file, "read1", file.read), waiting
        self._held: BaseException | None = None
        self._start = b""  # read by `format`, and not yet by FFmpeg
        self.structure = Structure()
        self.descriptor: int | None = None
        if sys.platform != "win32":  # where select takes only sockets
            with suppress(io.UnsupportedOperation):
                self.descriptor = file.fileno()

    def format(self) -> str | None:
        """FFmpeg's name for the stream's kind, where it needs to be told."""
        while len(self._start) < 3 and (data := self._receive(3 - len(self._start))):
            self._start += data
        return _FORMATS.get(self._start)

    def read(self, size: int) -> bytes:
        data, self._start = self._start[:size], self._start[size:]
        return data or self._receive(size)

    def _receive(self, size: int) -> bytes:
        try:
            while self._held is None:
                if self.descriptor is None or self._has_arrived(self.descriptor):
                    data = bytes(self._read(size))
                    self.structure.feed(data)
                    return data
                self._waiting()
        except BaseException as error:
            self._held = error
        return b""

    def raise_held(self) -> None:
        if self._held is not None:
            raise self._held

    @staticmethod
    def _has_arrived(descriptor: int) -> bool:
        return bool(select.select([descriptor], [], [], _POLL_SECONDS)[0])
