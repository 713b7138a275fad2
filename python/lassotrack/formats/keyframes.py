"""Keyframe files: a table of `frame, id, x, y, w, h`, or the tracks of CVAT or MOT."""

import math
import os
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats import gaps, mot
from lassotrack.formats.cells import unprotected
from lassotrack.formats.cvat_reader import read_cvat
from lassotrack.formats.mot_reader import RunFrames, read_mot
from lassotrack.formats.mot_sidecar import SUFFIX, Sidecar
from lassotrack.formats.rows import Keyframe, KeyframeFile
from lassotrack.formats.table import MAX_CHARACTERS, Row, Table
from lassotrack.geometry import check_box
from lassotrack.trackers import SURE

MAX_XML_BYTES = 256 << 20

_COLUMNS, _OPTIONAL = ("id", "frame", "x", "y", "w", "h"), ("label", "visible", "confidence")
_NO = re.compile(r"false|no|n|[+-]?(0+[.,]?0*|[.,]0+)(e[+-]?\d+)?", re.IGNORECASE)
_YES = re.compile(r"true|yes|y|\+?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|", re.IGNORECASE)


def read_keyframes(path: str | os.PathLike[str]) -> list[Keyframe]:
    """Just the keyframes of a file that is of the whole video."""
    return read_keyframe_file(path, RunFrames()).keys


def read_keyframe_file(path: str | os.PathLike[str], run: RunFrames) -> KeyframeFile:
    """`.xml` is CVAT; a folder, or a `.txt` with no header, is MOT."""
    suffix = Path(path).suffix.lower()
    if not os.path.isdir(path) and suffix in (".xml", ".zip"):
        with open(path, "rb") as file:
            name = os.fspath(path)
            return _read_xml(name, file) if suffix == ".xml" else _read_archive(name, file, run)
    boxes, *labels = keyframe_files(path)
    table = Table(boxes)
    rows = _rows(table)
    if rows is not None:
        return KeyframeFile(_keyframes(table, rows))
    if Path(boxes).suffix.lower() == ".txt":
        sidecar = None
        if os.path.isfile(boxes + SUFFIX):
            with open(boxes + SUFFIX, "rb") as file:
                sidecar = _read_sidecar(boxes + SUFFIX, file)
        return read_mot(table, Table(labels[0]) if labels else None, sidecar, run)
    line, text = next(((n, t) for n, t in enumerate(table.lines, 1) if t.strip()), (1, ""))
    expected = (
        "a header with the columns frame,id,x,y,w,h (CVAT and MOT files end in .xml and .txt)"
    )
    raise table.error(line, f"expected {expected}, found {text[:60]!r}")


def keyframe_files(path: str | os.PathLike[str]) -> list[str]:
    """The file that `path` stands for, and the labels.txt that belongs to a gt.txt."""
    name = os.path.join(path, mot.BOXES) if os.path.isdir(path) else os.fspath(path)
    labels = os.path.join(os.path.dirname(name), "labels.txt")
    return [name, labels] if Path(name).name == "gt.txt" and os.path.isfile(labels) else [name]


def _read_xml(name: str, file: IO[bytes]) -> KeyframeFile:
    return read_cvat(name, _bounded(name, file, MAX_XML_BYTES))


def _read_sidecar(name: str, file: IO[bytes]) -> Sidecar:
    return Sidecar.decoded(name, _bounded(name, file, MAX_CHARACTERS))


def _bounded(name: str, file: IO[bytes], limit: int) -> bytes:
    if len(data := file.read(limit + 1)) > limit:
        raise ValueError(f"{name} is over the limit of {limit >> 20} MB")
    return data


