"""How well a tracker tells whether its target is in view."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lassotrack.evaluation.datasets.benchmark import Flags
from lassotrack.evaluation.running.runs import Values


@dataclass(frozen=True, eq=False)
class Visibility:
    """On one sequence. The default is a failure's."""

    # Frames counted by [the target is there, the tracker says so].
    counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros((2, 2), np.int64))
    tracking_precision: float = 0.0
    tracking_recall: float = 0.0


def score_visibility(present: Flags, visible: Flags, overlaps: Values) -> Visibility:
    """With VOT-LT's precision and recall (Lukežič et al., 2018), at the tracker's own decision.

    They are the overlap on the frames called visible, over the number of those frames and over
    the number with a target. As in the VOT toolkit, reporting nothing has a precision of 1.
    """
    counts = np.bincount(2 * present + visible, minlength=4).reshape(2, 2)
    earned = float(overlaps[present & visible].sum())
    precision = earned / int(visible.sum()) if visible.any() else 1.0
    return Visibility(counts, precision, _ratio(earned, int(present.sum())))


def visibility_measures(sequences: list[Visibility]) -> dict[str, float] | None:
    """None if the target is never absent. The flag's measures pool frames; VOT-LT's do not."""
    (found_absent, false_visible), (missed, found) = np.sum([s.counts for s in sequences], axis=0)
    if not found_absent + false_visible:
        return None
    precision = float(np.mean([s.tracking_precision for s in sequences]))
    recall = float(np.mean([s.tracking_recall for s in sequences]))
    return {
        "precision": _ratio(found, found + false_visible),
        "recall": _ratio(found, found + missed),
        "absent_recall": _ratio(found_absent, found_absent + false_visible),
        "tracking_precision": precision,
        "tracking_recall": recall,
        "f_score": _ratio(2 * precision * recall, precision + recall),
    }


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
