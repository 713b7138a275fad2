"""The runs that OTB's three protocols ask for on a sequence (Wu, Lim and Yang, CVPR 2013)."""

import math
from dataclasses import dataclass

import numpy as np

from lassotrack.evaluation.datasets.benchmark import has_box
from lassotrack.evaluation.datasets.sequence import Sequence
from lassotrack.geometry import Box

PROTOCOLS = ("ope", "tre", "sre")

_TRE_STARTS = 20
_TRE_SHORTEST = 20


@dataclass(frozen=True)
class Trial:
    """One run, from `box` on frame `start` up to, not including, frame `stop`."""

    label: str  # empty for the one run of OPE
    start: int
    stop: int
    box: Box
    clipped: bool = False

    @property
    def frames(self) -> slice:
        return slice(self.start, self.stop)

    def first_box(self, height: int, width: int) -> Box:
        if not self.clipped:
            return self.box
        # As in the toolkit, a box that is over the left or top edge moves and keeps its size.
        x, y = max(self.box[0], 0.0), max(self.box[1], 0.0)
        return x, y, min(self.box[2], width - x), min(self.box[3], height - y)


def plan_trials(sequence: Sequence, protocol: str, max_frames: int | None = None) -> list[Trial]:
    stop = min(len(sequence), max_frames or len(sequence))
    present = np.flatnonzero((has_box(sequence.truth) & ~sequence.absent)[:stop])
    if not len(present):
        raise ValueError("no frame has a box to start from")

    def truth(frame: int) -> Box:
        x, y, w, h = sequence.truth[frame].tolist()
        return x, y, w, h

    first = int(present[0])
    if protocol == "ope":
        return [Trial("", first, stop, truth(first))]
    if protocol == "sre":
        boxes = _perturbed(truth(first)).items()
        return [Trial(f"sre-{label}", first, stop, box, clipped=True) for label, box in boxes]
    starts = enumerate(_tre_starts(sequence, stop), start=1)
    return [Trial(f"tre-{number:02}", start, stop, truth(start)) for number, start in starts]


def _tre_starts(sequence: Sequence, stop: int) -> list[int]:
    allowed = sequence.valid if sequence.no_start is None else sequence.valid & ~sequence.no_start
    frames = np.flatnonzero(allowed[: max(stop - _TRE_SHORTEST + 1, 0)]).tolist()
    if not frames:
        raise ValueError(f"TRE needs a frame to start from with {_TRE_SHORTEST} frames left")
    # MATLAB's [floor(1 : E/19 : E), E], counted from 0 and in whole numbers.
    count, steps = len(frames), _TRE_STARTS - 1
    places = [k * count // steps for k in range((count - 1) * steps // count + 1)]
    return [frames[place] for place in [*places, count - 1]]


def _perturbed(box: Box) -> dict[str, Box]:
    """Four shifts, four corners moved outward, and four scales, rounded as the toolkit does."""
    x, y, w, h = box
    dx, dy = math.ceil(0.1 * w), math.ceil(0.1 * h)
    # MATLAB rounds halves away from zero, and its coordinates count from 1.
    left, top = _round(x + 1 - 0.1 * w) - 1, _round(y + 1 - 0.1 * h) - 1
    right, bottom = _round(x + w + 0.1 * w), _round(y + h + 0.1 * h)
    boxes = {
        "left": (x - dx, y, w, h),
        "right": (x + dx, y, w, h),
        "up": (x, y - dy, w, h),
        "down": (x, y + dy, w, h),
        "top-left": (left, top, x + w - left, y + h - top),
        "top-right": (x, top, right - x, y + h - top),
        "bottom-left": (left, y, x + w - left, bottom - y),
        "bottom-right": (x, y, right - x, bottom - y),
    }
    for scale in (0.8, 0.9, 1.1, 1.2):
        left = _round(x + 1 + w / 2 - scale * w / 2) - 1
        top = _round(y + 1 + h / 2 - scale * h / 2) - 1
        boxes[f"scale-{scale}"] = (left, top, _round(scale * w), _round(scale * h))
    return boxes


def _round(value: float) -> float:
    return math.copysign(math.floor(abs(value) + 0.5), value)
