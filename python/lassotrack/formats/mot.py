"""MOT: rows of frame from 1, track, box, the flag "use this row", class from 1, and visibility."""

import dataclasses
import hashlib
import io
import zipfile
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from lassotrack.formats.mot_sidecar import SUFFIX, Sidecar, Unsure
from lassotrack.formats.rows import Row, numbers, written_box, written_confidence
from lassotrack.formats.writer import (
    ALL_FRAMES,
    HeldDocument,
    Job,
    Writer,
    append,
    numbering,
    track_numbers,
)

BOXES, LABELS = "gt/gt.txt", "gt/labels.txt"

_UNSURE_BYTES = 50  # at most, for a row in the sidecar


class MotWriter(Writer):
    """gt.txt, beside a labels.txt. Frames are counted as the job's task in CVAT counts them."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file, job)
        # CVAT takes the boxes of track 0 for loose shapes.
        self._tracks = track_numbers(job.ids, zero=False)
        self._checksum = hashlib.sha256()
        self._unsure: list[Unsure] = []
        self._is_thinned = False

    def write(self, rows: Sequence[Row]) -> None:
        job, number = self._job, self._job.frames.index(rows[0].frame) + 1
        lines = "".join(
            f"{number},{self._tracks[row.id]},{numbers(written_box(row))},"
            f"1,{job.class_of(row.id) + 1},1\n"
            for row in rows
            if row.visible
        )
        self._add(lines.encode(), [row for row in rows if not row.sure])

    def skip(self, rows: Sequence[Row]) -> None:
        self._is_thinned = True
        if gone := [row for row in rows if row.gone]:
            self._add(b"", gone)

    def sidecar(self) -> bytes | None:
        ids = {track: id for id, track in self._tracks.items() if id != str(track)}
        if not (ids or self._unsure or self._is_thinned or self._job.frames != ALL_FRAMES):
            return None
        return Sidecar(self._checksum.hexdigest(), self._job.frames, ids, self._unsure).encoded()

    def notes(self) -> list[str]:
        return numbering(self._tracks)

    def _add(self, lines: bytes, unsure: Sequence[Row]) -> None:
        self._store(lines, len(unsure))
        self._checksum.update(lines)
        self._unsure += (
            (r.frame, self._tracks[r.id], r.visible, None if r.gone else written_confidence(r))
            for r in unsure
        )

    def _store(self, lines: bytes, unsure: int) -> None:
        append(self._file, lines)


class LoneMotWriter(MotWriter):
    """No labels.txt names the classes, and TrackEval scores only class 1, so ids make none."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        if not job.listed:
            labels = {name: job.labels.get(name, "object") for name in job.ids}
            job = dataclasses.replace(job, labels=labels)
        super().__init__(file, job)

    def notes(self) -> list[str]:
        classes = ", ".join(f"{n + 1} = {label}" for label, n in self._job.classes.items())
        several = [f"Classes: {classes}. TrackEval takes only files whose class is 1."]
        return super().notes() + several * (len(self._job.classes) > 1)


class MotZipWriter(HeldDocument, MotWriter):
    """Both files, as CVAT imports them, and the sidecar."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        HeldDocument.__init__(self, file)
        MotWriter.__init__(self, file, job)
        self._text = bytearray()

    def sidecar(self) -> None:
        """It is in the archive."""

    def _store(self, lines: bytes, unsure: int) -> None:
        self._claim(len(lines) + _UNSURE_BYTES * unsure)
        self._text += lines

    def _overhead(self) -> int:
        return len(mot_labels(self._job)) + len(MotWriter.sidecar(self) or b"") + 1500

    def _document(self, length: int | None) -> Iterator[bytes]:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(BOXES, self._text)
            archive.writestr(LABELS, mot_labels(self._job))
            if sidecar := MotWriter.sidecar(self):
                archive.writestr(BOXES + SUFFIX, sidecar)
        yield data.getvalue()


def mot_labels(job: Job) -> bytes:
    """labels.txt: line n names class n."""
    return "".join(f"{label}\n" for label in job.classes).encode()
