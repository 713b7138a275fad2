"""Scores for one sequence, by the rules of its benchmark."""

from dataclasses import dataclass, field

import numpy as np

from lassotrack.evaluation.datasets.benchmark import Boxes, Flags, has_box
from lassotrack.evaluation.datasets.sequence import Sequence
from lassotrack.evaluation.running.protocols import Trial
from lassotrack.evaluation.running.runs import Track, Values
from lassotrack.evaluation.scoring.visibility import Visibility, score_visibility
from lassotrack.geometry import iou

# MATLAB builds 0:0.05:1 from both ends, and overlaps do land exactly on these values.
OVERLAP_THRESHOLDS = np.array([i * 0.05 if i <= 10 else 1 - (20 - i) * 0.05 for i in range(21)])
ERROR_THRESHOLDS = np.arange(51.0)
NORMALIZED_THRESHOLDS = ERROR_THRESHOLDS / 100
PRECISION_PLACE = 20  # where both precision curves are quoted: at 20 px, and at 0.2


@dataclass(frozen=True, eq=False)
class Score:
    """One tracker and seed on one sequence, its runs pooled. The default is a failure's."""

    success: Values = field(default_factory=lambda: np.zeros_like(OVERLAP_THRESHOLDS))
    precision: Values = field(default_factory=lambda: np.zeros_like(ERROR_THRESHOLDS))
    normalized_precision: Values = field(default_factory=lambda: np.zeros_like(ERROR_THRESHOLDS))
    mean_overlap: float = 0.0
    center_error: float = np.nan
    overlap_sum: float = 0.0
    counted: int = 0  # the frames behind the curves
    frames: int = 0
    seconds: float = 0.0
    visibility: Visibility = field(default_factory=Visibility)


def scored_boxes(sequence: Sequence, trial: Trial, track: Track) -> Boxes:
    """The first row becomes the truth. A row with no box repeats the row before, or is NaN."""
    boxes = np.where(has_box(track.boxes)[:, None], track.boxes, np.nan)
    own = has_box(boxes) | ~sequence.rules.repeats[trial.frames]
    if not has_box(boxes[:1]):
        boxes[0] = sequence.truth[trial.start]
    boxes = boxes[np.maximum.accumulate(np.where(own, np.arange(len(boxes)), 0))]
    boxes[0] = sequence.truth[trial.start]
    return boxes


def frame_overlaps(sequence: Sequence, trial: Trial, boxes: Boxes) -> Values:
    """Each frame's IoU: 0 where there is no box, and NaN where the truth is not valid."""
    overlaps = _overlaps(sequence, trial, boxes)
    return np.where(sequence.valid[trial.frames], overlaps, np.nan)


def counted_frames(sequence: Sequence, trial: Trial) -> Flags:
    counted = sequence.rules.counted[trial.frames].copy()
    counted[0] &= sequence.benchmark.scores_first_frame
    return counted


def score(sequence: Sequence, runs: list[tuple[Trial, Track]]) -> Score:
    pooled, reported = [], []
    for trial, track in runs:
        boxes = scored_boxes(sequence, trial, track)
        overlaps = _overlaps(sequence, trial, boxes)
        measured = np.vstack([overlaps, _center_errors(sequence, trial, boxes)])
        measured[:, ~sequence.valid[trial.frames]] = np.nan
        excused = sequence.rules.excused[trial.frames]
        pooled.append(np.vstack([measured, excused])[:, counted_frames(sequence, trial)])
        reported.append(np.array([~sequence.absent[trial.frames], track.visible, overlaps])[:, 1:])
    overlaps, errors, normalized, excused = np.concatenate(pooled, axis=1)
    if np.isnan(overlaps).all():
        raise ValueError("no frame has a valid box to score against")
    present, visible, visible_overlaps = np.concatenate(reported, axis=1)
    known_errors = errors[~np.isnan(errors)]
    return Score(
        success=(overlaps[:, None] > OVERLAP_THRESHOLDS).mean(axis=0),
        precision=_precision(errors, ERROR_THRESHOLDS, excused > 0),
        normalized_precision=_precision(normalized, NORMALIZED_THRESHOLDS, excused > 0),
        mean_overlap=float(np.nanmean(overlaps)),
        center_error=float(known_errors.mean()) if len(known_errors) else np.nan,
        overlap_sum=float(np.nansum(overlaps)),
        counted=len(overlaps),
        frames=sum(len(track.boxes) for _, track in runs),
        seconds=sum(float(track.seconds.sum()) for _, track in runs if track.seconds is not None),
        visibility=score_visibility(present > 0, visible > 0, visible_overlaps),
    )


@np.errstate(all="ignore")  # a tracker that diverges gives huge boxes
def _overlaps(sequence: Sequence, trial: Trial, boxes: Boxes) -> Values:
    bounded = sequence.benchmark.bounded
    overlaps = np.nan_to_num(iou(bounded(boxes), bounded(sequence.truth[trial.frames])))
    # Rounding can lift a fractional box's IoU with itself above 1, the last threshold. The MATLAB
    # toolkits do not clip it, so others' figures include that for the first frame, which is the
    # truth in every run. Clipping the rest keeps a perfect run within that one frame of 20/21.
    overlaps[1:] = np.minimum(overlaps[1:], 1)
    return overlaps


@np.errstate(all="ignore")
def _center_errors(sequence: Sequence, trial: Trial, boxes: Boxes) -> Values:
    """In pixels, and in units of the true width and height (Müller et al., ECCV 2018).

    The arithmetic is that of LaSOT's toolkit, because errors do land exactly on its thresholds.
    """
    truth, origin = sequence.truth[trial.frames], sequence.benchmark.origin
    found, true = (b[:, :2] + origin + (b[:, 2:] - 1) / 2 for b in (boxes, truth))
    offsets = np.array([found - true, found / truth[:, 2:] - true / truth[:, 2:]])
    return np.asarray(np.sqrt((offsets**2).sum(axis=2)))


def _precision(errors: Values, thresholds: Values, excused: Flags) -> Values:
    return np.asarray(((errors[:, None] <= thresholds) | excused[:, None]).mean(axis=0))
