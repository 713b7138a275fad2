"""Rows drawn on their frame."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from lassotrack.formats.rows import Row
from lassotrack.geometry import Box
from lassotrack.media.depth import Display
from lassotrack.media.source import Image
from lassotrack.pipeline.lettering import Colour, caption

# BGR. Red is kept for lost targets.
_PALETTE: list[Colour] = [
    (110, 235, 70),
    (255, 205, 60),
    (40, 220, 255),
    (255, 140, 230),
    (60, 165, 255),
    (210, 255, 150),
    (255, 165, 160),
    (235, 235, 235),
]
LOST: Colour = (95, 95, 255)
INK: Colour = (20, 20, 20)
WHITE: Colour = (255, 255, 255)
_MAX_NAME = 24


class Painter:
    """Draws on the frames of one source. `ids` fixes the colours."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._colours = dict(zip(ids, itertools.cycle(_PALETTE)))
        self._display = Display()

    def __call__(self, image: Image, index: int, rows: Sequence[Row]) -> Image:
        """A BGR uint8 copy of `image`, with the rows and the frame number."""
        canvas = self._display(image)
        scale = max(1.0, max(canvas.shape[:2]) / 720)
        painted = [(row, self._colours[row.id] if row.visible else LOST) for row in rows]
        for row, colour in painted:
            outline(canvas, row.box, colour, round(2.8 * scale), dashed=not row.visible)
        tags, bottom, size = _Tags(canvas), canvas.shape[0], round(12 * scale)
        for row, colour in painted:
            x, y, _, h = row.box
            tags.add(caption(_words(row), size, colour, INK), x - scale, y, y + h)
        tags.add(caption(["frame ", *str(index)], size, INK, WHITE), 0, bottom, bottom)
        return canvas


def _words(row: Row) -> list[str]:
    name = row.id if len(row.id) <= _MAX_NAME else row.id[: _MAX_NAME - 3] + "..."
    if row.keyframe:
        return [name, ": keyframe"]
    state = ": " if row.visible else ": lost "
    return [name, state, *f"{row.confidence:.2f}", *[" ?"] * (row.visible and not row.sure)]


def outline(canvas: Image, box: Box, colour: Colour, width: int, dashed: bool = False) -> None:
    """Lines centred on the box's edges. They are smoothed, so that a slow box does not jerk."""
    x, y, w, h = box
    dash, paint = 3 * width if dashed else 0, np.array(colour, np.float32)
    for edge in (y, y + h):
        _line(canvas, edge, x, x + w, width, dash, paint)
    for edge in (x, x + w):
        _line(canvas.swapaxes(0, 1), edge, y, y + h, width, dash, paint)


def _line(
    canvas: Image, level: float, start: float, stop: float, width: int, dash: int, paint: Image
) -> None:
    """A horizontal line, which covers each row of pixels by their share in it."""
    top, bottom = level - width / 2, level + width / 2
    rows = range(max(math.floor(top), 0), min(math.ceil(bottom), canvas.shape[0]))
    left, right = max(round(start - width / 2), 0), min(round(stop + width / 2), canvas.shape[1])
    if not rows or left >= right:
        return
    shares = [min(row + 1, bottom) - max(row, top) for row in rows]
    cover = np.array(shares, np.float32)[:, None, None]
    if dash:
        dashes = max(round((stop - start) / dash / 2), 1) * 2 + 1  # odd, to draw both corners
        along = (np.arange(left, right) - start) / max(stop - start, 1e-6) * dashes
        cover = cover * (along.clip(0, dashes - 1) % 2 < 1)[:, None]
    region = canvas[rows.start : rows.stop, left:right]
    region[:] = region + cover * (paint - region)


class _Tags:
    """Captions that stay in the frame, and off each other where they can."""

    def __init__(self, canvas: Image) -> None:
        self._canvas = canvas
        self._covered = np.zeros(canvas.shape[:2], bool)

    def add(self, tag: Image, left: float, top: float, bottom: float) -> None:
        """Put it above a box's `top`, or under its `bottom` if there is more room there."""
        canvas = self._canvas
        tag = tag[: canvas.shape[0], : canvas.shape[1]]
        height, width = tag.shape[:2]
        x = round(max(min(left, canvas.shape[1] - width), 0))
        wanted = (top - height, bottom) if top >= height else (bottom,)
        rows = [round(max(min(y, canvas.shape[0] - height), 0)) for y in wanted]
        places = [np.s_[y : y + height, x : x + width] for y in rows]
        place = min(places, key=lambda place: np.count_nonzero(self._covered[place]))
        self._covered[place] = True
        canvas[place] = tag


def paste(canvas: Image, picture: Image, y: int, x: int) -> None:
    """As much of `picture` as fits, with its top left corner at row `y` and column `x`."""
    region = canvas[y : y + picture.shape[0], x : x + picture.shape[1]]
    region[:] = picture[: region.shape[0], : region.shape[1]]
