"""A user's own clip: a video or images, and one box file of any name."""

from functools import partial
from pathlib import Path

from lassotrack.evaluation.datasets.annotations import read_attributes, read_truth
from lassotrack.evaluation.datasets.benchmark import Benchmark
from lassotrack.evaluation.datasets.clips import locate_clip
from lassotrack.evaluation.datasets.sequence import Entry, Sequence

PLAIN = Benchmark("plain", origin=0)

_NOT_BOXES = {"attributes", "cfg", "info", "license", "list", "nlp", "notes", "readme"}


def entry(folder: Path) -> Entry:
    return Entry(folder.name, folder, partial(read_attributes, folder), partial(_load, folder))


def box_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in (".txt", ".csv", ".tsv")
        and path.stem.lower() not in _NOT_BOXES
        and not path.name.startswith(".")
    )


def _load(folder: Path) -> Sequence:
    if not folder.is_dir():
        raise ValueError(f"{folder} is listed in list.txt, but is missing")
    files = box_files(folder)
    if len(files) != 1:
        found = ", ".join(path.name for path in files) or "none"
        raise ValueError(f"{folder} needs one box file, such as groundtruth.txt; found {found}")
    truth = read_truth(files[0], PLAIN)
    return Sequence(PLAIN, truth, partial(locate_clip, folder, len(truth)))
