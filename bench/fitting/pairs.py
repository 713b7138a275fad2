"""Pairs of views of one object, for the box network. Each view is the other's first frame.

A view covers twice a box that is somewhat wrong, and its truth is the right box: the left, right,
top and bottom edges, in pixels of the view.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from fitting.objects import BOX, BOXED, MASKED, ROUNDED_BOX, SIDE, Objects
from lassotrack.base.arrays import Doubles, Floats, Image

VIEW = 64

_PIXELS = np.dstack(np.meshgrid(*2 * [np.arange(VIEW, dtype=np.float32)]))
_DIRECTIONS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_DIRECTIONS), np.sin(_DIRECTIONS)])
_OUTWARDS = np.array([-1, 1, -1, 1])


class Batch(NamedTuple):
    """Views 2i and 2i + 1 are a pair."""

    views: Image
    edges: Floats
    #: The object's mask, and whether that is known and is what the box is around.
    masks: Image
    masked: np.ndarray
    #: Whether the two views show the same object, and whether they also show it the same way up.
    same: np.ndarray
    aligned: np.ndarray


@dataclass
class _Thing:
    cutout: Image
    #: The log of its width over its height, without which it could not be turned.
    log_aspect: float = 0
    masked: bool = False


@dataclass
class _Staging:
    """What the two views of a pair share."""

    #: How far outside the object's own box the user draws each edge, in its sides.
    style: Doubles
    #: A mirroring, perhaps about the diagonal, and the pixels across a view that hold detail.
    symmetry: Doubles
    resolution: int
    bend: float
    #: What it is pasted on, and that ground's place; or none, to leave it where it was.
    ground: tuple[Image, Doubles] | None = None
    #: Things that are pasted behind it, at about these places.
    neighbours: tuple[tuple[Image, Doubles], ...] = ()


class Pairs:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.masked, self.boxed = (np.flatnonzero(objects.sources == s) for s in (MASKED, BOXED))
        numbers = np.unique(objects.sources[objects.sources >= 0])
        self.sequences = [np.flatnonzero(objects.sources == number) for number in numbers]
        random = np.random.default_rng(0)
        self.bends = [
            sum(weight * _noise(random, knots, VIEW, 2) for knots, weight in ((4, 1), (7, 0.5)))
            for _ in range(500)
        ]

    def batch(self, random: np.random.Generator, count: int, video_share: float) -> Batch:
        """`count` pairs, of which about that share are two frames of a sequence."""
        self.random = random
        rows = [row for _ in range(count) for row in self._pair(video_share)]
        return Batch(*map(np.array, zip(*rows, strict=True)))

    def _pair(self, video_share: float) -> list[tuple[object, ...]]:
        random = self.random
        kind = "video"
        if not self._chance(video_share):
            kind = ("masked", "boxed", "drawn")[np.searchsorted([0.7, 0.92], random.random())]
        things = self._frames() if kind == "video" else [self._thing(kind)] * 2
        staging = self._staging(things[0], kind)
        same, aligned, rows = not self._chance(0.14), True, []
        turn = random.uniform(-np.pi, np.pi) if things[0].masked and self._chance(0.15) else 0
        for second, thing in enumerate(things):
            mirror, style, shift = np.eye(2), staging.style, np.zeros(2)
            if second and not same:
                if kind != "video":
                    thing = self._thing(kind)
                else:  # some of its surroundings
                    shift = BOX * random.uniform(0.7, 1) * _CIRCLE[random.integers(len(_CIRCLE))]
            if second and kind != "video" and self._chance(0.2):
                mirror[0, 0], style, aligned = -1, style[[1, 0, 2, 3]], False
            angle = random.normal(0, 0.15 if thing.masked else 0.04)
            if second and thing.masked and not style.any() and self._chance(0.2):
                angle, aligned = random.normal(0, 0.9), False
            cos, sin = np.cos(turn + angle), np.sin(turn + angle)
            stretch = np.exp(np.array([0.5, -0.5]) * thing.log_aspect)
            pose = mirror @ staging.symmetry @ (np.array([[cos, -sin], [sin, cos]]) * stretch)
            view, edges, mask = self._view(thing, pose, style, shift, staging)
            rows.append((view, edges, mask, thing.masked and np.abs(style).max() < 0.12))
            if kind != "video" and self._chance(0.5 if staging.ground else 0.6):
                staging.ground = self._ground()
        return [(*row, same, aligned and same) for row in rows]

    def _chance(self, share: float) -> bool:
        return bool(self.random.random() < share)

    def _any(self, indices: np.ndarray) -> int:
        return int(indices[self.random.integers(len(indices))])

    def _frames(self) -> list[_Thing]:
        frames = self.sequences[self.random.integers(len(self.sequences))]
        return [_Thing(self.objects.cutouts[self._any(frames)]) for _ in range(2)]

    def _thing(self, kind: str) -> _Thing:
        index = self._any(self.boxed if kind == "boxed" else self.masked)
        cutout, (width, height) = self.objects.cutouts[index], self.objects.sides[index]
        if kind == "drawn":
            return _Thing(self._drawn(cutout), self.random.normal(0, 0.6), True)
        if kind == "boxed" and self._chance(0.15):  # a patch of the scene, which is no object
            moved = np.roll(cutout[..., :3], self.random.integers(-20, 21, 2), (0, 1))
            cutout = np.dstack([moved, ROUNDED_BOX])
        return _Thing(cutout, np.log(width / height), kind == "masked")

    def _drawn(self, cutout: Image) -> Image:
        """A rectangle, an ellipse, a blob or that cutout's silhouette, with a made-up texture."""
        random, shape = self.random, self.random.random()
        mask = cutout[..., 3]
        if shape < 0.65:
            radii = np.ones(len(_CIRCLE)) / (np.abs(_CIRCLE).max(axis=1) if shape < 0.3 else 1)
            for lobes in range(2, 6) if shape > 0.45 else ():
                wave = np.cos(lobes * _DIRECTIONS + random.uniform(0, 2 * np.pi))
                radii *= np.exp(random.uniform(0, 0.2) * wave)
            points = radii[:, None] * _CIRCLE
            points = (points - points.min(axis=0)) / np.ptp(points, axis=0) - 0.5
            points = np.rint(16 * (points * (BOX - 1) + (SIDE - 1) / 2)).astype(np.int32)
            mask = cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [points], 255, cv2.LINE_AA, 4)
        return np.dstack([self._texture()[..., :3], mask])

    def _texture(self) -> Image:
        """Smooth noise, which may be as plain as the sky."""
        random = self.random
        knots = int(random.integers(3, 32))
        contrast = np.exp(random.uniform(0, 4.2))
        noise = random.standard_normal((knots, knots, 4)) * random.random()
        noise = contrast * (noise + random.standard_normal((knots, knots, 1)))
        colours = (noise + random.uniform(20, 235) + random.normal(0, 25, 4)).clip(0, 255)
        return cv2.resize(colours.astype(np.uint8), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)

    def _ground(self) -> tuple[Image, Doubles]:
        """A cutout's own object lies to one side, or partly behind ours."""
        random = self.random
        photograph = self._any(self.boxed if self._chance(0.5) else self.masked)
        picture = self._texture() if self._chance(0.15) else self.objects.cutouts[photograph]
        step = np.exp(random.uniform(-0.8, 0.35, 2))
        centre = SIDE / 2 + random.uniform(15, 48) * _CIRCLE[random.integers(len(_CIRCLE))]
        return picture, np.column_stack([np.diag(step), centre - step * VIEW / 2])

    def _staging(self, thing: _Thing, kind: str) -> _Staging:
        random, choice = self.random, self.random.random()
        small = self._chance(0.3 if kind != "video" else 0.1)
        style = np.zeros(4)
        if choice < (0.3 if small else 0.1):  # loose
            style = random.uniform(0.03, 0.5 if small else 0.25) * random.uniform(0.3, 1.5, 4)
        elif choice > 0.9:  # around a part
            style = -random.uniform(0, 0.3, 4) * (random.random(4) < 0.6)
            style[random.integers(4)] -= random.uniform(0, 0.15)
        elif choice > 0.78:  # careless
            style = random.normal(0, 0.06, 4)
        symmetry = np.diag([random.choice([-1.0, 1]), -1 if self._chance(0.1) else 1])
        symmetry = symmetry[::-1] if self._chance(0.15) else symmetry
        resolution = int(np.exp(random.uniform(np.log(14), np.log(VIEW)))) if small else VIEW
        bend = random.uniform(0, 3.2 if thing.masked else 1.5) * self._chance(0.75)
        staging = _Staging(style, symmetry, resolution, bend * (0.3 if kind == "video" else 1))
        if kind == "drawn" or (kind == "masked" and self._chance(0.6)):
            staging.ground = self._ground()
            others = [self.objects.cutouts[self._any(self.masked)] for _ in range(2)]
            staging.neighbours = tuple(
                (other, self._beside(0.6, 1.2))
                for other, share in zip([*others, thing.cutout], (0.35, 0.15, 0.15), strict=True)
                if self._chance(share)
            )
        return staging

    def _beside(self, nearest: float, furthest: float) -> Doubles:
        distance = self.random.uniform(nearest, furthest) * VIEW / 2
        return distance * _CIRCLE[self.random.integers(len(_CIRCLE))]

    def _view(
        self, thing: _Thing, pose: Doubles, style: Doubles, shift: Doubles, staging: _Staging
    ) -> tuple[Image, Floats, Image]:
        """`pose` takes the cutout's offsets from its middle to the scene's."""
        random = self.random
        points = _outline(thing.cutout) @ pose.T
        own = np.column_stack([points.min(axis=0), points.max(axis=0)]).ravel()
        wanted = _styled(own, style).reshape(2, 2)
        sides, error = wanted[:, 1] - wanted[:, 0], np.exp(random.uniform(-3, -1.4))
        centre = wanted.mean(axis=1) + sides * random.normal(0, 0.8 * error, 2).clip(-0.3, 0.3)
        growth = (random.normal(0, 1.2 * error, 2) + random.normal(0, error)).clip(-0.42, 0.7)
        step = 2 * sides * np.exp(growth) / VIEW
        inverse = np.linalg.inv(pose)
        origin = inverse @ (centre - step * (VIEW - 1) / 2) + (SIDE - 1) / 2 + shift
        matrix = np.column_stack([inverse * step, origin])
        bend = self.bends[random.integers(len(self.bends))]
        pixels = cv2.scaleAdd(bend, staging.bend, _PIXELS)
        layer = _sampled(thing.cutout, pixels, matrix, cv2.BORDER_REPLICATE)
        mask, view = np.ascontiguousarray(layer[..., 3]), layer
        if staging.ground:
            picture, place = staging.ground
            place = place + np.column_stack([np.zeros((2, 2)), random.normal(0, 9, 2)])
            view = _sampled(picture, _PIXELS, place, cv2.BORDER_REFLECT)
            for other, beside in staging.neighbours:
                twin = other is thing.cutout
                view = _over(
                    view, self._placed(other, beside + random.normal(0, 4, 2) * (1 - twin))
                )
            if not thing.masked:
                layer[..., 3] = _with_margin(mask, random)
            elif self._chance(0.15):
                layer[..., 3] = mask = _without_part(mask, random)
            view = _over(view, layer)
        edges = _styled(_edges_of(mask), style) if not shift.any() else np.array([16, 48, 16, 48])
        if self._chance(0.14):
            occluder = self.objects.cutouts[self._any(self.masked)]
            occluder = self._placed(occluder, self._beside(0.5, 1))
            view, mask = _over(view, occluder), cv2.subtract(mask, occluder[..., 3].copy())
        if self._chance(0.05):
            _cut_by_frame(view, mask, edges, random)
        return self._degraded(view, staging.resolution)[..., :3], edges.astype(np.float32), mask

    def _placed(self, cutout: Image, offset: Doubles) -> Image:
        step = BOX / (VIEW / 2) * np.exp(self.random.normal(0, 0.25, 2))
        matrix = np.column_stack([np.diag(step), SIDE / 2 - step * (VIEW / 2 + offset)])
        return _sampled(cutout, _PIXELS, matrix, cv2.BORDER_CONSTANT)

    def _degraded(self, view: Image, resolution: int) -> Image:
        random = self.random
        if self._chance(0.12):
            view = cv2.blur(view, (int(random.choice([1, 3, 5, 7])), int(random.choice([1, 3]))))
        if resolution == VIEW:
            return view
        size = np.minimum(resolution * np.exp(random.normal(0, 0.2, 2)), VIEW).astype(int)
        view = cv2.resize(view, size, interpolation=cv2.INTER_AREA)
        grain = random.standard_normal((*view.shape[:2], 1), np.float32) * random.uniform(0, 4)
        return cv2.resize((view + grain + 0.5).clip(0, 255).astype(np.uint8), (VIEW, VIEW))


