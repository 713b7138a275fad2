"""A training set as the output of a run: which frames it takes, and which folders it may join."""

import errno
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from lassotrack.base.files import naming, replacing
from lassotrack.formats.coco import CocoSet
from lassotrack.formats.manifest import MANIFESTS, Manifest, manifest_path, read_manifests
from lassotrack.formats.training import IMAGES, SetWriter, StoredSet, digest, picture_path, stem
from lassotrack.formats.wording import count, some
from lassotrack.formats.writer import Job, numbering
from lassotrack.formats.yolo import YoloSet
from lassotrack.media import Source
from lassotrack.media.depth import Display
from lassotrack.media.source import StrPath
from lassotrack.pipeline.classes import extended
from lassotrack.pipeline.names import check_unlike
from lassotrack.pipeline.outputs import Output, encoded_picture
from lassotrack.pipeline.set_merge import Merged, locked, merge
from lassotrack.pipeline.staging import partial_names
from lassotrack.pipeline.sweeps import Step
from lassotrack.pipeline.video_name import source_files, video_name

SET_FORMATS: dict[str, type[StoredSet]] = {kind.FORMAT: kind for kind in (YoloSet, CocoSet)}

# What makes a folder a set. annotations.json is the index of one that has no manifests.
_ENTRIES = YoloSet.INDEX, "annotations.json", CocoSet.INDEX, *YoloSet.FOLDERS
_QUALITY = 95
# Why a frame is not fit to train on, as the summary says it of those left out and of those kept.
_FLAWS = {
    "unsure": (
        "left out, on which an object is lost or doubtful",
        "of them with a doubtful box or without that of a lost object",
    ),
    "overlapping": ("on which two boxes lie on one another", "with two boxes on one another"),
    "unboxed": (
        "on which an object is in view before its box",
        "with an object in view before its box",
    ),
}


