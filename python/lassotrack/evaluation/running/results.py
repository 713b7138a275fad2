"""Folders of a tracker's boxes, in the benchmark's own coordinates: reading and writing.

A lost tracker's best guess is still a box, so `<sequence>.visible` holds a 0 or 1 for each row of
`<sequence>.txt` wherever the rows alone do not tell when the target was reported as seen.
"""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from lassotrack.evaluation.datasets import vot
from lassotrack.evaluation.datasets.annotations import read_labels
from lassotrack.evaluation.datasets.benchmark import has_box
from lassotrack.evaluation.datasets.otb import name_key
from lassotrack.evaluation.datasets.sequence import Sequence
from lassotrack.evaluation.files import write_file
from lassotrack.evaluation.running.protocols import Trial
from lassotrack.evaluation.running.runs import Outcome, Track
from lassotrack.formats.boxes import format_boxes, read_boxes

Seed = int | None  # None for results whose seed is not known

_NO_TRACK = Track(np.empty((0, 4)), np.empty(0, bool), np.empty(0))


class ResultFolder:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder of results, <sequence>.txt")
        self.folder = folder
        self._children = {name_key(path.name): path for path in sorted(folder.iterdir())}

    def holds_any(self, runs: Collection[tuple[str, Trial]]) -> bool:
        """Whether there is a file for any of these trials, each given with its sequence's name."""
        return any(self._files(*run) for run in runs)

    def seed_folders(self, runs: Collection[tuple[str, Trial]]) -> dict[Seed, "ResultFolder"]:
        """The `seed-N` folders in this one that hold any of those runs."""
        names = ((re.fullmatch(r"seed-(\d+)", p.name), p) for p in self._children.values())
        folders = {int(found[1]): ResultFolder(p) for found, p in names if found and p.is_dir()}
        return {seed: folders[seed] for seed in sorted(folders) if folders[seed].holds_any(runs)}

    def read(self, name: str, sequence: Sequence, trial: Trial) -> list[Outcome]:
        """One outcome for each repetition of the trial."""
        try:
            tracks: list[Outcome] = [_read(p, sequence, trial) for p in self._files(name, trial)]
        except vot.UnsupportedResults:
            raise
        except (ValueError, OSError) as error:
            return [str(error)]
        return tracks or [f"{self.folder / _file_name(name, trial)} is missing"]

    def _files(self, name: str, trial: Trial) -> list[Path]:
        names = [name, "Human4"] if name_key(name) == name_key("Human4") else [name]
        places = [self.folder / _file_name(name, trial)]
        places += filter(None, (self._children.get(name_key(_file_name(n, trial))) for n in names))
        single = [path for path in places if path.is_file()][:1]
        if trial.label:
            return single
        # The GOT-10k and VOT toolkits write <name>/<name>_001.txt, <name>_002.txt and so on.
        nested = sorted((self.folder / name).iterdir()) if (self.folder / name).is_dir() else []
        pattern = re.compile(rf"{re.escape(name)}_\d{{3}}\.txt", re.IGNORECASE)
        repetitions = [path for path in nested if pattern.fullmatch(path.name)]
        if not single and not repetitions:
            beside = self._children.get(name_key(f"{name}.bin"))
            vot.check_result_names(name, [beside] if beside else nested)
        return repetitions if len(repetitions) > 1 else single or repetitions


def write_track(
    folder: Path, name: str, sequence: Sequence, trial: Trial, outcome: Outcome
) -> None:
    """For a failed run, earlier files are set aside: they would pass for this run's."""
    path, benchmark = folder / _file_name(name, trial), sequence.benchmark
    flags = path.with_suffix(".visible")
    track = outcome if isinstance(outcome, Track) else _NO_TRACK
    files = {path: format_boxes(track.boxes, benchmark.origin)}
    if not trial.label:
        copies = benchmark.toolkit_files(name, track.boxes, np.asarray(track.seconds))
        files |= {folder / place: text for place, text in copies.items()}
    if track is _NO_TRACK:
        for earlier in filter(Path.exists, files):
            earlier.replace(earlier.with_suffix(".earlier"))
        if flags.exists():
            flags.replace(flags.with_suffix(".visible.earlier"))
        return
    if np.array_equal(track.visible, has_box(track.boxes)):
        flags.unlink(missing_ok=True)
    else:
        files[flags] = "".join(f"{seen:d}\n" for seen in track.visible.tolist())
    for place, text in files.items():
        write_file(place, text.encode())


def _read(path: Path, sequence: Sequence, trial: Trial) -> Track:
    benchmark, rows = sequence.benchmark, len(sequence) - trial.start
    regions = vot.check_one_pass(path) or benchmark.vot_regions
    boxes = read_boxes(path, benchmark.origin, vot=regions, frames=rows)
    visible = has_box(boxes)
    if (flags := path.with_suffix(".visible")).exists():
        visible &= read_labels(flags, len(boxes))
    count = min(len(boxes), len(sequence)) if benchmark.trims_results else len(boxes)
    first = trial.start if not trial.label and count == len(sequence) else 0
    if count - first not in (rows, trial.stop - trial.start):
        raise ValueError(f"{path} has {len(boxes)} rows, but the run has {rows} frames")
    run = slice(first, first + trial.stop - trial.start)
    return Track(boxes[run], visible[run])


def _file_name(name: str, trial: Trial) -> str:
    return f"{name}.{trial.label}.txt" if trial.label else f"{name}.txt"
