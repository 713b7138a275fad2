"""Sequences that have a folder each: OTB, VOT, GOT-10k, LaSOT and plain folders."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from lassotrack.evaluation.datasets import otb
from lassotrack.evaluation.datasets.clips import locate_clip
from lassotrack.evaluation.datasets.sequence import (
    ATTRIBUTE_NAMES,
    GOT10K,
    LASOT,
    OTB,
    PLAIN,
    VOT,
    Benchmark,
    Boxes,
    Entry,
    Flags,
    Sequence,
)
from lassotrack.formats.boxes import read_boxes
from lassotrack.formats.table import Table

_OTB_FILE = re.compile(r"groundtruth_rect(?:[._-](\d+))?\.(?:txt|csv)", re.IGNORECASE)
_OTHER_FILE = re.compile(r"groundtruth\.(txt|csv)", re.IGNORECASE)
_NOT_BOXES = {"attributes", "cfg", "info", "license", "list", "nlp", "notes", "readme"}
_LASOT_LABELS = ("full_occlusion.txt", "out_of_view.txt")
_GOT10K_LABELS = ("cover.label", "absence.label")


def benchmark_entries(folder: Path) -> list[Entry]:
    """The targets of a folder whose box files have a benchmark's names."""
    files = sorted(folder.iterdir())
    numbered = [(match[1], path) for path in files if (match := _OTB_FILE.fullmatch(path.name))]
    if len(numbered) > 1:  # Human4 has an empty file for a target that was withdrawn
        numbered = [pair for pair in numbered if pair[1].read_bytes().strip()] or numbered
    if numbered:
        return [_otb_entry(folder.name + (f"-{n}" if n else ""), path) for n, path in numbered]
    load = _load_vot
    if any((folder / name).exists() for name in _LASOT_LABELS):
        load = _load_lasot
    elif any((folder / name).exists() for name in _GOT10K_LABELS):
        load = _load_got10k
    return [
        Entry(folder.name, folder, _attributes(folder), partial(load, path))
        for path in files
        if _OTHER_FILE.fullmatch(path.name)
    ]


def plain_box_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in (".txt", ".csv", ".tsv")
        and path.stem.lower() not in _NOT_BOXES
        and not path.name.startswith(".")
    )


def plain_entry(folder: Path) -> Entry:
    return Entry(folder.name, folder, _attributes(folder), partial(_load_plain, folder))


def read_truth(path: Path, benchmark: Benchmark) -> Boxes:
    truth = read_boxes(path, benchmark.origin, vot=benchmark is VOT)
    if not len(truth):
        raise ValueError(f"{path} holds no boxes")
    return truth


def read_labels(path: Path, count: int) -> Flags:
    """Which of a file's `count` whole numbers, in one row or one column, are above zero."""
    table = Table(path)
    labels: list[bool] = []
    for number, line in enumerate(table.lines, start=1):
        for word in _words(line):
            if not word.isdecimal():
                raise table.error(number, f"{word[:60]!r} is not a whole number")
            labels.append(int(word) > 0)
    if len(labels) != count:
        raise ValueError(f"{path} has {len(labels)} labels where {count} are needed")
    return np.array(labels)


def _words(text: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', text)


def _attributes(folder: Path) -> tuple[str, ...]:
    if not (path := folder / "attributes.txt").is_file():
        return ()
    # An unreadable character here costs one label its spelling, not the dataset its evaluation.
    words = _words(path.read_text(encoding="utf-8-sig", errors="replace"))
    return tuple(dict.fromkeys(w.upper() if w.upper() in ATTRIBUTE_NAMES else w for w in words))


def _otb_entry(name: str, path: Path) -> Entry:
    facts = otb.facts(name)
    attributes = _attributes(path.parent) or (facts.attributes if facts else ())
    return Entry(name, path.parent, attributes, partial(_load_otb, path, facts))


def _load_otb(path: Path, facts: otb.Facts | None) -> Sequence:
    truth = read_truth(path, OTB)
    rows = len(truth)
    if facts is None or rows not in (len(facts.annotated), len(facts.scored)):
        return Sequence(OTB, truth, partial(locate_clip, path.parent, rows))
    skip = rows - len(facts.scored)  # 0 in a copy that is already trimmed to the scored frames
    clip = partial(locate_clip, path.parent, rows, skip=skip, numbers=facts.scored)
    no_start = np.isin(facts.scored, [frame for frames in facts.no_start for frame in frames])
    return Sequence(OTB, truth[skip:], clip, no_start=no_start)


def _load_vot(path: Path) -> Sequence:
    truth = read_truth(path, VOT)
    return Sequence(VOT, truth, partial(locate_clip, path.parent, len(truth)))


def _load_lasot(path: Path) -> Sequence:
    truth = read_truth(path, LASOT)
    occluded, outside = (read_labels(path.with_name(name), len(truth)) for name in _LASOT_LABELS)
    clip = partial(locate_clip, path.parent, len(truth))
    return Sequence(LASOT, truth, clip, hidden=occluded | outside)


def _load_got10k(path: Path) -> Sequence:
    truth = read_truth(path, GOT10K)
    cover, absence = (path.with_name(name) for name in _GOT10K_LABELS)
    hidden = ~read_labels(cover, len(truth)) if cover.exists() else read_labels(absence, len(truth))
    size = None
    if (meta := path.with_name("meta_info.ini")).exists():
        found = re.search(r"^resolution\D+(\d+)\D+(\d+)", "\n".join(Table(meta).lines), re.M)
        size = (int(found[1]), int(found[2])) if found else None
    clip = partial(locate_clip, path.parent, len(truth))
    return Sequence(GOT10K, truth, clip, hidden=hidden, image_size=size)


def _load_plain(folder: Path) -> Sequence:
    if not folder.is_dir():
        raise ValueError(f"{folder} is listed in list.txt, but is missing")
    files = plain_box_files(folder)
    if len(files) != 1:
        found = ", ".join(path.name for path in files) or "none"
        raise ValueError(f"{folder} needs one box file, such as groundtruth.txt; found {found}")
    truth = read_truth(files[0], PLAIN)
    return Sequence(PLAIN, truth, partial(locate_clip, folder, len(truth)))
