"""Where to look for a target that is not where it was. Each frame looks in a few places only."""

import math
from functools import lru_cache

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Doubles
from lassotrack.geometry.poses import LOG_SIZE, pose_of, sides_of
from lassotrack.trackers.guided.sighting import Observer, apart

_OVERLAP = 1.3  # target sides that neighbouring windows share, so that one holds it whole
_SIZES = 0, math.log(1.3), 0, -math.log(1.3)  # of the target, in successive sweeps
_WORTH_A_LOOK = 0.6  # merit
_MOST_TILES = 100  # along one side of the frame
_THUMBNAIL = 160  # pixels along the frame's longer side, at most


def best_place(observer: Observer, places: list[Doubles], besides: Doubles) -> Doubles | None:
    """The best peak in the windows around `places`, other than the one at `besides`."""
    best, most = None, _WORTH_A_LOOK
    for place in places:
        for x, y, merit in observer.look(place, flat=True).peaks(2).tolist():
            pose = observer.models.proposer.window.moved(place, x, y)
            if merit > most and apart(pose, besides):
                best, most = pose, merit
    return best


def everywhere(observer: Observer, last: Doubles, turn: int, count: int) -> list[Doubles]:
    """One turn's `count` places: the next ones of the sweep, and one that colour suggests."""
    if count < 2 or not observer.options.colour:
        return sweep(observer, last, turn * count, count)
    return [*sweep(observer, last, turn * (count - 1), count - 1), _by_colour(observer, last)]


def sweep(observer: Observer, last: Doubles, first: int, count: int) -> list[Doubles]:
    """Windows `first` onwards of sweeps that each cover the frame, outwards from the last pose."""
    window, (height, width) = observer.models.proposer.window, observer.frame.shape[:2]
    box_width, box_height = sides_of(last)
    reach = (
        box_width * max(window.columns / window.box_width - _OVERLAP, 0.5),
        box_height * max(window.rows / window.box_height - _OVERLAP, 0.5),
    )
    tiles = _tiles(width, height, *reach, *last[:2].tolist())
    poses = []
    for number in range(first, first + count):
        lap, tile = divmod(number, len(tiles))
        pose = last.copy()
        pose[:2] = tiles[tile]
        pose[LOG_SIZE] += _SIZES[lap % len(_SIZES)]
        poses.append(pose)
    return poses


def _by_colour(observer: Observer, last: Doubles) -> Doubles:
    """A pose drawn from where in the frame the target's colours are."""
    stride = -(-max(observer.frame.shape[:2]) // _THUMBNAIL)
    thumbnail = observer.frame[stride // 2 :: stride, stride // 2 :: stride]
    if min(thumbnail.shape[:2]) < 2:
        return last
    rows, columns = thumbnail.shape[:2]
    whole = pose_of((0, 0, columns, rows))[None]
    chances = observer.models.proposer.colours.probability(
        _native.sample_patches(thumbnail, whole, 3, rows, columns, 1)[0], cell=1
    )
    # Means over blocks of about half the target's sides.
    block = [
        min(max(round(side / stride / 2), 1), most)
        for side, most in zip(sides_of(last), (columns, rows), strict=True)
    ]
    across, down = columns // block[0], rows // block[1]
    blocks = chances[: down * block[1], : across * block[0]].reshape(down, block[1], across, -1)
    odds = np.cumsum(blocks.mean(axis=(1, 3), dtype=np.float64) ** 8)
    drawn = np.searchsorted(odds, observer.random.random() * odds[-1])
    row, column = divmod(int(drawn), across)
    pose = last.copy()
    pose[:2] = (column + 0.5) * block[0] * stride, (row + 0.5) * block[1] * stride
    return pose


@lru_cache(maxsize=64)
def _tiles(width: int, height: int, across: float, down: float, x: float, y: float) -> Doubles:
    counts = (min(math.ceil(a / b), _MOST_TILES) for a, b in ((width, across), (height, down)))
    xs, ys = (
        (np.arange(count) + 0.5) * side / count
        for count, side in zip(counts, (width, height), strict=True)
    )
    centres = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return centres[np.argsort(np.hypot(*(centres - (x, y)).T), kind="stable")]
