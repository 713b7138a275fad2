"""Drawn scenes, which have exact boxes and what real footage has too little of: fast turns, zooms,
covers and identical twins."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from footage import Clip
from lassotrack.base.arrays import Doubles, Image

WIDTH, HEIGHT, _SPRITE = 352, 256, 96
_OUTLINE = np.linspace(0, 2 * np.pi, 64, endpoint=False)


def _texture(random: np.random.Generator, photo: Image, width: int, height: int) -> Image:
    """Part of the photo, smooth noise, or a nearly plain colour."""
    kind = random.random()
    if kind < 0.6:
        share = random.uniform(0.1, 0.4) if width == _SPRITE else random.uniform(0.6, 1)
        rows, columns = (max(int(share * side), 2) for side in photo.shape[:2])
        top = random.integers(photo.shape[0] - rows + 1)
        left = random.integers(photo.shape[1] - columns + 1)
        part = photo[top : top + rows, left : left + columns, random.permutation(3)]
        return cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)
    grain = int(random.integers(6, 24))
    noise = random.standard_normal((height // grain + 2, width // grain + 2, 3))
    noise = cv2.resize(noise + random.random() * noise[..., :1], (width, height), interpolation=2)
    contrast = random.uniform(15, 55) if kind < 0.85 else random.uniform(0, 6)
    colour = random.uniform(30, 225) + random.normal(0, 30, 3)
    return np.clip(colour + contrast * noise, 0, 255).astype(np.uint8)


def _wander(random: np.random.Generator, count: int, speed: float) -> Doubles:
    """A path from 0 whose speed changes smoothly, and is about `speed` a frame."""
    knots = random.normal(0, speed, count // int(random.integers(8, 40)) + 2)
    steps = np.interp(np.linspace(0, len(knots) - 1, count), range(len(knots)), knots)
    return np.cumsum(steps) - steps[0]


def _bounced(values: Doubles, low: float, high: float) -> Doubles:
    return high - np.abs((values - low) % (2 * (high - low)) - (high - low))


@dataclass
class _Body:
    texture: Image
    outlines: Doubles  # frames × points × 2, in the square from −1 to 1
    centres: Doubles
    sides: Doubles
    angles: Doubles
    #: How far the texture has slid, as when a body turns away; in halves of the sides.
    slides: Doubles
    #: Where its shadow falls, in the same units; or none.
    shadow: Doubles | None = None

    def paint(self, frame: Image, index: int) -> tuple[Doubles, Image]:
        """Draw it, and return its box and its mask."""
        cos, sin = np.cos(self.angles[index]), np.sin(self.angles[index])
        linear = np.array([[cos, -sin], [sin, cos]]) * self.sides[index] / 2
        points = self.outlines[index] @ linear.T + self.centres[index]
        mask = np.zeros(frame.shape[:2], np.uint8)
        cv2.fillPoly(mask, [np.rint(16 * (points - 0.5)).astype(np.int32)], 255, cv2.LINE_AA, 4)
        if self.shadow is not None:
            cast = points + self.shadow * self.sides[index].mean() / 2
            shade = cv2.fillPoly(np.zeros_like(mask), [np.rint(cast).astype(np.int32)], 255)
            cv2.copyTo(frame // 2, shade, frame)
        x, y, w, h = cv2.boundingRect(mask)
        if w and h:
            corner = self.centres[index] - linear @ (1 + self.slides[index]) - (x + 0.5, y + 0.5)
            matrix = np.column_stack([linear * 2 / _SPRITE, corner])
            sprite = cv2.warpAffine(self.texture, matrix, (w, h), borderMode=cv2.BORDER_REFLECT)
            under, share = frame[y : y + h, x : x + w], mask[y : y + h, x : x + w] / np.float32(255)
            under[:] = cv2.blendLinear(sprite, under, share, 1 - share)
        low, high = points.min(axis=0) - 0.5, points.max(axis=0) + 0.5  # the fill's soft edge
        return np.concatenate([low, high - low]), mask


def _target(random: np.random.Generator, photo: Image, count: int) -> _Body:
    circle = np.column_stack([np.cos(_OUTLINE), np.sin(_OUTLINE)])
    shape = random.choice(["rectangle", "ellipse", "creature"], p=[0.3, 0.15, 0.55])
    radii = np.ones((count, len(_OUTLINE)))
    if shape == "rectangle":
        radii /= np.abs(circle).max(axis=1)
    elif shape == "creature":
        for lobes in range(2, 7):
            depth = random.uniform(0, 0.5 / np.sqrt(lobes)) * np.cos(_wander(random, count, 0.15))
            phase = random.uniform(0, 2 * np.pi) + _wander(random, count, 0.1)
            radii *= np.exp(depth[:, None] * np.cos(lobes * _OUTLINE + phase[:, None]))

    def sometimes(chance: float, speed: float) -> Doubles:
        return _wander(random, count, random.uniform(0, speed) * (random.random() < chance))

    size = np.exp(_bounced(random.uniform(2.6, 4.2) + sometimes(0.5, 0.08), 2.4, 4.9))
    stretch = np.exp(_bounced(random.normal(0, 0.3) + sometimes(0.4, 0.025), -0.7, 0.7))
    speed = size[0] * np.exp(random.uniform(np.log(0.01), np.log(0.35)))
    if random.random() < 0.12:  # something small, thrown
        size, speed = np.full(count, random.uniform(8, 18)), random.uniform(15, 50)
    centres = np.column_stack(
        [
            _bounced(random.uniform(0, side) + _wander(random, count, speed), 40, side - 40)
            for side in (WIDTH, HEIGHT)
        ]
    )
    angles = random.uniform(0, np.pi) * (random.random() < 0.15) + sometimes(0.4, 0.18)
    sides = np.column_stack([size * stretch, size / stretch])
    texture = _texture(random, photo, _SPRITE, _SPRITE).copy()
    for top in sorted(random.integers(20, _SPRITE - 15, random.choice([0, 0, 1, 2]))):
        texture[top:] = _texture(random, photo, _SPRITE, _SPRITE)[top:]
    sliding = 0.8 if shape == "creature" else 0.2
    slides = np.column_stack([sometimes(sliding, 0.05), sometimes(sliding, 0.02)])
    shadow = random.normal(0, 0.6, 2) if random.random() < 0.2 else None
    return _Body(texture, radii[..., None] * circle, centres, sides, angles, slides, shadow)


def _passer(random: np.random.Generator, target: _Body, texture: Image, growth: float) -> _Body:
    """A body like the target that stands in its way, or crosses it, at a steady speed."""
    count = len(target.centres)
    meeting = int(random.integers(count // 4, count))
    size = target.sides[meeting].mean()
    velocity = random.normal(0, 0.12 * size, 2) * (random.random() < 0.7)
    place = target.centres[meeting] + random.normal(0, random.choice([0.3, 0.3, 1.5, 3]) * size, 2)
    centres = place + (np.arange(count) - meeting)[:, None] * velocity
    if np.linalg.norm(centres[0] - target.centres[0]) < growth * target.sides[0].max():
        centres += 10 * WIDTH
    return replace(target, texture=texture, centres=centres, sides=growth * target.sides)


def _crowd(random: np.random.Generator, model: _Body) -> list[_Body]:
    """Copies of a body that each keep a steady pace, and may face the way that they go. The first
    starts clear of the others, and some of those cross its path."""
    count, size = len(model.centres), np.exp(random.uniform(2.6, 3.7))
    sides = np.tile(size * model.sides[0] / np.sqrt(model.sides[0].prod()), (count, 1))
    speed, turning = size * random.uniform(0.03, 0.22), random.uniform(0, 0.12)
    facing, bodies = random.random() < 0.5, []
    for number in range(random.integers(4, 11)):
        headings = random.uniform(0, 2 * np.pi) + _wander(random, count, turning)
        headings += np.cumsum(random.normal(0, turning, count))
        steps = speed * random.uniform(0.5, 1.4) * np.array([np.cos(headings), np.sin(headings)]).T
        path, meeting = np.cumsum(steps, axis=0), random.integers(count // 4, count)
        if bodies:
            spread = size * (0.4 if number < 3 else 4)
            path += bodies[0].centres[meeting] + random.normal(0, spread, 2) - path[meeting]
        else:
            path *= min(1, 200 / np.ptp(path, axis=0).max())
            path += ((WIDTH, HEIGHT) - path.min(axis=0) - path.max(axis=0)) / 2
        outlines = (
            np.roll(model.outlines, random.integers(count), axis=0) if number else model.outlines
        )
        if not bodies or np.linalg.norm(path[0] - bodies[0].centres[0]) > 1.5 * sides.max():
            angles = facing * headings
            bodies.append(
                replace(model, outlines=outlines, centres=path, sides=sides, angles=angles)
            )
    return bodies


def drawn_clip(random: np.random.Generator, photo: Image, count: int, crowd: bool = False) -> Clip:
    """`photo` lends textures. The truth is NaN while under a third of the target shows. In a
    `crowd` its copies do not count as hiding it, since nothing tells which one is on top."""
    ground = _texture(random, photo, 2 * WIDTH, 2 * HEIGHT)
    target = _target(random, photo, count)
    twins = [_passer(random, target, target.texture, 1) for _ in range(random.choice([0, 0, 1, 2]))]
    if crowd:
        target, *twins = _crowd(random, target)
    covers = [
        _passer(random, target, _texture(random, photo, _SPRITE, _SPRITE), random.uniform(0.8, 3))
        for _ in range(random.choice([0, 1]))
    ]
    behind = int(random.integers(len(twins) + 1))
    panning = random.uniform(0, 3) * (random.random() < 0.5)
    pans = np.column_stack([_wander(random, count, panning) for _ in range(2)])
    grain = random.normal(0, random.uniform(0, 4), (HEIGHT + 32, WIDTH + 32, 3)).astype(np.int16)
    blur, gray = random.uniform(0.3, 1.1), random.random() < 0.2
    start = int(random.integers(2, count))
    gone = range(start, start + int(random.integers(4, 25)) * (random.random() < 0.2))
    if gone and not crowd and random.random() < 0.5:  # and it comes back elsewhere
        target.centres[gone.stop :] = (WIDTH, HEIGHT) - target.centres[gone.stop :]
    frames, truth = [], []
    for index in range(count):
        matrix = np.column_stack([np.eye(2), pans[index] - (WIDTH / 2, HEIGHT / 2)])
        frame = cv2.warpAffine(ground, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        for body in twins[:behind]:
            body.paint(frame, index)
        box, shown = target.paint(frame.copy() if index in gone else frame, index)
        whole = cv2.countNonZero(shown)
        for body in twins[behind:] + covers:
            mask = body.paint(frame, index)[1]
            if not crowd or body.texture is not target.texture:
                shown = cv2.subtract(shown, mask)
        top, left = random.integers(32, size=2)
        noise = grain[top : top + HEIGHT, left : left + WIDTH]
        frame = cv2.add(cv2.GaussianBlur(frame, (5, 5), blur), noise, dtype=cv2.CV_8U)
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if gray else frame)
        seen = index == 0 or (index not in gone and 3 * cv2.countNonZero(shown) > whole)
        truth.append(box if seen else box * np.nan)
    return Clip("drawn", frames, np.array(truth))
