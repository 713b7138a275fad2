"""Small views of single frames, to embed in the page."""

import base64
import io
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lassotrack.evaluation.datasets.benchmark import Boxes, has_box
from lassotrack.evaluation.datasets.sequence import Sequence
from lassotrack.media.depth import Display

_WIDTH = 240


@dataclass(frozen=True)
class Picture:
    view: tuple[int, int, int, int]  # the part of the frame shown: x, y, w, h
    uri: str


def pictures(sequence: Sequence, wanted: list[tuple[int, Boxes]]) -> list[Picture]:
    """For each frame, in order, a view of its boxes. Empty if the dataset is annotations alone."""
    found: list[Picture] = []
    if not wanted:
        return found
    display = Display()
    with suppress(ValueError, OSError):
        images = sequence.clip().pick(frame for frame, _ in wanted)
        for image, (_, boxes) in zip(images, wanted, strict=True):
            x, y, w, h = view = _view(boxes[has_box(boxes)], np.array(image.shape[1::-1]))
            crop = Image.fromarray(display(image)[y : y + h, x : x + w, ::-1])
            jpeg = io.BytesIO()
            crop.resize((_WIDTH, max(round(_WIDTH * h / w), 1))).save(jpeg, "JPEG", quality=75)
            text = base64.b64encode(jpeg.getvalue()).decode()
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
