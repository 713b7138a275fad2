"""Frames set aside to be read again, in any order."""

import tempfile

import numpy as np

from lassotrack.media.source import Frame, Image

_MEMORY_BYTES = 32 << 20


class Spool:
    """Copies of frames, in memory while they are few, and then in a nameless temporary file."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115
        self._places: dict[int, tuple[int, float, type[Image]]] = {}

    def __contains__(self, index: int) -> bool:
        return index in self._places

    def add(self, frame: Frame) -> None:
        offset = self._file.seek(0, 2)
        try:
            np.save(self._file, frame.image, allow_pickle=False)
        except OSError as error:
            place = f"the temporary folder {tempfile.gettempdir()}"
            raise OSError(error.errno, error.strerror or str(error), place) from error
        self._places[frame.index] = offset, frame.time, type(frame.image)

    def get(self, index: int) -> Frame:
        offset, time, kind = self._places[index]
        self._file.seek(offset)
        return Frame(index, time, np.load(self._file).view(kind))

    def close(self) -> None:
        self._places.clear()
        self._file.close()
