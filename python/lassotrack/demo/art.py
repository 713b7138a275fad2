"""The demo's pictures, drawn from formulas. Each is float32 BGRA in 0..1, alpha premultiplied."""

from collections.abc import Sequence

import numpy as np
import PIL.Image

from lassotrack.media.source import Image


def colour(code: str) -> Image:
    """BGR for "rrggbb"."""
    return np.array(list(bytes.fromhex(code))[::-1], np.float32) / 255


def sky(width: int, height: int, random: np.random.Generator) -> Image:
    """A dawn sky with a low sun and streaks of cloud."""
    y, x = np.mgrid[:height, :width].astype(np.float32)
    stops = np.array([colour(code) for code in ("27508f", "6f9bd1", "f3c6a5", "ffb070")])
    picture = np.dstack([np.interp(y / height, (0, 0.3, 0.62, 0.8), part) for part in stops.T])
    sun = np.hypot(x - 0.42 * width, y - 0.62 * height)[..., None]
    picture += (colour("fff4d6") - picture) * np.clip(1.25 * np.exp(-sun / 60), 0, 1)
    cloud = np.clip(2.6 * (_noise(width, height, (4, 9), random) - 0.52), 0, 0.7)[..., None]
    picture += (colour("fff0e6") - picture) * cloud
    return _layer(picture, np.ones((height, width)))


def ridge(
    width: int,
    height: int,
    outline: Sequence[float],
    tones: tuple[str, str],
    roughness: float,
    random: np.random.Generator,
) -> Image:
    """Mountains whose top passes through the evenly spaced heights of `outline`."""
    top = np.interp(np.linspace(0, len(outline) - 1, width), range(len(outline)), outline)
    top += roughness * (_noise(width, 16, (14, 1), random)[8] - 0.5)
    depth = np.arange(height)[:, None] - top
    haze = np.clip(depth / 110, 0, 1)[..., None]
    picture = colour(tones[0]) * (1 - haze) + colour(tones[1]) * haze
    relief = np.gradient(_noise(width, height, (16, 7), random), axis=1)[..., None]
    return _layer(picture * (1 + 0.13 * roughness * relief * (1 - haze)), np.clip(depth, 0, 1))


def balloon(gores: Sequence[str], band: str | None = None) -> Image:
    """A hot-air balloon that fills its 150×200 picture, perhaps with a zigzag band."""
    y, x = np.mgrid[0:1:400j, -1:1:300j]
    dome = np.sqrt(np.clip(1 - ((y - 0.36) / 0.36) ** 2, 0, 1))
    neck = 0.17 + 0.83 * np.cos(np.clip((y - 0.36) / 0.46, 0, 1) * np.pi / 2) ** 1.15
    across = x / np.maximum(np.where(y < 0.36, dome, neck), 1e-6)
    envelope = (np.abs(across) <= 1) & (y < 0.82)
    turn = np.arcsin(np.clip(across, -1, 1)) / np.pi * 8 + 4
    picture = np.array([colour(code) for code in gores])[turn.astype(int) % len(gores)]
    if band is not None:
        level = np.abs(y - 0.36 - 0.07 * np.abs(turn % 2 - 1))
        picture[level < 0.075] = colour("fff8ec")
        picture[level < 0.045] = colour(band)
    light = 1.08 - 0.3 * (np.clip(across, -1, 1) - 0.3) ** 2 * 0.9 - 0.25 * y**2
    picture = picture * (light * (0.86 + 0.14 * np.sin(np.pi * (turn % 1))))[..., None]
    ropes = (y >= 0.82) & (np.abs(np.abs(x) - (0.16 - 0.5 * (y - 0.82))) < 0.014)
    basket = (y > 0.91) & (np.abs(x) < 0.14)
    picture[ropes | basket] = colour("4d2f1c")
    return _shrunk(_layer(picture, envelope | ropes | basket))


def airship() -> Image:
    y, x = np.mgrid[-1:1:110j, -1:1:380j]
    radius = 0.72 * np.sqrt(np.clip(1 - x**2, 0, 1)) * (1 - 0.22 * x)
    around = y / np.maximum(radius, 1e-6)
    hull = np.abs(around) < 1
    fins = (np.abs(y) < 2.4 * (x - 0.48)) & (np.abs(y) < 0.75) & (x < 0.93)
    cabin = (y > 0) & (y < 0.95) & (np.abs(x + 0.2) < 0.3 - 0.17 * y)
    light = (0.95 - 0.3 * np.clip(around + 0.4, -1, 1.4) ** 2)[..., None]
    skin = np.where((np.abs(around) < 0.13)[..., None], colour("2b7a8c"), colour("f2eee8"))
    return _shrunk(
        _layer(np.where(hull[..., None], skin * light, colour("28525e")), hull | fins | cabin)
    )


def _noise(width: int, height: int, cells: tuple[int, int], random: np.random.Generator) -> Image:
    """Five octaves of smooth noise around 0.5, the first with `cells` across and down."""
    total = np.zeros((height, width))
    for octave in range(5):
        grid = random.random((cells[1] << octave, cells[0] << octave))
        smooth = PIL.Image.fromarray(grid).resize((width, height), PIL.Image.Resampling.BICUBIC)
        total += np.asarray(smooth) / (2 << octave)
    return total


def _layer(picture: Image, alpha: Image) -> Image:
    return np.dstack([picture.clip(0, 1) * alpha[..., None], alpha]).astype(np.float32)


def _shrunk(layer: Image) -> Image:
    return np.asarray(layer.reshape(len(layer) // 2, 2, -1, 2, 4).mean(axis=(1, 3)))
