"""The outputs with one line a row: CSV, JSON Lines and MOT."""

import json
import re
from collections.abc import Sequence
from typing import BinaryIO

from lassotrack.formats.rows import Job, Row, Writer, labels, number, numbered, written_box

# What a spreadsheet would run as a formula, and what would look like such text once protected.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


class CsvWriter(Writer):
    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file, job)
        self._header = "frame,time,id,x,y,w,h,confidence,visible\n"
        self._cells = {name: _text_cell(name) for name in job.ids}

    def write(self, rows: Sequence[Row]) -> None:
        lines = [
            f"{row.frame},{number(round(row.time, 6))},{self._cells[row.id]},{_box_cells(row)},"
            f"{number(round(row.confidence, 4))},{row.visible:d}\n"
            for row in rows
        ]
        self._append((self._header + "".join(lines)).encode())
        self._header = ""


class JsonLinesWriter(Writer):
    def write(self, rows: Sequence[Row]) -> None:
        records = (
            {
                "frame": row.frame,
                "time": round(row.time, 6),
                "id": row.id,
                **dict(zip("xywh", written_box(row), strict=True)),
                "confidence": round(row.confidence, 4),
                "visible": row.visible,
                "keyframe": row.keyframe,
                "corners": row.corners.round(3).tolist(),
            }
            for row in rows
        )
        self._append("".join(json.dumps(record) + "\n" for record in records).encode())


class MotWriter(Writer):
    """gt.txt: frame from 1, track, box, the flag "use this row", class from 1, visibility."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file, job)
        classes = {label: place for place, label in enumerate(labels(job.ids), 1)}
        self._tracks = {
            name: (track, classes[label]) for name, (track, label) in numbered(job.ids).items()
        }

    def write(self, rows: Sequence[Row]) -> None:
        lines = []
        for row in rows:
            if row.visible:
                track, kind = self._tracks[row.id]
                lines.append(f"{row.frame + 1},{track},{_box_cells(row)},1,{kind},1\n")
        self._append("".join(lines).encode())


def mot_labels(ids: Sequence[str]) -> bytes:
    """labels.txt: line n names class n."""
    return "".join(f"{label}\n" for label in labels(ids)).encode()


def _box_cells(row: Row) -> str:
    return ",".join(map(number, written_box(row)))


def _text_cell(text: str) -> str:
    text = "'" + text if _FORMULA.match(text) else text
    # Spreadsheets in many countries split at semicolons, which could start a formula mid-cell.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', text) else text