def _read_archive(name: str, file: IO[bytes], run: RunFrames) -> KeyframeFile:
    """CVAT exports both formats as a ZIP. Nothing is extracted."""

    def table(member: PurePosixPath) -> Table:
        with archive.open(members[member]) as text:
            return Table(f"{name}/{member}", _bounded(f"{name}/{member}", text, MAX_CHARACTERS))

    try:
        with zipfile.ZipFile(file) as archive:
            members = {PurePosixPath(each.replace("\\", "/")): each for each in archive.namelist()}
            found = [
                member
                for member in members
                if member.name == "gt.txt"
                or (member.suffix.lower() == ".xml" and not member.name.startswith("."))
            ]
            if len(found) != 1:
                raise ValueError(f"{name} must hold one CVAT .xml or one gt.txt, not {len(found)}")
            if found[0].name != "gt.txt":
                with archive.open(members[found[0]]) as document:
                    return _read_xml(f"{name}/{found[0]}", document)
            labels, beside = map(found[0].with_name, ("labels.txt", f"gt.txt{SUFFIX}"))
            sidecar = None
            if beside in members:
                with archive.open(members[beside]) as document:
                    sidecar = _read_sidecar(f"{name}/{beside}", document)
            names = table(labels) if labels in members else None
            return read_mot(table(found[0]), names, sidecar, run)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{name} is not a readable ZIP file: {error}") from None


def _rows(table: Table) -> list[Row] | None:
    """The rows under our header, if there is one. Reading stops at one object too many."""
    records = table.records(_COLUMNS, _OPTIONAL)
    if records is None:
        return None
    rows, ids = [], set()
    for row in records:
        rows.append(row)
        ids.add(row.cells[0])
        if len(ids) > MAX_OBJECTS:
            raise table.error(row.line, f"too many objects: the limit is {MAX_OBJECTS}")
    if not rows:
        raise ValueError(f"{table.path} has no keyframes under its header")
    return rows


def _keyframes(table: Table, rows: list[Row]) -> list[Keyframe]:
    """Other columns are ignored. Our own CSV output reads as the rows that it was written from."""
    shown = [_is_visible(table, row) for row in rows]
    for row, visible in zip(rows, shown, strict=True):
        if not visible:
            row.cells[2:6] = [cell if re.search(r"\d", cell) else "nan" for cell in row.cells[2:6]]
        elif not any(row.cells[2:6]):
            raise table.error(row.line, "the box is empty: if the object is gone, set visible to 0")
    found: dict[tuple[int, str], tuple[int, Keyframe]] = {}
    numbers = table.numbers(rows, slice(1, 6))
    for row, visible, (frame, *values) in zip(rows, shown, numbers, strict=True):
        name, label = unprotected(row.cells[0]), unprotected(row.cells[6]) or None
        if not name:
            raise table.error(row.line, "the id is empty")
        if frame < 0 or not frame.is_integer():
            raise table.error(row.line, f"frame {row.cells[1]!r} must be a whole number from 0")
        confidence = _tracked(row, visible)
        is_lost = confidence and not any(map(math.isnan, values))
        key = Keyframe(int(frame), name, None, label, confidence=confidence if is_lost else None)
        try:
            key = Keyframe(int(frame), name, check_box(values), label, visible, confidence)
        except ValueError as error:
            if visible:
                raise table.error(row.line, str(error)) from None
        line, earlier = found.setdefault((key.frame, name), (row.line, key))
        if earlier != key:
            problem = f"{name!r} already has another keyframe on frame {key.frame}, at line {line}"
            raise table.error(row.line, problem)
    keys = [key for _, key in found.values()]
    return gaps.with_gone_rows(keys) if any(key.confidence == 0 for key in keys) else keys


def _tracked(row: Row, visible: bool) -> float | None:
    """The confidence of a row that we tracked, which has `visible` filled in too.

    No tracker is sure of what it cannot see, so there the user has said that the object is gone.
    """
    cell = row.cells[8].replace(",", ".")
    try:
        confidence = float(cell.rstrip(" %")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None
    return confidence if row.cells[7] and 0 <= confidence < (1 if visible else SURE) else None


def _is_visible(table: Table, row: Row) -> bool:
    cell = row.cells[7]
    if _NO.fullmatch(cell):
        return False
    if not _YES.fullmatch(cell):
        raise table.error(row.line, f"visible must be 1 or 0, not {cell[:60]!r}")
    return True
