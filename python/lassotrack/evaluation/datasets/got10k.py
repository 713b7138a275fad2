"""GOT-10k (Huang, Zhao and Huang, TPAMI 2021): `<name>/groundtruth.txt` beside `cover.label`."""

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lassotrack.evaluation.datasets.annotations import groundtruth_entries, read_labels, read_truth
from lassotrack.evaluation.datasets.benchmark import Benchmark, Boxes, Flags, FrameRules, has_box
from lassotrack.evaluation.datasets.clips import locate_clip
from lassotrack.evaluation.datasets.sequence import Entry, Sequence
from lassotrack.formats.boxes import format_boxes
from lassotrack.formats.table import Table

_LABELS = ("cover.label", "absence.label")


@dataclass(frozen=True)
class Got10k(Benchmark):
    """Its toolkit scores each frame with cover above 0 after the first; an empty row is a miss."""

    image_size: tuple[int, int] | None = None  # width and height

    scores_first_frame = False
    reports_pooled_frames = True

    def frame_rules(self, truth: Boxes, hidden: Flags) -> FrameRules:
        present = np.isfinite(truth).all(axis=1) & ~hidden
        rules = super().frame_rules(truth, hidden)
        return rules._replace(absent=~present, counted=present, repeats=np.zeros_like(present))

    def bounded(self, boxes: Boxes) -> Boxes:
        """Clipped in the files' coordinates: the corner moves in, and then the size shrinks."""
        if self.image_size is None:
            return boxes
        size = np.array(self.image_size)
        corner = np.clip(boxes[:, :2] + self.origin, 0, size)
        return np.hstack([corner, np.clip(boxes[:, 2:], 0, size - corner)])

    def toolkit_files(
        self, name: str, boxes: Boxes, seconds: NDArray[np.float64]
    ) -> dict[str, str]:
        # One NaN would make the toolkit's average NaN.
        numbers = np.where(has_box(boxes)[:, None], boxes, [-self.origin, -self.origin, 0, 0])
        return {
            f"{name}/{name}_001.txt": format_boxes(numbers, self.origin),
            f"{name}/{name}_time.txt": "".join(f"{value:.8f}\n" for value in seconds.tolist()),
        }


GOT10K = Got10k("GOT-10k", origin=1)


def entries(folder: Path) -> list[Entry]:
    is_labelled = any((folder / name).exists() for name in _LABELS)
    return groundtruth_entries(folder, _load) if is_labelled else []


def _load(path: Path) -> Sequence:
    truth = read_truth(path, GOT10K)
    cover, absence = (path.with_name(name) for name in _LABELS)
    hidden = ~read_labels(cover, len(truth)) if cover.exists() else read_labels(absence, len(truth))
    meta = path.with_name("meta_info.ini")
    benchmark = replace(GOT10K, image_size=_resolution(meta)) if meta.exists() else GOT10K
    return Sequence(benchmark, truth, partial(locate_clip, path.parent, len(truth)), hidden=hidden)


def _resolution(path: Path) -> tuple[int, int]:
    for line in Table(path).lines:
        if found := re.fullmatch(r'[\s"]*resolution\D+([1-9]\d*)\D+([1-9]\d*)\D*', line, re.I):
            return int(found[1]), int(found[2])
    raise ValueError(f"{path} needs a line such as 'resolution: (1280, 720)' to clip boxes by")
