"""MOT: rows of frame from 1, track, box, the flag "use this row", class from 1, and visibility."""

import dataclasses
import io
import itertools
import zipfile
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats.rows import Keyframe, Row, numbers, written_box
from lassotrack.formats.table import Table
from lassotrack.formats.writer import HeldWriter, Job, Writer, append, default_label
from lassotrack.geometry import check_box

BOXES, LABELS = "gt/gt.txt", "gt/labels.txt"


class MotWriter(Writer):
    """gt.txt, beside a labels.txt."""

    def write(self, rows: Sequence[Row]) -> None:
        append(self._file, _lines(rows, self._job))

    def notes(self) -> list[str]:
        return self._job.numbering()


class LoneMotWriter(MotWriter):
    """No labels.txt names the classes, and TrackEval scores only class 1, so ids make none."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        labels = {name: job.labels.get(name, "object") for name in job.ids}
        super().__init__(file, dataclasses.replace(job, labels=labels))

    def notes(self) -> list[str]:
        classes = ", ".join(f"{n + 1} = {label}" for label, n in self._job.classes.items())
        several = [f"Classes: {classes}. TrackEval takes only files whose class is 1."]
        return self._job.numbering() + several * (len(self._job.classes) > 1)


class MotZipWriter(HeldWriter):
    """Both files, as CVAT imports them."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file, job)
        self._text = bytearray()

    def write(self, rows: Sequence[Row]) -> None:
        lines = _lines(rows, self._job)
        self._claim(len(lines))
        self._text += lines

    def notes(self) -> list[str]:
        return self._job.numbering()

    def _overhead(self) -> int:
        return len(mot_labels(self._job)) + 1000

    def _document(self, length: int | None) -> Iterator[bytes]:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(BOXES, self._text)
            archive.writestr(LABELS, mot_labels(self._job))
        yield data.getvalue()


def mot_labels(job: Job) -> bytes:
    """labels.txt: line n names class n."""
    return "".join(f"{label}\n" for label in job.classes).encode()


def _lines(rows: Sequence[Row], job: Job) -> bytes:
    return "".join(
        f"{row.frame + 1},{job.tracks[row.id]},{numbers(written_box(row))},"
        f"1,{job.class_of(row.id) + 1},1\n"
        for row in rows
        if row.visible
    ).encode()


def read_mot(table: Table, labels: Table | None) -> list[Keyframe]:
    """The boxes of a file of 6 to 10 columns, and where its objects are gone."""
    rows = table.numeric_rows(range(6, 11))
    names = None if labels is None else [line.strip() for line in labels.lines]
    tracks: dict[str, dict[int, Keyframe]] = {}
    for row, (frame, track, *values) in zip(rows, table.numbers(rows), strict=True):
        # Truth has nine columns. Trackers' results have ten: a score, and a place in the world.
        is_truth = len(values) in (6, 7)
        if is_truth and values[4] == 0:
            continue
        if frame < 1 or not frame.is_integer():
            raise table.error(row.line, f"frame {row.cells[0]!r} must be a whole number from 1")
        if track < 0 or not track.is_integer():
            problem = "must be a whole number from 0: detections belong to no track"
            raise table.error(row.line, f"track {row.cells[1]!r} {problem}")
        id, index = str(int(track)), int(frame) - 1
        try:
            label = _label(values[5], names) if is_truth else None
            label = None if label == default_label(id) else label
            key = Keyframe(index, id, check_box(values[:4]), label)
        except ValueError as error:
            raise table.error(row.line, str(error)) from None
        if tracks.setdefault(id, {}).setdefault(index, key) != key:
            raise table.error(row.line, f"track {id} has two boxes on frame {row.cells[0]}")
        if len(tracks) > MAX_OBJECTS:
            raise table.error(row.line, f"too many objects: the limit is {MAX_OBJECTS}")
    if not tracks:
        raise ValueError(f"{table.path} has neither a header frame,id,x,y,w,h nor rows of MOT")
    keys = [key for track in tracks.values() for key in track.values()]
    return keys + _absences({id: sorted(track) for id, track in tracks.items()})


def _label(kind: float, names: list[str] | None) -> str | None:
    if not (kind >= 1 and kind.is_integer()):
        return None
    if names is None:
        return None if kind == 1 else f"class {int(kind)}"
    if kind > len(names) or not names[int(kind) - 1]:
        raise ValueError(f"labels.txt has no name for class {int(kind)} on line {int(kind)}")
    return names[int(kind) - 1]


def _absences(tracks: dict[str, list[int]]) -> list[Keyframe]:
    """Where most boxes follow frame by frame, an object is gone on the frames that lack its box.

    Otherwise the boxes are a few keyframes. Nothing is said of frames beyond those of the file.
    """
    steps = [b - a for frames in tracks.values() for a, b in itertools.pairwise(frames)]
    if 2 * steps.count(1) <= len(steps):
        return []
    first = min(frames[0] for frames in tracks.values())
    last = max(frames[-1] for frames in tracks.values())
    return [
        Keyframe(a + 1, id, None)
        for id, frames in tracks.items()
        for a, b in itertools.pairwise([first - 1, *frames, last + 1])
        if b > a + 1
    ]
