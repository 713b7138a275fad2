"""Folders of a tracker's boxes, in the benchmark's own coordinates: reading and writing."""

import re
from pathlib import Path

import numpy as np

from lassotrack.evaluation.datasets.otb import name_key
from lassotrack.evaluation.datasets.sequence import GOT10K, VOT, Sequence, has_box
from lassotrack.evaluation.running.protocols import Trial
from lassotrack.evaluation.running.runs import Outcome
from lassotrack.evaluation.running.store import replace_file
from lassotrack.evaluation.scoring.measures import Track
from lassotrack.formats.boxes import format_boxes, read_boxes


class ResultFolder:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder of results, <sequence>.txt")
        self.folder = folder
        self._files = {name_key(path.name): path for path in sorted(folder.iterdir())}

    def read(self, name: str, sequence: Sequence, trial: Trial) -> Outcome:
        try:
            return self._read(self._find(name, trial), sequence, trial)
        except (ValueError, OSError) as error:
            return str(error)

    def _find(self, name: str, trial: Trial) -> Path:
        usual = self.folder / _file_name(name, trial)
        places = [usual, self._files.get(name_key(usual.name))]
        if not trial.label:  # as the GOT-10k and VOT toolkits write them
            places.append(self.folder / name / f"{name}_001.txt")
        if name_key(name) == name_key("Human4"):
            places.append(self._files.get(name_key(_file_name("Human4", trial))))
        for path in places:
            if path and path.is_file():
                return path
        raise ValueError(f"{usual} is missing")

    def _read(self, path: Path, sequence: Sequence, trial: Trial) -> Track:
        benchmark, rows = sequence.benchmark, len(sequence) - trial.start
        boxes = read_boxes(path, benchmark.origin, vot=benchmark is VOT, frames=rows)
        if not trial.label and len(boxes) == len(sequence):
            boxes = boxes[trial.start :]
        if len(boxes) not in (rows, trial.stop - trial.start):
            raise ValueError(f"{path} has {len(boxes)} rows, but the run has {rows} frames")
        boxes = boxes[: trial.stop - trial.start]
        return Track(boxes, has_box(boxes))


def folder_name(tracker: str) -> str:
    """A tracker's name, with whatever some file system would refuse or obey replaced."""
    return re.sub(r"[^\w+=,.-]|^\.|\.$", "_", tracker)[:200]


def write_track(
    folder: Path, name: str, sequence: Sequence, trial: Trial, outcome: Outcome
) -> None:
    """For a failed run, an earlier file is set aside: it would pass for this run's."""
    text = times = None
    if isinstance(outcome, Track):
        text = format_boxes(outcome.boxes, sequence.benchmark.origin)
        times = "".join(f"{seconds:.8f}\n" for seconds in np.asarray(outcome.seconds).tolist())
    files = {folder / _file_name(name, trial): text}
    if sequence.benchmark is GOT10K and not trial.label:
        files[folder / name / f"{name}_001.txt"] = text
        files[folder / name / f"{name}_time.txt"] = times
    for path, content in files.items():
        if content is not None:
            replace_file(path, content.encode())
        elif path.exists():
            path.replace(path.with_suffix(".earlier"))


def _file_name(name: str, trial: Trial) -> str:
    return f"{name}.{trial.label}.txt" if trial.label else f"{name}.txt"
