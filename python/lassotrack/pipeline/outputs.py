"""The two things a run writes: its rows, and the overlay."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from lassotrack.base.files import naming
from lassotrack.formats.cvat import CvatWriter
from lassotrack.formats.lines import CsvWriter, JsonLinesWriter, MotWriter, mot_labels
from lassotrack.formats.rows import Job, Row, Writer
from lassotrack.media import Frame, Source
from lassotrack.media.source import StrPath
from lassotrack.pipeline.staging import Staged, is_stream

FORMATS: dict[str, type[Writer]] = {
    "csv": CsvWriter,
    "jsonl": JsonLinesWriter,
    "mot": MotWriter,
    "cvat": CvatWriter,
}
_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".txt": "mot", ".xml": "cvat"}
_VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov")


class RowsOutput:
    """Rows in a file, in a MOT folder, or on standard output if `target` is "-"."""

    def __init__(self, target: StrPath, format: str | None) -> None:
        path = Path(target)
        plain = target == "-" or is_stream(path)
        format = format or _BY_SUFFIX.get(path.suffix.lower(), "csv" if plain else None)
        if format is None:
            known = ", ".join(f"{suffix} ({name})" for suffix, name in _BY_SUFFIX.items())
            raise ValueError(f"cannot tell the format of {target}: name one, or end it in {known}")
        if format not in FORMATS:
            raise ValueError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
        if format == "mot" and not plain and (path.is_dir() or path.suffix.lower() != ".txt"):
            if path.suffix.lower() in (*_BY_SUFFIX, ".zip") and not path.is_dir():
                raise ValueError(f"MOT is written to a folder or a .txt file, not to {target}")
            path = path / "gt" / "gt.txt"
        elif str(target).endswith(("/", os.sep)):
            raise ValueError(f"{target} names a folder, but {format} is written to one file")
        self._is_mot_folder = format == "mot" and path.parts[-2:] == ("gt", "gt.txt")
        self._format = format
        self._name = "standard output" if target == "-" else str(path)
        self.paths = [] if target == "-" else [path]
        if self._is_mot_folder:
            self.paths.append(path.with_name("labels.txt"))
        self._files: list[Staged] = []
        self._writer: Writer | None = None

    def open(self, ids: Sequence[str]) -> None:
        if self._is_mot_folder:
            self.paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path in self.paths:
            self._files.append(Staged(path))
        if self._is_mot_folder:
            with naming(self.paths[1]):
                self._files[1].working.write_bytes(mot_labels(ids))

    def write(self, rows: Sequence[Row], job: Job) -> None:
        with naming(self._name):
            if self._writer is None:
                file = self._files[0].file if self._files else _standard_output()
                self._writer = FORMATS[self._format](file, job)
            self._writer.write(rows)

    def finish(self, length: int | None) -> None:
        if self._writer is not None:
            with naming(self._name):
                self._writer.finish(length)

    def commit(self) -> None:
        for file in self._files:
            file.commit()

    def salvage(self) -> str:
        places = [str(file.salvage()) for file in self._files]
        return places[0] if places else self._name

    def discard(self) -> None:
        for file in self._files:
            file.discard()


class OverlayOutput:
    def __init__(self, target: StrPath, source: Source, ids: Sequence[str]) -> None:
        from lassotrack.media.encoder import Encoder
        from lassotrack.pipeline.drawing import Painter

        self._file = Staged(Path(target))
        self._encoder = Encoder(self._file.working, source.rate, source.pixel_aspect)
        self._paint = Painter(ids)

    @staticmethod
    def check_name(target: StrPath) -> Path:
        if Path(target).suffix.lower() not in _VIDEO_SUFFIXES:
            raise ValueError(f"the overlay is an MP4 video, so end its name in .mp4, not {target}")
        return Path(target)

    @property
    def count(self) -> int:
        return self._encoder.count

    def write(self, rows: Sequence[Row], frame: Frame) -> None:
        with naming(self._file.path):
            self._encoder.add(self._paint(frame.image, frame.index, rows), frame.time)

    def finish(self) -> None:
        with naming(self._file.path):
            self._encoder.close()

    def commit(self) -> None:
        self._file.commit()

    def salvage(self) -> str:
        return str(self._file.salvage())

    def discard(self) -> None:
        self._encoder.abandon()
        self._file.discard()


def _standard_output() -> BinaryIO:
    """Standard output without its buffer, which would retry a failed write at exit."""
    sys.stdout.flush()
    return getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
