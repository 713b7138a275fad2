"""Scores for one sequence, by the rules of the benchmarks' own toolkits."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lassotrack.evaluation.datasets.sequence import GOT10K, LASOT, Boxes, Flags, Sequence, has_box
from lassotrack.evaluation.running.protocols import Trial
from lassotrack.geometry import iou

Values = NDArray[np.float64]

# MATLAB builds 0:0.05:1 from both ends, and overlaps do land exactly on these values.
OVERLAP_THRESHOLDS = np.array([i * 0.05 if i <= 10 else 1 - (20 - i) * 0.05 for i in range(21)])
ERROR_THRESHOLDS = np.arange(51.0)
PRECISION_PIXELS = 20


@dataclass(frozen=True, eq=False)
class Track:
    """What a tracker gave on one trial: a row a frame, the first included."""

    boxes: Boxes
    visible: Flags
    seconds: Values | None = None  # inside init or update


@dataclass(frozen=True, eq=False)
class Score:
    """One tracker and seed on one sequence, its trials pooled. The default is a failure's."""

    success: Values = field(default_factory=lambda: np.zeros_like(OVERLAP_THRESHOLDS))
    precision: Values = field(default_factory=lambda: np.zeros_like(ERROR_THRESHOLDS))
    mean_overlap: float = 0.0
    center_error: float = np.nan
    frames: int = 0
    seconds: float = 0.0
    # Frames counted by [the target is there, the tracker says so].
    visibility: NDArray[np.int64] = field(default_factory=lambda: np.zeros((2, 2), np.int64))


def scored_boxes(sequence: Sequence, trial: Trial, track: Track) -> Boxes:
    """A row with no box repeats the row before, and then the first row becomes the truth."""
    boxes, present = track.boxes.copy(), has_box(track.boxes)
    if not present[0]:
        boxes[0] = sequence.truth[trial.start]
    boxes = boxes[np.maximum.accumulate(np.where(present, np.arange(len(boxes)), 0))]
    boxes[0] = sequence.truth[trial.start]
    return boxes


def frame_errors(sequence: Sequence, trial: Trial, track: Track) -> tuple[Values, Values]:
    """Each frame's overlap and centre error, with NaN where the truth is not valid."""
    valid = sequence.valid[trial.start : trial.stop]
    truth = sequence.truth[trial.start : trial.stop][valid]
    boxes = scored_boxes(sequence, trial, track)[valid]
    overlaps, errors = np.full((2, len(valid)), np.nan)
    with np.errstate(over="ignore", invalid="ignore"):  # a tracker that diverges gives huge boxes
        offsets = boxes[:, :2] + boxes[:, 2:] / 2 - (truth[:, :2] + truth[:, 2:] / 2)
        errors[valid] = np.sqrt((offsets**2).sum(axis=1))
        if sequence.image_size:
            boxes, truth = _bounded(boxes, sequence), _bounded(truth, sequence)
        overlaps[valid] = np.minimum(np.nan_to_num(iou(boxes, truth)), 1)
    return overlaps, errors


def score(sequence: Sequence, runs: list[tuple[Trial, Track]]) -> Score:
    pooled = []
    visibility = np.zeros((2, 2), np.int64)
    for trial, track in runs:
        overlaps, errors = frame_errors(sequence, trial, track)
        absent = sequence.absent[trial.start : trial.stop]
        counted = np.ones(len(overlaps), bool)
        if sequence.benchmark is GOT10K:
            counted = ~np.isnan(overlaps)
            counted[0] = False
        # A frame with no valid truth fails success and passes precision, but LaSOT fails its
        # absent frames on both.
        excused = np.isnan(overlaps) & ~(absent & (sequence.benchmark is LASOT))
        pooled.append(np.array([overlaps, errors, excused])[:, counted])
        np.add.at(visibility, ((~absent[1:]).astype(int), track.visible[1:].astype(int)), 1)
    overlaps, errors, excused = np.concatenate(pooled, axis=1)
    valid = ~np.isnan(overlaps)
    if not valid.any():
        raise ValueError("no frame has a valid box to score against")
    return Score(
        success=(overlaps[:, None] > OVERLAP_THRESHOLDS).mean(axis=0),
        precision=((errors[:, None] <= ERROR_THRESHOLDS) | (excused[:, None] > 0)).mean(axis=0),
        mean_overlap=float(overlaps[valid].mean()),
        center_error=float(errors[valid].mean()),
        frames=sum(len(track.boxes) for _, track in runs),
        seconds=sum(float(track.seconds.sum()) for _, track in runs if track.seconds is not None),
        visibility=visibility,
    )


def _bounded(boxes: Boxes, sequence: Sequence) -> Boxes:
    """GOT-10k's clipping, in its files' coordinates: the corner moves in, and then the size."""
    size = np.array(sequence.image_size)
    corner = np.clip(boxes[:, :2] + sequence.benchmark.origin, 0, size)
    return np.hstack([corner, np.clip(boxes[:, 2:], 0, size - corner)])
