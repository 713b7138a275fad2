"""Rows drawn on their frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from lassotrack.formats.rows import Row
from lassotrack.media.source import Image
from lassotrack.pipeline.review import DOUBTFUL

Colour = tuple[int, int, int]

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
_LOST: Colour = (95, 95, 255)
_INK: Colour = (20, 20, 20)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SUBPIXEL_BITS = 4
_MAX_NAME = 24


def draw(image: Image, rows: Sequence[Row], ids: Sequence[str]) -> Image:
    """A BGR uint8 copy of `image` with the rows and the frame number. `ids` fixes the colours."""
    canvas = _as_bgr8(image)
    scale = max(1.0, max(canvas.shape[:2]) / 720)
    colours = {name: _PALETTE[place % len(_PALETTE)] for place, name in enumerate(ids)}
    painted = [(row, colours[row.id] if row.visible else _LOST) for row in rows]
    for row, colour in painted:
        _outline(canvas, row, colour, round(1.6 * scale))
    tags, bottom = _Tags(canvas, scale), canvas.shape[0]
    for row, colour in painted:
        x, y, _, h = row.box
        tags.add(_caption(row), x, y - scale, y + h + scale, colour, _INK)
    tags.add(f"frame {rows[0].frame}", 0, bottom, bottom, _INK, (255, 255, 255))
    return canvas


def _caption(row: Row) -> str:
    name = row.id if len(row.id) <= _MAX_NAME else row.id[: _MAX_NAME - 3] + "..."
    if row.keyframe:
        return f"{name}: keyframe"
    if not row.visible:
        return f"{name}: lost {row.confidence:.2f}"
    return f"{name}: {row.confidence:.2f}{' ?' if row.confidence < DOUBTFUL else ''}"


def _outline(canvas: Image, row: Row, colour: Colour, thickness: int) -> None:
    """The rotated box, solid while the target is held and dashed while it is lost."""
    corners = np.clip(row.corners, -1e5, 1e5) - 0.5  # OpenCV's integers are pixel centres
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        dashes = 1 if row.visible else int(np.clip(np.hypot(*(end - start)) / 7 / thickness, 2, 60))
        points = np.linspace(start, end, 2 * dashes) * (1 << _SUBPIXEL_BITS)
        lines = list(points.round().astype(np.int32).reshape(dashes, 2, 2))
        cv2.polylines(canvas, lines, False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


class _Tags:
    """Captions that stay in the frame, and off each other where they can."""

    def __init__(self, canvas: Image, scale: float) -> None:
        self._canvas, self._scale = canvas, scale
        self._covered = np.zeros(canvas.shape[:2], bool)

    def add(
        self, text: str, left: float, top: float, bottom: float, paper: Colour, ink: Colour
    ) -> None:
        """Write above a box's `top`, or under its `bottom` if there is more room there."""
        canvas, scale = self._canvas, self._scale
        size, weight, margin = 0.42 * scale, round(scale), round(3 * scale)
        (width, height), _ = cv2.getTextSize(text, _FONT, size, weight)
        width, height = width + 2 * margin, height + 2 * margin
        x = int(max(min(left, canvas.shape[1] - width), 0))
        wanted = (top - height, bottom) if top >= height else (bottom,)
        places = [int(max(min(y, canvas.shape[0] - height), 0)) for y in wanted]
        y = min(places, key=lambda y: self._covered[y : y + height, x : x + width].sum())
        self._covered[y : y + height, x : x + width] = True
        cv2.rectangle(canvas, (x, y), (x + width, y + height), paper, cv2.FILLED)
        origin = x + margin, y + height - margin - weight
        cv2.putText(canvas, text, origin, _FONT, size, ink, weight, cv2.LINE_AA)


def _as_bgr8(image: Image) -> Image:
    image = np.atleast_3d(image)[..., :3]
    if image.dtype.kind == "f":
        image = np.nan_to_num(image).clip(0, 1) * 255 + 0.5
    elif image.dtype.itemsize == 2:
        image = image >> 8
    return np.array(np.broadcast_to(image, (*image.shape[:2], 3)), np.uint8, order="C")
