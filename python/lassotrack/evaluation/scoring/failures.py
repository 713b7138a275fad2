"""Where a tracker loses its target, and pictures of those frames."""

import base64
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lassotrack.evaluation.datasets.sequence import Boxes, Sequence
from lassotrack.evaluation.scoring.measures import Values

LOST_BELOW = 0.1
LOST_FOR = 5
FOUND_AT = 0.3

_PICTURE_WIDTH = 240


@dataclass(frozen=True)
class Picture:
    view: tuple[int, int, int, int]  # the part of the frame shown: x, y, w, h
    uri: str


def failure_starts(overlaps: Values) -> list[int]:
    """Where overlap falls under LOST_BELOW for LOST_FOR frames, or for the rest of the run.

    That failure lasts until overlap is back at FOUND_AT. Frames with no truth are passed over.
    """
    starts: list[int] = []
    low: list[int] = []
    lost = False
    for frame, overlap in enumerate(overlaps.tolist()):
        if lost:
            lost = not overlap >= FOUND_AT
        elif overlap >= LOST_BELOW:
            low = []
        elif overlap < LOST_BELOW:
            low.append(frame)
            if len(low) == LOST_FOR:
                starts.append(low[0])
                lost, low = True, []
    return starts + low[:1]


def pictures(sequence: Sequence, wanted: list[tuple[int, Boxes]]) -> list[Picture]:
    """For each frame, in order, a view of its boxes. Empty if the dataset is annotations alone."""
    found: list[Picture] = []
    if not wanted:
        return found
    import cv2

    with suppress(ValueError, OSError):
        images = sequence.clip().pick(frame for frame, _ in wanted)
        for image, (_, boxes) in zip(images, wanted, strict=True):
            x, y, w, h = view = _view(boxes, np.array(image.shape[1::-1]))
            size = _PICTURE_WIDTH, max(round(_PICTURE_WIDTH * h / w), 1)
            small = cv2.resize(image[y : y + h, x : x + w], size, interpolation=cv2.INTER_AREA)
            _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])
            text = base64.b64encode(jpeg.tobytes()).decode()
            found.append(Picture(view, f"data:image/jpeg;base64,{text}"))
    return found


def _view(boxes: Boxes, size: NDArray[np.int64]) -> tuple[int, int, int, int]:
    """A 4:3 window around the boxes, with as much again for context, inside the frame."""
    low = np.clip(boxes[:, :2], 0, size).min(axis=0)
    high = np.clip(boxes[:, :2] + boxes[:, 2:], 0, size).max(axis=0)
    shape = np.array([4, 3])
    extent = np.minimum(max(*(2 * (high - low) / shape), 40) * shape, size).astype(int)
    x, y = np.clip((low + high - extent) / 2, 0, size - extent).astype(int).tolist()
    return x, y, int(extent[0]), int(extent[1])
