"""Whole frames for the contact sheet, ruled so that a correction can be read off them."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from lassotrack.formats.rows import Row
from lassotrack.media.raster import resized
from lassotrack.media.source import Image
from lassotrack.pipeline.drawing import INK, WHITE, Painter, paste
from lassotrack.pipeline.lettering import caption

_STEPS = 10, 20, 50, 100, 200, 500, 1000, 2000  # between rulings, in the frame's pixels
_MIN_SPACING = 40  # in the view's pixels


def view_size(shape: Sequence[int], side: int) -> tuple[int, int]:
    """Width and height of a frame of that shape, scaled to fit a square."""
    scale = side / max(shape[:2])
    return max(round(shape[1] * scale), 1), max(round(shape[0] * scale), 1)


def scaled(rows: Sequence[Row], scale: float) -> list[Row]:
    return [
        dataclasses.replace(row, box=(scale * x, scale * y, scale * w, scale * h))
        for row in rows
        for x, y, w, h in [row.box]
    ]


def ruled_view(image: Image, index: int, rows: Sequence[Row], paint: Painter, side: int) -> Image:
    view, scale = resized(image, view_size(image.shape, side)), side / max(image.shape[:2])
    step = next(step for step in _STEPS if step * scale >= _MIN_SPACING)
    down, across = (range(step, length - 1, step) for length in image.shape[:2])
    for lines, values in ((view, down), (view.swapaxes(0, 1), across)):
        places = np.minimum(scale * np.array(values), len(lines) - 1).astype(int)
        lines[places] = lines[places] // 2 + 64
    view = paint(view, index, scaled(rows, scale))
    for y in down:
        paste(view, caption([str(y)], 10, INK, WHITE), max(int(y * scale) - 7, 0), 0)
    for x in across:
        label = caption([str(x)], 10, INK, WHITE)
        paste(view, label, 0, max(int(x * scale) - label.shape[1] // 2, 0))
    return view