def _noise(random: np.random.Generator, knots: int, side: int, channels: int) -> Floats:
    noise = random.standard_normal((knots, knots, channels), np.float32)
    return cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)


def _sampled(picture: Image, pixels: Floats, matrix: Doubles, border: int) -> Image:
    places = cv2.transform(pixels, matrix)
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=border)


def _over(under: Image, layer: Image) -> Image:
    share = layer[..., 3] * np.float32(1 / 255)
    return cv2.blendLinear(layer, under, share, 1 - share)


def _with_margin(mask: Image, random: np.random.Generator) -> Image:
    """A box brings some of its surroundings along, so that the seam does not give it away."""
    left, right, top, bottom = (int(side) for side in random.integers(3, 16, 4))
    kernel = np.ones((top + bottom + 1, left + right + 1), np.uint8)
    return cv2.blur(cv2.dilate(mask, kernel, anchor=(right, bottom)), (7, 7))


def _without_part(mask: Image, random: np.random.Generator) -> Image:
    """As when a limb is drawn in. In the other view of the pair, it has then appeared."""
    centre = VIEW / 2 + random.uniform(14, 22) * _CIRCLE[random.integers(len(_CIRCLE))]
    return cv2.circle(mask.copy(), centre.astype(int), int(random.integers(8, 16)), 0, cv2.FILLED)


