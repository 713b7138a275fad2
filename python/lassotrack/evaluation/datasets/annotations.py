"""The kinds of annotation file that the benchmarks share: boxes, labels, names and attributes."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from lassotrack.evaluation.datasets.benchmark import Benchmark, Boxes, Flags
from lassotrack.evaluation.datasets.sequence import Entry, Sequence
from lassotrack.formats.boxes import read_boxes
from lassotrack.formats.table import Table

ATTRIBUTE_NAMES = {
    "ARC": "aspect ratio change",
    "BC": "background clutter",
    "CM": "camera motion",
    "DEF": "deformation",
    "FM": "fast motion",
    "FOC": "full occlusion",
    "IPR": "in-plane rotation",
    "IV": "illumination variation",
    "LR": "low resolution",
    "MB": "motion blur",
    "OCC": "occlusion",
    "OPR": "out-of-plane rotation",
    "OV": "out of view",
    "POC": "partial occlusion",
    "SOB": "similar object",
    "SV": "scale variation",
    "VC": "viewpoint change",
}

_GROUNDTRUTH = re.compile(r"groundtruth\.(txt|csv)", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d+)(\.0*(e\+0+)?)?", re.IGNORECASE)  # also as numpy.savetxt has it


def groundtruth_entries(folder: Path, load: Callable[[Path], Sequence]) -> list[Entry]:
    """The sequence of a folder that has a `groundtruth.txt`, which is passed to `load`."""
    return [
        Entry(folder.name, folder, partial(read_attributes, folder), partial(load, path))
        for path in sorted(folder.iterdir())
        if _GROUNDTRUTH.fullmatch(path.name)
    ]


def read_truth(path: Path, benchmark: Benchmark) -> Boxes:
    truth = read_boxes(path, benchmark.origin, vot=benchmark.vot_regions)
    if not len(truth):
        raise ValueError(f"{path} holds no boxes")
    return truth


def read_labels(path: Path, count: int) -> Flags:
    """Which of a file's `count` whole numbers, in one row or one column, are above zero.

    Lines of text above them are passed over: a label lost among those shows in the count.
    """
    table = Table(path)
    labels: list[bool] = []
    for line, text in enumerate(table.lines, start=1):
        numbers = {word: _WHOLE_NUMBER.fullmatch(word) for word in _words(text)}
        if all(numbers.values()):
            labels += [float(word) > 0 for word in _words(text)]
        elif labels or not re.search(r"[^\W\d]{2}", text):
            word = next(word for word, match in numbers.items() if not match)
            raise table.error(line, f"{word[:60]!r} is not a whole number")
    if len(labels) != count:
        raise ValueError(f"{path} has {len(labels)} labels where {count} are needed")
    return np.array(labels)


def read_names(path: Path) -> list[str]:
    names = (line.strip(' \t\u00a0,;|"') for line in Table(path).lines)
    return list(dict.fromkeys(name for name in names if name and not name.startswith("#")))


def read_attributes(folder: Path) -> tuple[str, ...]:
    if not (path := folder / "attributes.txt").is_file():
        return ()
    # An unreadable character here costs one label its spelling, not the dataset its evaluation.
    words = _words(path.read_text(encoding="utf-8-sig", errors="replace"))
    return tuple(dict.fromkeys(w.upper() if w.upper() in ATTRIBUTE_NAMES else w for w in words))


def _words(text: str) -> list[str]:
    return re.findall(r'[^\s,;|"]+', text)
