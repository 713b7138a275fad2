"""The rules by which boxes are scored. A benchmark overrides those on which its toolkit differs."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
Flags = NDArray[np.bool_]


class FrameRules(NamedTuple):
    """How each frame of a sequence is scored."""

    absent: Flags  # the target is not there
    valid: Flags  # the tracker's box is compared with the truth
    counted: Flags  # in the curves' denominator: if not valid, it fails success and precision
    excused: Flags  # passes precision, though not valid
    repeats: Flags  # a result row with no box stands for the row before; elsewhere it is a miss


@dataclass(frozen=True)
class Benchmark:
    """The plain rules: every true box is scored, and frames with none are left out."""

    name: str
    origin: int  # the number that its files give to the first pixel

    #: Rows may be VOT's polygons, masks and status codes.
    vot_regions: ClassVar[bool] = False
    scores_first_frame: ClassVar[bool] = True
    #: Rows of a result file past the end of the truth are dropped, not refused.
    trims_results: ClassVar[bool] = False
    reports_normalized_precision: ClassVar[bool] = False
    #: The average overlap and success rates over the frames of all sequences are reported.
    reports_pooled_frames: ClassVar[bool] = False

    def frame_rules(self, truth: Boxes, hidden: Flags) -> FrameRules:
        """`hidden` marks the frames labelled absent, whatever their row of truth holds."""
        valid = has_box(truth) & ~hidden
        never = np.zeros_like(valid)
        return FrameRules(absent=~valid, valid=valid, counted=valid, excused=never, repeats=~never)

    def bounded(self, boxes: Boxes) -> Boxes:
        """The boxes whose overlap is taken in place of these."""
        return boxes

    def toolkit_files(
        self, name: str, boxes: Boxes, seconds: NDArray[np.float64]
    ) -> dict[str, str]:
        """By relative path, the text of further files that its toolkit reads for a one-pass run."""
        return {}


def has_box(boxes: Boxes) -> Flags:
    return np.asarray(np.isfinite(boxes).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1))