def _outline(cutout: Image) -> Doubles:
    """Some points of the mask, as offsets from the middle."""
    margin = (SIDE - BOX) // 2
    points = cv2.findNonZero(cutout[margin:-margin, margin:-margin, 3] >> 7)
    if points is None or len(points) < 40:
        return _CIRCLE * BOX / 2
    return (cv2.convexHull(points).reshape(-1, 2) - (BOX - 1) / 2) * BOX / (BOX - 1)


def _edges_of(mask: Image) -> Doubles:
    """To a fraction of a pixel: each column or row counts by the most that the mask has reached
    from that side."""
    edges = []
    for axis in (0, 1):
        profile = mask.max(axis=axis) / max(float(mask.max()), 1)
        profile = np.minimum(1.5 * profile - 0.15, 1).clip(0)
        edges += [
            VIEW - np.maximum.accumulate(profile).sum(),
            np.maximum.accumulate(profile[::-1]).sum(),
        ]
    return np.array(edges)


def _styled(edges: Doubles, style: Doubles) -> Doubles:
    return edges + _OUTWARDS * style * (edges[[1, 1, 3, 3]] - edges[[0, 0, 2, 2]])


def _cut_by_frame(view: Image, mask: Image, edges: Doubles, random: np.random.Generator) -> None:
    """The frame ends near one edge of the box, which then ends there too."""
    edge, depth = int(random.integers(4)), int(random.integers(8, 26))
    for picture, fill in ((view, None), (mask, 0)):
        turned = (picture if edge > 1 else picture.swapaxes(0, 1))[:: -1 if edge % 2 else 1]
        turned[:depth] = turned[depth] if fill is None else fill
    edges[edge] = min(edges[edge], VIEW - depth) if edge % 2 else max(edges[edge], depth)
