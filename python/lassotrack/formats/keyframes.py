"""Keyframe files: the boxes that a user gives, in the columns `frame, id, x, y, w, h`."""

import os
import re
from dataclasses import dataclass

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats.table import Row, Table
from lassotrack.geometry import Box, check_box

# The apostrophe that our CSV writer puts before text that a spreadsheet would run as a formula.
_PROTECTION = re.compile(r"^'(?='*\s*[=+\-@]|'*[\t\r])")


@dataclass(frozen=True)
class Keyframe:
    frame: int
    id: str
    box: Box


def read_keyframes(path: str | os.PathLike[str]) -> list[Keyframe]:
    """The file's keyframes, in its order. Other columns are ignored, so a track CSV reads too."""
    table = Table(path)
    rows = _rows(table)
    found: dict[tuple[int, str], tuple[int, Box]] = {}
    for row, (frame, *values) in zip(rows, table.numbers(rows, slice(1, None)), strict=True):
        name = _PROTECTION.sub("", row.cells[0])
        if not name:
            raise table.error(row.line, "the id is empty")
        if frame < 0 or not frame.is_integer():
            raise table.error(row.line, f"frame {row.cells[1]!r} must be a whole number from 0")
        try:
            box = check_box(values)
        except ValueError as error:
            raise table.error(row.line, str(error)) from None
        line, earlier = found.setdefault((int(frame), name), (row.line, box))
        if earlier != box:
            problem = f"{name!r} already has another box on frame {int(frame)}, at line {line}"
            raise table.error(row.line, problem)
    return [Keyframe(frame, name, box) for (frame, name), (_, box) in found.items()]


def _rows(table: Table) -> list[Row]:
    """The cells id, frame, x, y, w, h of each row. Reading stops at one object too many."""
    records = table.records(("id", "frame", "x", "y", "w", "h"))
    if records is None:
        line, text = next(((n, t) for n, t in enumerate(table.lines, 1) if t.strip()), (1, ""))
        raise table.error(
            line, f"expected a header with the columns frame,id,x,y,w,h, found {text[:60]!r}"
        )
    rows, ids = [], set()
    for row in records:
        rows.append(row)
        ids.add(row.cells[0])
        if len(ids) > MAX_OBJECTS:
            raise table.error(row.line, f"too many objects: the limit is {MAX_OBJECTS}")
    if not rows:
        raise ValueError(f"{table.path} has no keyframes under its header")
    return rows
