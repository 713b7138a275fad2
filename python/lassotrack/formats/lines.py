"""Our own outputs, with one line a row: CSV and JSON Lines. They have labels if any were given."""

import json
from collections.abc import Sequence
from typing import BinaryIO

from lassotrack.formats.cells import protected
from lassotrack.formats.rows import Row, number, numbers, written_box, written_confidence
from lassotrack.formats.writer import Job, Writer, append


class CsvWriter(Writer):
    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file, job)
        self._header = f"frame,time,id,x,y,w,h,confidence,visible{',label' if job.labels else ''}\n"
        self._ids = {name: protected(name) for name in job.ids}
        self._labels = {
            name: f",{protected(job.labels.get(name, ''))}" if job.labels else ""
            for name in job.ids
        }

    def write(self, rows: Sequence[Row]) -> None:
        lines = [
            f"{row.frame},{number(round(row.time, 6))},{self._ids[row.id]},"
            f"{numbers(written_box(row))},{number(written_confidence(row))},{row.visible:d}"
            f"{self._labels[row.id]}\n"
            for row in rows
        ]
        append(self._file, (self._header + "".join(lines)).encode())
        self._header = ""


class JsonLinesWriter(Writer):
    def write(self, rows: Sequence[Row]) -> None:
        labels = self._job.labels
        records = (
            {
                "frame": row.frame,
                "time": round(row.time, 6),
                "id": row.id,
                **dict(zip("xywh", written_box(row), strict=True)),
                "confidence": written_confidence(row),
                "visible": row.visible,
                "keyframe": row.keyframe,
                "corners": row.corners.round(3).tolist(),
                **({"label": labels.get(row.id)} if labels else {}),
            }
            for row in rows
        )
        append(self._file, "".join(json.dumps(record) + "\n" for record in records).encode())
