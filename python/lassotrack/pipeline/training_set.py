"""A training set as the output of a run: which frames it takes, and how it replaces another."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lassotrack.base.files import naming
from lassotrack.formats.training import IMAGES, SIGNATURE, Annotations, Coco, Yolo, stem
from lassotrack.formats.writer import Job
from lassotrack.media.depth import Display
from lassotrack.media.source import StrPath
from lassotrack.pipeline.outputs import Output
from lassotrack.pipeline.staging import partial_names
from lassotrack.pipeline.sweeps import Step

SET_FORMATS: dict[str, type[Annotations]] = {"yolo": Yolo, "coco": Coco}

_INDEXES = Yolo.INDEX, Coco.INDEX
# The indexes leave first and arrive last. Ultralytics caches the labels beside their folder.
_ENTRIES = *_INDEXES, "labels.cache", *Yolo.FOLDERS
_OUR_FILE = re.compile(r"\d{6,}\.(jpg|txt|npy)|\.DS_Store|Thumbs\.db")
_QUALITY = 95


class TrainingSet(Output):
    """It is built in DIR.partial, and then takes the place of an earlier set in DIR, whole.

    Other files in DIR stay as they are.
    """

    needs_frames = True

    def __init__(self, target: StrPath, format: str, every: range, keep_doubtful: bool) -> None:
        if target in ("-", ""):
            raise ValueError(f"{format} is written to a folder: name one as the output")
        self._name, self._folder = Path(target), Path(os.path.realpath(target))
        self._kind, self._every, self._keep_doubtful = SET_FORMATS[format], every, keep_doubtful
        self.paths = []
        #: Frames that were due, but on which an object is not sure or two boxes coincide.
        self.left_out = 0
        self._doubtful = self._overlapping = 0
        self._display = Display()
        self._annotations: Annotations | None = None
        self._made: list[Path] = []

    def check(self, others: Sequence[Path]) -> None:
        """Refuse a folder in which the set would replace anything but a set of ours."""
        if self._folder.exists() and not self._folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "is a file, not a folder", str(self._name))
        if os.path.ismount(self._folder):
            raise ValueError(f"{self._name} is the top of a disk: name a folder inside it")
        entries = tuple(os.path.join(self._folder, name, "") for name in _ENTRIES)
        for path in others:
            if os.path.join(os.path.realpath(path), "").startswith(entries):
                raise ValueError(f"the training set in {self._name} would overwrite {path}")
        self._check_earlier()

    def open(self) -> None:
        with naming(self._name):
            if not self._folder.exists():
                self._folder.mkdir(parents=True)
                self._made.append(self._folder)
            for folder in partial_names(self._folder, ""):
                self._working = folder
                with suppress(FileExistsError):
                    self._working.mkdir()
                    break
            self._made.append(self._working)
            for name in self._kind.FOLDERS:
                (self._working / name).mkdir()

    def write(self, step: Step, job: Job) -> None:
        from lassotrack.media.raster import save_image

        with naming(self._name):
            self._annotations = self._annotations or self._kind(self._working, job)
        if step.index not in self._every or step.frame is None:
            return
        sure = step.complete and all(row.sure or row.gone for row in step.rows)
        if (step.overlapping or not sure) and not self._keep_doubtful:
            self._overlapping += sure
            self.left_out += 1
            return
        path = self._working / IMAGES / f"{stem(step.index)}.jpg"
        try:
            with naming(self._name):
                with path.open("xb") as file:
                    save_image(file, self._display(step.frame.image), "JPEG", quality=_QUALITY)
                self._annotations.add(step.index, step.rows)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self.count += 1
        self._doubtful += not sure
        self._overlapping += step.overlapping

    def finish(self, length: int | None) -> None:
        if self._annotations is not None:
            with naming(self._name):
                self._annotations.finish()

    def commit(self) -> None:
        self._check_earlier()
        with naming(self._name):
            old = Path(tempfile.mkdtemp(".old", self._folder.name, self._folder.parent))
            moves = [(path, old / path.name) for path in _entries(self._folder)]
            moves += [(path, self._folder / path.name) for path in _entries(self._working)[::-1]]
            done = []
            try:
                for origin, place in moves:
                    origin.rename(place)
                    done.append((origin, place))
            except BaseException:
                for origin, place in reversed(done):
                    place.rename(origin)
                old.rmdir()
                raise
        for folder in (old, self._working):
            shutil.rmtree(folder, ignore_errors=True)

    def salvage(self) -> str:
        if not _entries(self._folder):
            with suppress(OSError):
                self.commit()
                return f"{self.count} pictures in {self._name}"
        return f"{self.count} pictures in {self._working}"

    def discard(self) -> None:
        for folder in self._made:
            if folder == self._folder:
                with suppress(OSError):
                    folder.rmdir()
            else:
                shutil.rmtree(folder, ignore_errors=True)

    def notes(self) -> list[str]:
        if self._keep_doubtful:
            note = f"{self._doubtful} of them with a doubtful box or without that of a lost object"
            more = f", and {self._overlapping} with two boxes on one another"
        else:
            unsure = self.left_out - self._overlapping
            note = f"{unsure} left out, on which an object is lost or doubtful"
            more = f", and {self._overlapping} on which two boxes lie on one another"
        note += f"{more}." if self._overlapping else "."
        plural = "s" * (self.count != 1)
        numbering = self._annotations.notes() if self._annotations else []
        return [f"Training set: {self.count} frame{plural}; {note}", *numbering]

    def _check_earlier(self) -> None:
        entries = _entries(self._folder)
        signed = [path for path in entries if path.name in _INDEXES and _is_signed(path)]
        for entry in entries:
            foreign = None if signed and (entry in signed or entry.name not in _INDEXES) else entry
            if foreign is None and entry.is_dir():
                files = (path for path in entry.iterdir() if not _OUR_FILE.fullmatch(path.name))
                foreign = next(files, None)
            if foreign is not None:
                problem = "is not from an earlier export, and would be lost: choose another folder"
                name = self._name / foreign.relative_to(self._folder)
                raise FileExistsError(errno.EEXIST, problem, str(name))


def _entries(folder: Path) -> list[Path]:
    return [folder / name for name in _ENTRIES if os.path.lexists(folder / name)]


def _is_signed(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(200)
