"""The demo's scene: a balloon among others, whose true box is known on every frame.

It drifts, sways and grows, an airship crosses in front of it, and it sinks behind the near ridge,
to rise again far away.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import PIL.Image

from lassotrack.demo import art
from lassotrack.geometry import Box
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
    far = _picture(art.sky(*size, random)).convert("RGBA")
    for outline, tones in (
        ((215, 190, 225, 250, 235, 200, 180, 215), ("8f86ad", "e3b5a6")),
        ((235, 255, 240, 270, 262, 245, 225, 240), ("5d6493", "a892a8")),
    ):
        far.alpha_composite(_picture(art.ridge(*size, outline, tones, 46, random)).convert("RGBA"))
    outline_near = (250, 246, 268, 292, 296, 270, 238, 228, 244)
    near = _picture(art.ridge(*size, outline_near, ("2a3d55", "16242f"), 30, random))
    target = _picture(art.balloon(("d8262f", "ffc933"), band="16306b"))
    airship = _picture(art.airship())
    others = [
        _picture(art.balloon(gores)).resize((round(1.5 * tall), 2 * tall))
        for gores, *_, tall in _OTHERS
    ]

    for frame in range(LENGTH):
        along = frame / (LENGTH - 1)
        canvas = _panned(far, 0.3 * _PAN * along)
        for sprite, (_, first, last, tall) in zip(others, _OTHERS, strict=True):
            x, y = np.add(first, along * np.subtract(last, first))
            _place(canvas, sprite, x, y + 4 * np.sin(frame / 19 + tall), tall)
        x, y, height = _target_pose(frame)
        front = _panned(near, _PAN * along).convert("RGBA")
        _place(front, airship, 330 - 9 * (frame - 70), 128, 44)
        alone = PIL.Image.new("RGBA", canvas.size)
        _place(alone, target, x, y, height, tilt=3 * np.sin(frame / 11))
        shape, cover = (np.asarray(each.getchannel("A")) for each in (alone, front))
        exposed = 1 - float(np.average(cover[shape > 0], weights=shape[shape > 0])) / 255
        canvas.alpha_composite(alone)
        canvas.alpha_composite(front)
        width = height * target.width / target.height
        image = np.array(canvas.convert("RGB"))
        yield Shot(image, (x - width / 2, y - height / 2, width, height), exposed)


def _target_pose(frame: int) -> list[float]:
    """The path with its corners rounded by a moving average."""
    window = frame + np.arange(-6, 7)
    return [float(np.interp(window, _PATH[:, 0], column).mean()) for column in _PATH.T[1:]]


def _panned(layer: PIL.Image.Image, shift: float) -> PIL.Image.Image:
    left = int(shift)
    here, beside = (layer.crop((x, 0, x + WIDTH, HEIGHT)) for x in (left, left + 1))
    return PIL.Image.blend(here, beside, shift - left)


def _place(
    canvas: PIL.Image.Image,
    sprite: PIL.Image.Image,
    x: float,
    y: float,
    height: float,
    tilt: float = 0,
) -> None:
    """Draw `sprite` with its centre at (x, y), turned anticlockwise by `tilt` degrees."""
    scale = height / sprite.height
    reach = int(scale * np.hypot(*sprite.size) / 2) + 2
    left, top = int(x) - reach, int(y) - reach
    # It is drawn at about the sprite's own resolution and then reduced, for smooth edges.
    zoom = int(np.ceil(1 / scale))
    cos, sin = np.array([np.cos(np.radians(tilt)), np.sin(np.radians(tilt))]) / scale
    turn = np.array([[cos, -sin], [sin, cos]])
    origin = np.divide(sprite.size, 2) + turn @ (left - x, top - y)
    matrix = np.column_stack([turn / zoom, origin]).ravel().tolist()
    side = 2 * reach * zoom
    large = sprite.transform(
        (side, side), PIL.Image.Transform.AFFINE, matrix, PIL.Image.Resampling.BILINEAR
    )
    canvas.alpha_composite(large.reduce(zoom).convert("RGBA"), (left, top))


def _picture(layer: Image) -> PIL.Image.Image:
    """A layer of `art` as Pillow holds it. The channels stay in BGR order."""
    data = (255 * layer + 0.5).astype(np.uint8).tobytes()
    return PIL.Image.frombytes("RGBa", (layer.shape[1], layer.shape[0]), data)
