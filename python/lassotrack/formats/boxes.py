"""Benchmark box files: one row a frame, `x, y, w, h`, with NaN where there is no box."""

import itertools
import math
import os
import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lassotrack.formats.table import Table

DECIMALS = 4

_NUMBER = r"(?:-?\d+(?:\.\d+)?|NaN|nan)"
_CLEAN_ROW = re.compile(rf"{_NUMBER}([,\t ]){_NUMBER}\1{_NUMBER}\1{_NUMBER}", re.ASCII)
_MASK = re.compile(r'[\s"]*m(?=-?\d+[\s,;|"]+-?\d)', re.IGNORECASE)


def read_boxes(
    path: str | os.PathLike[str], origin: int = 0, *, vot: bool = False, frames: int | None = None
) -> NDArray[np.float64]:
    """The file's boxes as an `(n, 4)` array counted from 0. The file counts pixels from `origin`.

    With `vot`, a row may also be a polygon of four corners or a mask, which give their enclosing
    upright box, or a single status code, which gives NaN. Blank rows are passed over, unless the
    file has exactly `frames` lines: then each stands for a frame with no box.
    """
    table = Table(path)
    if vot:
        _replace_masks(table)
    if all(map(_CLEAN_ROW.fullmatch, table.lines)):  # as programs write it: much the quickest
        numbers = " ".join(table.lines).replace(",", " ").split()
        boxes = np.array(numbers, dtype=np.float64).reshape(-1, 4)
    else:
        boxes = _read_any_table(table, vot, frames)
    boxes[:, :2] -= origin
    return boxes


def format_boxes(boxes: ArrayLike, origin: int = 0) -> str:
    """A box file's text: boxes counted from 0 as comma-separated rows counted from `origin`."""
    shifted = np.asarray(boxes, dtype=np.float64).reshape(-1, 4) + np.array([origin, origin, 0, 0])
    lines = (",".join(_format(value) for value in box) for box in shifted.tolist())
    return "".join(line + "\n" for line in lines)


def _read_any_table(table: Table, vot: bool, frames: int | None) -> NDArray[np.float64]:
    records = table.records(("x", "y", "w", "h"))
    rows = table.numeric_rows((1, 4, 8) if vot else (4,)) if records is None else list(records)
    boxes = np.array([_as_box(values) for values in table.numbers(rows)]).reshape(-1, 4)
    if rows and records is None and len(table.lines) == frames:
        with_gaps = np.full((len(table.lines), 4), np.nan)
        with_gaps[[row.line - 1 for row in rows]] = boxes
        return with_gaps
    return boxes


def _replace_masks(table: Table) -> None:
    for index, text in enumerate(table.lines):
        if mask := _MASK.match(text):
            try:
                box = _mask_box([int(n) for n in re.findall(r'[^\s,;|"]+', text[mask.end() :])])
            except ValueError:
                problem = f"{text[:60]!r} is not a mask: m, then x,y,w,h and runs that fit in w×h"
                raise table.error(index + 1, problem) from None
            table.lines[index] = ",".join(map(str, box))


def _mask_box(numbers: list[int]) -> list[float]:
    """The box of the set pixels. After `x, y, w, h` come runs of 0s and 1s in turn, row by row."""
    x, y, width, height, *runs = numbers
    ends = list(itertools.accumulate(runs, initial=0))
    if min(width, height, *runs) < 0 or not runs or ends[-1] > width * height:
        raise ValueError
    xs: list[int] = []
    ys: list[int] = []
    for first, stop in zip(ends[1::2], ends[2::2], strict=False):
        if first < stop:
            (top, left), (bottom, right) = divmod(first, width), divmod(stop - 1, width)
            xs += (left, right) if top == bottom else (0, width - 1)
            ys += top, bottom
    if not xs:
        return [math.nan] * 4
    return [x + min(xs), y + min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1]


def _as_box(values: list[float]) -> list[float]:
    if len(values) == 4:
        return values
    if len(values) == 1 or any(map(math.isnan, values)):
        return [math.nan] * 4
    xs, ys = values[::2], values[1::2]
    return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]


def _format(value: float) -> str:
    return np.format_float_positional(value, DECIMALS, trim="-") if math.isfinite(value) else "NaN"
