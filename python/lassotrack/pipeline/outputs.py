"""What a run writes as it goes: its rows, and the overlay."""

import io
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from lassotrack.base.files import naming, replacing
from lassotrack.formats import mot
from lassotrack.formats.cvat import CvatWriter
from lassotrack.formats.lines import CsvWriter, JsonLinesWriter
from lassotrack.formats.mot_sidecar import SUFFIX
from lassotrack.formats.writer import Job, Writer
from lassotrack.media import Source
from lassotrack.media.source import Image, StrPath
from lassotrack.pipeline.staging import Staged, is_stream
from lassotrack.pipeline.sweeps import Step

ROW_FORMATS: dict[str, type[Writer]] = {
    "csv": CsvWriter,
    "jsonl": JsonLinesWriter,
    "mot": mot.LoneMotWriter,
    "cvat": CvatWriter,
}
_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".xml": "cvat"}
_BY_SUFFIX |= {".txt": "mot", ".zip": "mot"}
_VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov")


class Output(ABC):
    """It is opened, written and finished, and then committed, salvaged or discarded."""

    #: The files that it will replace.
    paths: list[Path]
    #: How many rows or pictures it holds.
    count = 0
    needs_frames = False
    #: CVAT may be given it.
    is_for_cvat = False

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def write(self, step: Step, job: Job) -> None: ...

    @abstractmethod
    def finish(self, length: int | None) -> None:
        """`length` is the source's number of frames, if known."""

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def salvage(self) -> str:
        """Keep what there is without replacing an earlier result, and say what and where."""

    @abstractmethod
    def discard(self) -> None: ...

    def notes(self) -> list[str]:
        return []


class RowsOutput(Output):
    """Rows in a file, in a MOT folder, or on standard output if `target` is "-".

    It takes the frames that `every` leaves, and the keyframes, as far as the job's task has them.
    """

    def __init__(self, target: StrPath, format: str | None, every: range) -> None:
        path = Path(target)
        plain = target == "-" or is_stream(path)
        format = format or _BY_SUFFIX.get(path.suffix.lower(), "csv" if plain else None)
        if format is None:
            known = ", ".join(f"{suffix} ({name})" for suffix, name in _BY_SUFFIX.items())
            raise ValueError(f"cannot tell the format of {target}: name one, or end it in {known}")
        self._kind = ROW_FORMATS[format]
        suffix = "" if path.is_dir() or str(target).endswith(("/", os.sep)) else path.suffix.lower()
        if format == "mot" and suffix == ".zip":
            self._kind = mot.MotZipWriter
        elif format == "mot" and not plain and suffix != ".txt":
            if suffix in _BY_SUFFIX:
                raise ValueError(f"MOT is written to a folder, a .txt or a .zip, not to {target}")
            path = path / mot.BOXES
        elif str(target).endswith(("/", os.sep)):
            raise ValueError(f"{target} names a folder, but {format} is written to one file")
        elif suffix == ".zip":
            raise ValueError(f"only MOT is written as a ZIP, so give {format} another name")
        self._name = "standard output" if target == "-" else str(path)
        self.paths = [] if target == "-" else [path]
        if format == "mot" and path.match(mot.BOXES):
            self._kind = mot.MotWriter
            self.paths.append(path.parents[1] / mot.LABELS)
        self.is_for_cvat = self._kind in (CvatWriter, mot.MotWriter, mot.MotZipWriter)
        self.format, self._has_sidecar = format, format == "mot" and not plain
        self.every, self._frames = every, range(0)
        self._files: list[Staged] = []
        self._writer: Writer | None = None

    def open(self) -> None:
        if self._kind is mot.MotWriter:
            self.paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path in self.paths:
            self._files.append(Staged(path))

    def write(self, step: Step, job: Job) -> None:
        if self._writer is None:
            if self._kind is mot.MotWriter:
                with naming(self.paths[1]):
                    self._files[1].working.write_bytes(mot.mot_labels(job))
            self._writer = self._kind(
                self._files[0].file if self._files else _standard_output(), job
            )
        rows = step.rows if step.index in self.every else [r for r in step.rows if r.keyframe]
        with naming(self._name):
            if not rows or step.index not in job.frames:
                self._writer.skip(rows)
                return
            self._writer.write(rows)
        self._frames = range(self._frames.start if self.count else step.index, step.index + 1)
        self.count += len(rows)

    def finish(self, length: int | None) -> None:
        if self._writer is not None and self.count:
            with naming(self._name):
                self._writer.finish(length)

    def commit(self) -> None:
        if not self.count:
            raise ValueError(f"none of the frames for {self._name} has a row")
        with self._with_sidecar(self.paths[0]) if self._has_sidecar else nullcontext():
            for file in self._files:
                file.commit()

    def salvage(self) -> str:
        places = [file.salvage() for file in self._files]
        if self._has_sidecar:
            with suppress(OSError), self._with_sidecar(places[0]):
                pass
        extent = f"frames {self._frames[0]} to {self._frames[-1]}"
        return f"{self.count} rows ({extent}) in {places[0] if places else self._name}"

    def discard(self) -> None:
        for file in self._files:
            file.discard()

    def notes(self) -> list[str]:
        return self._writer.notes() if self._writer else []

    @contextmanager
    def _with_sidecar(self, path: Path) -> Iterator[None]:
        """Write it before the block puts the file at `path`, and replace the earlier one after."""
        place = path.with_name(path.name + SUFFIX)
        if data := self._writer and self._writer.sidecar():
            with replacing(place) as file:
                file.write(data)
                file.flush()
                yield
        else:
            yield
            place.unlink(missing_ok=True)


class OverlayOutput(Output):
    needs_frames = True

    def __init__(self, target: StrPath, source: Source, ids: list[str]) -> None:
        from lassotrack.pipeline.drawing import Painter

        if Path(target).suffix.lower() not in _VIDEO_SUFFIXES:
            raise ValueError(f"the overlay is an MP4 video, so end its name in .mp4, not {target}")
        self.paths, self._source, self._paint = [Path(target)], source, Painter(ids)

    def open(self) -> None:
        from lassotrack.media.encoder import Encoder

        self._file = Staged(self.paths[0])
        self._encoder = Encoder(self._file.working, self._source.rate, self._source.pixel_aspect)

    def write(self, step: Step, job: Job) -> None:
        if step.frame is not None:
            rows = [row for row in step.rows if not row.gone]
            with naming(self.paths[0]):
                self._encoder.add(self._paint(step.frame.image, step.index, rows), step.frame.time)
            self.count += 1

    def finish(self, length: int | None) -> None:
        with naming(self.paths[0]):
            self._encoder.close()

    def commit(self) -> None:
        self._file.commit()

    def salvage(self) -> str:
        return f"{self.count} overlay frames in {self._file.salvage()}"

    def discard(self) -> None:
        if hasattr(self, "_encoder"):
            self._encoder.abandon()
        if hasattr(self, "_file"):
            self._file.discard()


def encoded_picture(image: Image, format: str, **options: Any) -> bytes:
    """Given a real file, Pillow would write past Python and miss a write that is cut short."""
    from lassotrack.media.raster import save_image

    data = io.BytesIO()
    save_image(data, image, format, **options)
    return data.getvalue()


def _standard_output() -> BinaryIO:
    """Standard output without its buffer, which would retry a failed write at exit."""
    sys.stdout.flush()
    return getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
