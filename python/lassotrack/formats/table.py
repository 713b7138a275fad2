"""The one reader of delimited text, as programs write it, spreadsheets save it and people type it.

Cells are separated by commas, semicolons, tabs, bars or spaces. Blank rows and the lines above the
table are passed over. Whatever could be read in two ways raises a ValueError that names the line.
"""

import csv
import io
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

MAX_CHARACTERS = 64 * 2**20
MAX_TITLE_LINES = 50

_SEPARATORS = ";\t|, "
_SYNONYMS = {"width": "w", "height": "h", "left": "x", "top": "y"}
_PLAIN = re.compile(r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’\u00a0\u202f])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234: a fraction, or over a thousand
_COMMENT = re.compile(r"\s*#(?![A-Z][A-Z/])")  # #N/A and #DIV/0! are a spreadsheet's failed cells


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    separator: str


class Table:
    """The lines of a text file, to be read by `records` or by `numeric_rows`."""

    def __init__(self, path: str | os.PathLike[str], data: bytes | None = None) -> None:
        """With `data`, `path` is only the name that errors give."""
        self.path = os.fspath(path)
        try:
            with open(path, "rb") if data is None else io.BytesIO(data) as file:
                text = io.TextIOWrapper(file, "utf-8-sig").read(MAX_CHARACTERS + 1)
        except UnicodeDecodeError:
            raise ValueError(f"{self.path} is not UTF-8 text; save it as UTF-8") from None
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"{self.path} is over the limit of {MAX_CHARACTERS >> 20} MB")
        self.lines = text.removesuffix("\n").split("\n")

    def error(self, line: int, problem: str) -> ValueError:
        return ValueError(f"{self.path}, line {line}: {problem}")

    def records(self, names: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row] | None:
        """The columns called `names` and `optional`, or None if no header has all of `names`.

        The cells of an optional column that the file lacks are empty.
        """
        for index, line in enumerate(self.lines[:MAX_TITLE_LINES]):
            for separator in _SEPARATORS:
                header = [_column_name(cell) for cell in _split(line, separator)]
                if set(names) <= set(header):
                    return self._select(names, optional, Row(index + 1, header, separator))
        return None

    def numeric_rows(self, widths: Collection[int]) -> list[Row]:
        """Rows of numbers with no header. The separator may change from one line to the next."""
        rows: list[Row] = []
        titles: list[tuple[int, str]] = []
        for number, line in enumerate(self.lines, start=1):
            if not line.strip(_SEPARATORS + '"\u00a0') or _COMMENT.match(line):
                continue
            row = _numeric_row(number, line, widths)
            if row:
                rows.append(row)
            elif rows or len(titles) == MAX_TITLE_LINES or _looks_like_data(line):
                counts = " or ".join(map(str, sorted(widths)))
                raise self.error(number, f"expected {counts} numbers, found {line[:60]!r}")
            else:
                titles.append((number, line))
        if rows and titles:
            # Column names that we do not know, such as x1,y1,x2,y2, may mean other quantities.
            number, line = titles[-1]
            if 1 < len(rows[0].cells) == len(_split(line, rows[0].separator)):
                raise self.error(number, f"unknown column names {line[:60]!r}")
        return rows

    def numbers(self, rows: Sequence[Row], columns: slice = slice(None)) -> list[list[float]]:
        """Those cells as floats. The cells together settle whether the decimal mark is . or ,"""
        cells = {cell for row in rows for cell in row.cells[columns]}
        certain = [c for c in cells if _PLAIN.fullmatch(c) and not _EITHER.fullmatch(c)]
        marks = {mark for mark in ".," if any(mark in cell for cell in certain)}
        return [[self._number(cell, row, marks) for cell in row.cells[columns]] for row in rows]

    def _number(self, cell: str, row: Row, marks: set[str]) -> float:
        either = _EITHER.fullmatch(cell)
        if either and {either[1]} != (marks or {"," if row.separator == ";" else "."}):
            whole, fraction = cell.replace(either[1], ""), cell + "0"
            raise self.error(row.line, f"{cell!r} is ambiguous; write {whole} or {fraction}")
        if _PLAIN.fullmatch(cell):
            return float(cell.replace(",", "."))
        if grouped := _GROUPED.fullmatch(cell):
            return float(cell.replace(grouped[1], "").replace(",", "."))
        raise self.error(row.line, f"{cell[:60]!r} is not a number" if cell else "a cell is empty")

    def _select(self, names: Sequence[str], optional: Sequence[str], header: Row) -> Iterator[Row]:
        wanted, width = (*names, *optional), len(header.cells)
        for name in wanted:
            if header.cells.count(name) > 1:
                raise self.error(header.line, f"two columns are called {name!r}")
        columns = [header.cells.index(name) if name in header.cells else width for name in wanted]
        # An optional cell may excuse empty ones, so such a row need only reach that cell.
        needed = min(max(columns[: len(names)]), *columns[len(names) :], width)
        for line, raw in self._cells(header):
            cells = _tidy(raw)
            if not cells or [_column_name(cell) for cell in cells] == header.cells:
                continue
            if len(raw) <= needed or len(cells) > width:
                raise self.error(line, f"{len(cells)} cells under a header of {width} columns")
            cells += [""] * (width + 1 - len(cells))
            yield Row(line, [cells[column] for column in columns], header.separator)

    def _cells(self, header: Row) -> Iterator[tuple[int, list[str]]]:
        """The rows under the header, each with its first line. A quoted cell may span several."""
        body = (line.strip(" ") + "\n" for line in self.lines[header.line :])
        reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True)
        unclosed = 'a quote (") is not closed, and would swallow the rows after it'
        line = header.line + 1
        try:
            for raw in reader:
                last = header.line + reader.line_num
                for text in self.lines[line:last]:
                    cells = _split(text.replace('"', ""), header.separator)
                    if sum(map(_is_number, cells)) >= 2:
                        raise self.error(line, unclosed)
                yield line, raw
                line = last + 1
        except csv.Error as error:
            spans = header.line + reader.line_num > line
            raise self.error(line, unclosed if spans else str(error)) from None


def _column_name(cell: str) -> str:
    name = cell.lstrip("# ").lower()
    return _SYNONYMS.get(name, name)


def _tidy(cells: list[str]) -> list[str]:
    """Without padding, and without the empty cells that spreadsheets add at the end of a row."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _split(line: str, separator: str) -> list[str]:
    try:
        return _tidy(
            next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        )
    except csv.Error:
        return []


def _is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def _numeric_row(number: int, line: str, widths: Collection[int]) -> Row | None:
    # Last comes a loose split, for lines that mix commas, tabs and spaces.
    present = [separator for separator in _SEPARATORS if separator in line] or [","]
    attempts = [(line, separator) for separator in present]
    attempts.append((re.sub(r"\s+", " ", line), " "))
    if not re.search(r"\d,\d", line):
        attempts.append((re.sub(r"[\s,]+", " ", line), " "))
    for text, separator in attempts:
        cells = _split(text, separator)
        while cells and not cells[0]:
            del cells[0]
        if len(cells) == 1 and re.search("[, ]", cells[0]):
            continue  # 100,200,300 is a row of three, not one number in groups
        if len(cells) in widths and all(map(_is_number, cells)):
            return Row(number, cells, separator)
    return None


def _looks_like_data(line: str) -> bool:
    """Tells a damaged first row, which must not be passed over, from a title."""
    words = re.findall(r'[^\s,;|"]+', line)
    return 2 * sum(map(_is_number, words)) > len(words) or (
        len(words) >= 4 and all(re.search(r"\d", word) for word in words)
    )
