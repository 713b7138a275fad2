"""Where else in the frame to look. Each frame looks in a few windows only."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lassotrack._native import Candidate, Detector, Look, Observer, blob_span
from lassotrack.base.arrays import Indices
from lassotrack.base.frames import Frame
from lassotrack.geometry import Box
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.tuning import TUNING

_MOST_TILES = 100  # along one side of the frame
_SPREAD = 0.7549, 0.5698  # multiples of these fill the unit square evenly


@dataclass
class Search:
    """Chooses one frame's windows. `turn` counts the frames that have asked for such windows."""

    observer: Observer
    detector: Detector
    frame: Frame
    colour: bool

    def for_target(self, turn: int, count: int, before: Pose) -> list[Pose]:
        """For a target that is not where it was expected: the next windows of a sweep, and one more
        where its colours are or, now and then, where it last was."""
        expected, last = self.observer.expected, self.observer.last_seen
        earlier = [pose for pose in (last, before) if expected.distance(pose) > TUNING.jump]
        if count == 1:
            return self._sweep(last, turn, 1)
        if turn and count > 2 and self.colour and len(areas := self._areas(last)) > 1:
            # The sweep of so large a frame is slow, so colour goes over all of it too.
            lap, number = divmod(turn - 1, len(areas))
            places = self._blobs(last, areas[number], lap) + self._by_colour(last, 2 * turn)
            return places + self._sweep(last, turn * (count - 2), count - 2)
        if turn == 0:  # it has most likely stopped short, or leapt
            places = (self._by_colour(last, 0) + earlier[:1])[:count]
            return places + self._sweep(last, 0, count - len(places))
        other = earlier[:1] if earlier and turn % 3 == 0 else self._by_colour(last, turn)
        # A target mostly returns near where it left, so that area soon gets windows of its own.
        near = count // 2 * (turn * (count - 1) > TUNING.near_tiles)
        return (
            other
            + self._sweep(last, turn * near, near, TUNING.near_tiles)
            + self._sweep(last, turn * (count - 1 - near), count - 1 - near)
        )

    def for_new_rivals(self, turn: int, around: Pose) -> list[Pose]:
        """While the target is held: by turns its colours, and a neighbouring window."""
        lap, by_colour = divmod(turn, 2)
        return (self._by_colour(around, lap) if by_colour else []) or self._sweep(
            around, lap % 9, 1
        )

    def for_known_rivals(self, turn: int) -> list[Pose]:
        """One of the close lookalikes that have not been seen lately, if there is any."""
        rivals = self.observer.rivals(TUNING.followed_resemblance, TUNING.rival_patrol)
        return [rivals[turn % len(rivals)]] if rivals else []

    def for_recall(self, turn: int, followed: Pose) -> Pose:
        """For a target that may have been lost a while ago: by turns where its course leads, its
        colours, around what is followed instead, and a sweep."""
        lap, kind = divmod(turn, 4)
        expected, last = self.observer.expected, self.observer.last_seen
        if kind == 0 and (places := self._by_colour(expected, lap)):
            return places[0]
        if kind % 2:
            return [expected, expected.at(followed.x, followed.y), expected, last][turn // 2 % 4]
        return self._sweep(expected, lap % 9, 1)[0]

    def _by_colour(self, around: Pose, turn: int) -> list[Pose]:
        """Turns alternate between the neighbourhood and the whole frame, or an area of it."""
        if not self.colour:
            return []
        lap, whole = divmod(turn, 2)
        if whole:
            areas = self._areas(around)
            return self._blobs(around, areas[lap % len(areas)], lap // len(areas))
        reach = TUNING.neighbourhood * around.size
        return self._blobs(around, (around.x - reach, around.y - reach, 2 * reach, 2 * reach), lap)

    def _areas(self, around: Pose) -> list[Box]:
        """Overlapping parts of the frame, each small enough for its colours to be read closely."""
        (height, width), span = self.frame.pixels.shape[:2], blob_span(around)
        if width * height <= span**2:
            return [(0, 0, width, height)]
        step = span - min(max(around.width, around.height), span / 2)
        columns, rows = (min(math.ceil(side / step), _MOST_TILES) for side in (width, height))
        across, down = width / columns, height / rows
        sides = across + span - step, down + span - step
        return [(x * across, y * down, *sides) for y in range(rows) for x in range(columns)]

    def _blobs(self, around: Pose, area: Box, lap: int) -> list[Pose]:
        """The best place is taken on every second lap, the next best on every fourth, and so on."""
        expected = self.observer.expected
        blobs = self.detector.blobs(*self.frame, around, area, TUNING.blobs)
        places = [pose for pose, _ in blobs if expected.distance(pose) > 1]
        rank = (lap + 1 & -(lap + 1)).bit_length() - 1
        return [places[rank % len(places)]] if places else []

    def _sweep(
        self, around: Pose, first: int, count: int, nearest: int | None = None
    ) -> list[Pose]:
        """Windows `first` onwards of sweeps outwards from a pose. Each covers the frame, or only
        its `nearest` tiles."""
        window, (height, width) = self.detector.window, self.frame.pixels.shape[:2]
        across = around.width * max(window.columns / window.box_width - TUNING.sweep_overlap, 0.5)
        down = around.height * max(window.rows / window.box_height - TUNING.sweep_overlap, 0.5)
        columns = min(math.ceil(width / across), _MOST_TILES)
        rows = min(math.ceil(height / down), _MOST_TILES)
        column = min(max(int(around.x / width * columns), 0), columns - 1)
        tiles = _tiles(columns, rows, column, min(max(int(around.y / height * rows), 0), rows - 1))
        tiles, poses = tiles[:nearest], []
        for number in range(first, first + count):
            lap, tile = divmod(number, len(tiles))
            row, column = divmod(int(tiles[tile]), columns)
            growth = TUNING.sweep_sizes[lap % len(TUNING.sweep_sizes)]
            # Where the tiles are too few to meet, each lap leaves its gaps elsewhere.
            x, y = (
                (0.5 + lap * step * (most == _MOST_TILES)) % 1
                for step, most in zip(_SPREAD, (columns, rows), strict=True)
            )
            place = around.at((column + x) * width / columns, (row + y) * height / rows)
            poses.append(place.stretched(growth, growth))
        return poses


def centred(observer: Observer, candidates: list[Candidate]) -> list[Candidate]:
    """The same candidates, with a second look at the best if its window has bent its peak."""
    best, *others = candidates
    if best.odds < TUNING.guess_odds or (best.is_near and best.offset < TUNING.off_centre):
        return candidates
    pose, usual = best.pose, observer.expected
    # A wrong size is often near enough to be recognised.
    poses = (
        [pose] if abs(pose.log_size - usual.log_size) < 0.01 else [pose, usual.at(pose.x, pose.y)]
    )
    looks = [observer.look(pose, Look.CENTRE)[0] for pose in poses]
    return [max(looks, key=lambda candidate: candidate.odds), *others]


def turned(observer: Observer, candidates: list[Candidate], lost_for: int) -> list[Candidate]:
    """The same candidates, with the best at another angle if it has the target's colours, and has
    its pattern only so. A quick turn outruns the angle's filter. A loss tries ever wider ones."""
    best, *others = candidates
    if best.response > TUNING.weak_response or best.likeness < TUNING.turned_likeness:
        return candidates
    lap, side = divmod(lost_for, 2)
    turn = (1 + lap % TUNING.turns) * math.pi / TUNING.turns
    needed = max(best.response + TUNING.turned_lead, TUNING.turned_response)
    for angle in [(-turn, turn)[side]] if lost_for else [-turn, turn]:
        for seen in observer.look(best.pose + Pose(angle=angle), Look.ANYWHERE):
            if seen.response > needed and not seen.pose.apart(best.pose):
                return [observer.look(seen.pose, Look.CENTRE)[0], *others]
    return candidates


def searched(observer: Observer, places: list[Pose], known: list[Candidate]) -> list[Candidate]:
    """`known`, and the other things that the windows at `places` hold.

    The likeliest of those has had a second look if it might be the target, and only then can be.
    """
    found = [candidate for place in places for candidate in observer.look(place, Look.ANYWHERE)]
    new: list[Candidate] = []
    for candidate in sorted(found, key=lambda candidate: -candidate.odds):
        pose, odds = candidate.pose, candidate.odds
        if all(
            pose.apart(other.pose) or other.odds < min(odds - 1, TUNING.keep_odds)
            for other in known + new
        ):
            new.append(candidate)
    return known + (centred(observer, new) if new and new[0].odds > known[0].odds else new)


@lru_cache(maxsize=64)
def _tiles(columns: int, rows: int, column: int, row: int) -> Indices:
    """The tiles' numbers, by their distance from one of them."""
    distances = np.hypot(np.arange(columns) - column, np.arange(rows)[:, None] - row)
    return np.argsort(distances, axis=None, kind="stable")
