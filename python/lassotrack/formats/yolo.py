"""Ultralytics' layout of a training set. Its rows have no room for a track id."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Self

from lassotrack.formats.rows import Row
from lassotrack.formats.training import (
    IMAGES,
    SIGNATURE,
    Changes,
    SetWriter,
    StoredSet,
    file_digest,
)
from lassotrack.formats.writer import Job

_INDEX, _LABELS = "data.yaml", "labels"


class YoloWriter(SetWriter):
    def __init__(self, folder: Path, job: Job) -> None:
        super().__init__(folder, job)
        (folder / _INDEX).write_bytes(_new_index(list(job.classes)).encode())

    def add(self, name: str, frame: int, rows: Sequence[Row]) -> None:
        job, lines = self._job, []
        for row, (x, y, w, h) in self._clipped(rows):
            # The sides are rounded down, so that no rounding takes an edge out of the picture.
            centre = f"{(x + w / 2) / job.width:.7f} {(y + h / 2) / job.height:.7f}"
            sides = f"{w / job.width - 2e-7:.7f} {h / job.height - 2e-7:.7f}"
            lines.append(f"{job.class_of(row.id)} {centre} {sides}\n")
        path = self._folder / _label_path(name)
        try:
            path.write_bytes("".join(lines).encode())
        except BaseException:
            path.unlink(missing_ok=True)
            raise


class YoloSet(StoredSet):
    FORMAT, WRITER, INDEX, FOLDERS = "yolo", YoloWriter, _INDEX, (IMAGES, _LABELS)

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._text, self.classes = "", []
        if (path := folder / _INDEX).exists():
            try:
                self._text = path.read_bytes().decode()
                self.classes = _names(self._text)
            except ValueError as error:
                raise ValueError(f"{path} does not say what the classes are: {error}") from None

    def digest(self, name: str) -> str | None:
        return file_digest(self.folder / _label_path(name))

    def holds(self, video: str) -> bool:
        return any((self.folder / _LABELS).rglob(f"{video}_*.txt"))

    def merged(self, new: Self, taken: Sequence[str], dropped: Collection[str]) -> Changes:
        changes: Changes = {}
        if len(new.classes) > len(self.classes):
            changes[_INDEX] = self._index_with(new.classes).encode()
        # Some releases of Ultralytics trust their cache while the files' sizes are unchanged.
        changes[f"{_LABELS}.cache"] = None
        changes |= dict.fromkeys(map(_label_path, dropped))
        return changes | {path: new.folder / path for path in map(_label_path, taken)}

    def _index_with(self, classes: list[str]) -> str:
        """The index with further classes at the end of its names, and otherwise to the letter."""
        if not (text := self._text):
            return _new_index(classes)
        entries = _entries(text)
        names = entries["names"]
        is_mapping = names.id == "mapping"
        last = names.value[-1][1] if is_mapping else names.value[-1]
        end = last.end_mark.index
        if names.flow_style:
            lead = ", "
        else:
            end += len(re.split(r"[\r\n]", text[end:], maxsplit=1)[0])
            lead = "\r\n" if "\r\n" in text else "\n"
            lead += " " * names.start_mark.column + "- " * (not is_mapping)
        added = "".join(
            lead + f"{n}: " * is_mapping + _quoted(classes[n])
            for n in range(len(self.classes), len(classes))
        )
        edits = [(end, end, added)]
        if count := entries.get("nc"):
            edits.append((count.start_mark.index, count.end_mark.index, str(len(classes))))
        for start, stop, replacement in sorted(edits, reverse=True):
            text = text[:start] + replacement + text[stop:]
        try:
            if _names(text) == classes:
                return text
        except ValueError:
            pass
        raise ValueError(f"add {classes[-1]!r} to the names in {self.folder / _INDEX} yourself")


def _label_path(name: str) -> str:
    return f"{_LABELS}/{name}.txt"


def _new_index(classes: Sequence[str]) -> str:
    names = "".join(f"  {n}: {_quoted(label)}\n" for n, label in enumerate(classes))
    return (
        f"# {SIGNATURE}. Frames of one video are too alike to validate on each other,\n"
        "# so point val at the pictures of another set, exported with the same --classes.\n"
        f"train: {IMAGES}\nval: {IMAGES}\nnames:\n{names}"
    )


def _quoted(text: str) -> str:
    """YAML reads a bare `no` as false, and `a: b` as a mapping."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'


def _entries(text: str) -> dict[str, Any]:
    """The index's values by their keys, as PyYAML's nodes, which know their place in the text."""
    import yaml  # type: ignore[import-untyped]

    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"{f'line {mark.line + 1}' if mark else 'it'} is not YAML") from None
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    return {key.value: value for key, value in pairs if key.id == "scalar"}


def _names(text: str) -> list[str]:
    names, nodes = _entries(text).get("names"), []
    if names and names.id == "sequence":
        nodes = names.value
    elif names and names.id == "mapping":
        numbered = {key.value: value for key, value in names.value if key.id == "scalar"}
        nodes = [numbered.get(str(n)) for n in range(len(names.value))]
    if not nodes or not all(node and node.id == "scalar" for node in nodes):
        raise ValueError("its names must be a list, or be numbered from 0 without a gap")
    return [node.value for node in nodes]
