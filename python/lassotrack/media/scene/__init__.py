"""The demo's scene: a balloon among others, whose true box is known on every frame.

It drifts, sways and grows, an airship crosses in front of it, and it sinks behind the near ridge,
to rise again far away.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import cv2
import numpy as np

from lassotrack.geometry import Box
from lassotrack.media.scene import art
from lassotrack.media.source import Image

WIDTH, HEIGHT, LENGTH, RATE = 640, 360, 240, Fraction(30)

_PAN = 60  # pixels by which the camera moves the nearest layer
# Frame, centre x, centre y and height of the target.
_PATH = np.array(
    [
        (0, 90, 170, 62),
        (35, 200, 110, 74),
        (70, 330, 125, 88),
        (105, 450, 105, 96),
        (128, 520, 175, 92),
        (146, 545, 330, 88),
        (168, 130, 350, 84),
        (176, 120, 330, 84),
        (196, 140, 165, 84),
        (239, 270, 105, 78),
    ]
)
# Colours, first and last centre, and height of the other balloons.
_OTHERS = [
    (("2f8f83", "e9f2dc"), (250, 70), (190, 50), 48),
    (("7a4fa3", "f0b6d2"), (400, 190), (350, 150), 58),
    (("e8862e", "fbe3b0"), (560, 70), (590, 110), 52),
    (("2d5fb0", "dfe9f7"), (170, 205), (260, 195), 36),
    (("b8434e", "f4d9c6"), (50, 60), (80, 45), 30),
    (("4d9a4a", "f2e27a"), (470, 45), (440, 65), 26),
]


class Shot(NamedTuple):
    image: Image
    box: Box
    #: The share of the target that nothing covers.
    exposed: float


def render() -> Iterator[Shot]:
    """The scene's frames, the same every time."""
    random = np.random.default_rng(7)
    size = WIDTH + _PAN + 1, HEIGHT
    far = art.sky(*size, random)
    for outline, tones in (
        ((215, 190, 225, 250, 235, 200, 180, 215), ("8f86ad", "e3b5a6")),
        ((235, 255, 240, 270, 262, 245, 225, 240), ("5d6493", "a892a8")),
    ):
        _cover(far, art.ridge(*size, outline, tones, 46, random))
    outline_near = (250, 246, 268, 292, 296, 270, 238, 228, 244)
    near = art.ridge(*size, outline_near, ("2a3d55", "16242f"), 30, random)
    target, airship = art.balloon(("d8262f", "ffc933"), band="16306b"), art.airship()
    others = [art.balloon(gores) for gores, *_ in _OTHERS]

    for frame in range(LENGTH):
        along = frame / (LENGTH - 1)
        canvas = _panned(far, 0.3 * _PAN * along)
        for sprite, (_, first, last, tall) in zip(others, _OTHERS, strict=True):
            x, y = np.add(first, along * np.subtract(last, first))
            _place(canvas, sprite, x, y + 4 * np.sin(frame / 19 + tall), tall)
        x, y, height = _target_pose(frame)
        front = np.zeros_like(canvas)
        _place(front, airship, 330 - 9 * (frame - 70), 128, 44)
        _cover(front, _panned(near, _PAN * along))
        alone = np.zeros_like(canvas)
        _place(alone, target, x, y, height, tilt=3 * np.sin(frame / 11))
        exposed = float((alone[..., 3] * (1 - front[..., 3])).sum() / alone[..., 3].sum())
        _cover(canvas, alone)
        _cover(canvas, front)
        width = height * target.shape[1] / target.shape[0]
        image = cv2.cvtColor(cv2.convertScaleAbs(canvas, alpha=255), cv2.COLOR_BGRA2BGR)
        yield Shot(image, (x - width / 2, y - height / 2, width, height), exposed)


def _target_pose(frame: int) -> list[float]:
    """The path with its corners rounded by a moving average."""
    window = frame + np.arange(-6, 7)
    return [float(np.interp(window, _PATH[:, 0], column).mean()) for column in _PATH.T[1:]]


def _panned(layer: Image, shift: float) -> Image:
    left = int(shift)
    part = shift - left
    here, beside = layer[:, left : left + WIDTH], layer[:, left + 1 : left + 1 + WIDTH]
    return cv2.addWeighted(here, 1 - part, beside, part, 0)


def _place(
    canvas: Image, sprite: Image, x: float, y: float, height: float, tilt: float = 0
) -> None:
    """Draw `sprite` with its centre at (x, y), turned by `tilt` degrees."""
    scale = height / sprite.shape[0]
    reach = int(scale * np.hypot(*sprite.shape[:2]) / 2) + 2
    left, top = max(int(x) - reach, 0), max(int(y) - reach, 0)
    window = canvas[top : max(int(y) + reach, 0), left : max(int(x) + reach, 0)]
    if window.size:
        centre = (sprite.shape[1] - 1) / 2, (sprite.shape[0] - 1) / 2
        matrix = cv2.getRotationMatrix2D(centre, tilt, scale)
        matrix[:, 2] += np.subtract((x - left - 0.5, y - top - 0.5), centre)
        smooth = cv2.GaussianBlur(sprite, (0, 0), 0.35 / scale, borderType=cv2.BORDER_CONSTANT)
        _cover(window, cv2.warpAffine(smooth, matrix, (window.shape[1], window.shape[0])))


def _cover(below: Image, above: Image) -> None:
    below *= cv2.merge([1 - above[..., 3]] * 4)
    below += above