class TrainingSet(Output):
    """A video's export is built as a set of its own in DIR.partial, and then joins that in DIR."""

    needs_frames = True

    def __init__(
        self, target: StrPath, format: str, source: Source, every: range, keep_doubtful: bool
    ) -> None:
        if target in ("-", ""):
            raise ValueError(f"{format} is written to a folder: name one as the output")
        self._name, self._folder = Path(target), Path(os.path.realpath(target))
        self._kind, self._every, self._keep_doubtful = SET_FORMATS[format], every, keep_doubtful
        self._source, self.paths = source, []
        #: Frames that were due, but are not fit to train on.
        self.left_out = 0
        self._flaws: Counter[str] = Counter()
        self._display = Display()
        self._video = ""
        self._pictures: dict[int, str] = {}
        self._job: Job | None = None
        self._writer: SetWriter | None = None
        self._made: list[Path] = []
        self._notes: list[str] = []

    def check(self, others: Sequence[Path]) -> None:
        """Refuse a place that can hold no set, or where one of the `others` would be part of it."""
        if self._folder.exists() and not self._folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "is a file, not a folder", str(self._name))
        if os.path.ismount(self._folder):
            raise ValueError(f"{self._name} is the top of a disk: name a folder inside it")
        entries = tuple(os.path.join(self._folder, name, "") for name in _ENTRIES)
        for path in others:
            if os.path.join(os.path.realpath(path), "").startswith(entries):
                raise ValueError(f"the training set in {self._name} would overwrite {path}")

    def classes(self, listed: Sequence[str], labels: Iterable[str]) -> list[str]:
        """The classes that have a number already: the set's, and then those `listed`."""
        with locked(self._folder):
            manifests = self._manifests()
            known = self._kind(self._name).classes
        known = known or max((each.classes for each in manifests.values()), key=len, default=[])
        check_unlike([*listed, *labels], "classes", known)
        return extended(known, listed, self._name)

    def open(self) -> None:
        with naming(self._name):
            if not self._folder.exists():
                self._folder.mkdir(parents=True, exist_ok=True)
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
        if step.frame is None:
            return
        if self._writer is None:
            self._video, self._job = video_name(self._source, step.frame.image), job
            with naming(self._name):
                self._writer = self._kind.WRITER(self._working, job)
        if step.index not in self._every:
            return
        flaw = _flaw(step)
        if flaw:
            self._flaws[flaw] += 1
            if not self._keep_doubtful:
                self.left_out += 1
                return
        name = stem(self._video, step.index)
        path = self._working / picture_path(name)
        picture = encoded_picture(self._display(step.frame.image), "JPEG", quality=_QUALITY)
        try:
            with naming(self._name):
                path.write_bytes(picture)
                self._writer.add(name, step.index, step.rows)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self._pictures[step.index] = digest(picture)
        self.count += 1

    def finish(self, length: int | None) -> None:
        if self._writer is not None:
            with naming(self._name):
                self._writer.finish()

    def commit(self) -> None:
        with locked(self._folder):
            manifests = self._manifests()  # another run may have been here since this one began
            old, new = self._kind(self._name), self._kind(self._working)
            classes = extended(old.classes, new.classes, self._name)
            earlier = manifests.pop(self._video, None) or Manifest(old.FORMAT)
            self._check_same_stream(earlier)
            with naming(self._name):
                merged = merge(old, new, self._video, earlier, self._pictures)
        shutil.rmtree(self._working, ignore_errors=True)
        self._notes = self._described(merged, classes, manifests)

    def salvage(self) -> str:
        if not self._entries():
            with suppress(OSError, ValueError):
                self.commit()
                return f"{self.count} pictures in {self._name}"
        with suppress(OSError):
            self._write_own_manifest()
        return f"{self.count} pictures in {self._working}"

    def discard(self) -> None:
        for folder in self._made:
            if folder == self._folder:
                with suppress(OSError):
                    folder.rmdir()
            else:
                shutil.rmtree(folder, ignore_errors=True)

    def notes(self) -> list[str]:
        place = 1 if self._keep_doubtful else 0
        flaws = [flaw for flaw in _FLAWS if self._flaws[flaw] or flaw == "unsure"]
        parts = ", and ".join(f"{self._flaws[flaw]} {_FLAWS[flaw][place]}" for flaw in flaws)
        return [f"Training set: {count(self.count, 'frame')}; {parts}.", *self._notes]

    def _entries(self) -> list[Path]:
        paths = (self._name / name for name in _ENTRIES)
        return [p for p in paths if (any(p.iterdir()) if p.is_dir() else os.path.lexists(p))]

    def _manifests(self) -> dict[str, Manifest]:
        """Refuses a folder that holds anything but a set of ours in this format."""
        manifests = read_manifests(self._name)
        if not manifests and (entries := self._entries()):
            problem = (
                "belongs to a set with no manifest to say what may be replaced, as from another "
                "program or from lassotrack up to 0.2.0: choose another folder"
            )
            raise FileExistsError(errno.EEXIST, problem, str(entries[0]))
        for manifest in manifests.values():
            if manifest.format != self._kind.FORMAT:
                raise ValueError(
                    f"{self._name} holds a {manifest.format} set: "
                    f"choose another folder for {self._kind.FORMAT}"
                )
        return manifests

    def _check_same_stream(self, earlier: Manifest) -> None:
        """Streams are named by their first frame, and two may both begin with a black one."""
        common = (frame for frame in self._pictures if frame in earlier.frames)
        differs = any(earlier.frames[frame][0] != self._pictures[frame] for frame in common)
        if differs and not source_files(self._source):
            raise ValueError(
                f"{self._name} holds another stream that begins with the same picture: "
                "start on a later frame, or choose another folder"
            )

    def _write_own_manifest(self) -> None:
        """Make DIR.partial a set that can be exported to, or copied into another."""
        own = self._kind(self._working)
        manifest = Manifest(own.FORMAT, own.classes)
        for frame, picture in self._pictures.items():
            manifest.frames[frame] = picture, own.digest(stem(self._video, frame))
        (self._working / MANIFESTS).mkdir()
        with replacing(self._working / manifest_path(self._video)) as file:
            file.write(manifest.encoded())

    def _described(
        self, merged: Merged, classes: list[str], others: dict[str, Manifest]
    ) -> list[str]:
        beside = f", beside those of {count(len(others), 'other video')}" if others else ""
        lines = [f"Its pictures are {IMAGES}/{self._video}_*.jpg{beside}."]
        if merged.removed:
            lines.append(f"Removed: {count(merged.removed, 'frame')} of its earlier export.")
        if merged.kept:
            lines.append(
                f"Left as you changed or deleted them: {count(len(merged.kept), 'frame')} "
                f"({some([str(frame) for frame in merged.kept])})."
            )
        if self._job and self._kind.HAS_TRACKS:
            tracks = {id: n + merged.track_offset for id, n in self._job.tracks.items()}
            lines += numbering(tracks)
        checksum = self._video.rpartition("-")[2]
        if twins := [video for video in others if video.endswith(f"-{checksum}")]:
            lines.append(f"The set also holds this video under the name {some(twins)}.")
        if astray := [video for video, each in others.items() if _moved(each.classes, classes)]:
            lines.append(
                f"Exported when the classes had other numbers: {some(astray)}. "
                "Unless you have renumbered those labels, export again."
            )
        return lines


def _flaw(step: Step) -> str | None:
    if not (step.complete and all(row.sure or row.gone for row in step.rows)):
        return "unsure"
    return "overlapping" if step.overlapping else "unboxed" if step.unboxed else None


def _moved(then: Sequence[str], now: Sequence[str]) -> bool:
    """Whether a class has lost its number. One that was only renamed has not."""
    places = {name: number for number, name in enumerate(now)}
    return len(then) > len(now) or any(places.get(name, n) != n for n, name in enumerate(then))
