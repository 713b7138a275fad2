"""Joining the two tracks between a pair of keyframes.

A trail is an array with one row a frame: the box, its four corners, confidence, visibility,
the tracker's jump, and whether it was tracked backwards.
"""

import numpy as np
from numpy.typing import NDArray

from lassotrack.geometry import Box, box_corners, iou
from lassotrack.trackers import Result

Trail = NDArray[np.float64]
#: Each row's four corners as complex numbers, from their centre.
_Spokes = NDArray[np.complex128]

BOX, CORNERS = slice(4), slice(4, 12)
CONFIDENCE, VISIBLE, JUMP, BACKWARD, WIDTH = range(12, 17)

_SAME_OBJECT_IOU = 0.3
# A track's overlap with the keyframe it runs into: from "missed it" to "arrived".
_ARRIVAL_IOU = (0.1, 0.5)
# The chance that a track was astray in between although it arrived.
_LUCKY_ARRIVAL = 0.1
# How readily a fully confident frame goes astray, relative to a frame of confidence 0.
_BASE_RISK = 0.02


def packed(result: Result, backward: bool) -> Trail:
    shape = *result.box, *np.ravel(result.corners)
    return np.array([*shape, result.confidence, result.visible, result.jump, backward])


def given(box: Box, visible: bool = True) -> Trail:
    return np.array([*box, *box_corners(box).ravel(), visible, visible, 0, 0], np.float64)


def join(first: Box, forward: Trail, backward: Trail, last: Box) -> Trail:
    """One trail for the frames strictly between two given boxes, from two in frame order.

    Where the two are on the same object they are averaged, each counting more near its own
    keyframe, so the result meets both keyframes without a jump. Elsewhere the more trusted one
    is taken. Where that one is lost, the box is interpolated between the frames that are held.
    All corners keep the order that they have on the first box.
    """
    ahead = _trust(forward, [last, backward[-1, BOX]])
    behind = _trust(backward[::-1], [first, forward[0, BOX]])[::-1]
    agree = iou(forward[:, BOX], backward[:, BOX]) >= _SAME_OBJECT_IOU
    both_held = (forward[:, VISIBLE] > 0) & (backward[:, VISIBLE] > 0)
    shared, leads = agree & both_held, ahead >= behind

    # The backward track starts upright, however far the target has turned since the first box.
    opening, closing = given(first), given(last)
    if shared.any():
        order = _matching_order(forward[shared], backward[shared])
    else:
        until = np.vstack([opening, forward[leads & (forward[:, VISIBLE] > 0)]])
        since = np.vstack([backward[~leads & (backward[:, VISIBLE] > 0)], closing])
        order = _matching_order(until[-1:], since[:1])
    backward, closing = backward[:, order], closing[order]
    joined = np.where(leads[:, None], forward, backward)

    along = np.linspace(0, 1, len(joined) + 2)[1:-1]
    share = behind * along / (behind * along + ahead * (1 - along))
    joined[shared, :JUMP] = _blend(forward[shared], backward[shared], share[shared])[:, :JUMP]

    # Two tracks that each hold something different cannot both be right.
    disputed = both_held & ~agree
    joined[disputed, CONFIDENCE] *= (np.maximum(ahead, behind) / (ahead + behind))[disputed]
    return _bridged(np.vstack([opening, joined, closing]))[1:-1]


def _trust(trail: Trail, goals: list[Box | Trail]) -> NDArray[np.float64]:
    """Each frame's confidence, times the chance that the track is still on its object.

    A track that misses the far keyframe went astray somewhere, most likely where its confidence
    dipped. So a drifted track counts for little near a correction, however sure of itself it is.
    """
    confidence = trail[:, CONFIDENCE]
    overlap = iou(trail[-1, BOX], np.array(goals)).max()
    missed = np.interp(overlap, _ARRIVAL_IOU, (1.0, _LUCKY_ARRIVAL))
    risk = np.cumsum(_BASE_RISK + (1 - confidence) ** 2)
    on_object = 1 - missed * risk / (risk[-1] + _BASE_RISK)
    held = np.where(trail[:, VISIBLE] > 0, 1.0, 0.1)
    return np.asarray(np.maximum(confidence, 0.01) * on_object * held)


def _matching_order(model: Trail, other: Trail) -> NDArray[np.int64]:
    """The order of `other`'s columns in which its corners lie most nearly as `model`'s do."""
    wanted, spokes = _spokes(model), _spokes(other)
    turns = np.argmax([np.vdot(wanted, np.roll(spokes, n, axis=1)).real for n in range(4)])
    order = np.arange(WIDTH)
    order[CORNERS] = np.roll(order[CORNERS], 2 * turns)
    return order


def _blend(forward: Trail, backward: Trail, share: NDArray[np.float64]) -> Trail:
    """The weighted mean, with corners that just fit into its box."""
    blend = forward + share[:, None] * (backward - forward)
    start, end = _spokes(forward), _spokes(backward)
    spokes = _turned(start, end, np.unwrap(_angle(start, end)), share)
    place, sides = blend[:, :2], blend[:, 2:4]
    offsets = _points(spokes) * (sides / _sides(spokes)).min(axis=1)[:, None, None]
    blend[:, CORNERS] = ((place + sides / 2)[:, None] + offsets).reshape(-1, 8)
    return blend


def _bridged(trail: Trail) -> Trail:
    """Over the lost rows, the box moves steadily and turns the shorter way."""
    held, lost = np.flatnonzero(trail[:, VISIBLE] > 0), np.flatnonzero(trail[:, VISIBLE] <= 0)
    following = np.searchsorted(held, lost)
    before, after = held[following - 1], held[following]
    share = (lost - before) / (after - before)
    start, end = _spokes(trail[before]), _spokes(trail[after])
    spokes = _turned(start, end, _angle(start, end), share)
    centres = trail[:, :2] + trail[:, 2:4] / 2
    centres = centres[before] + share[:, None] * (centres[after] - centres[before])
    sides = _sides(spokes)
    trail[lost, BOX] = np.hstack([centres - sides / 2, sides])
    trail[lost, CORNERS] = (centres[:, None] + _points(spokes)).reshape(-1, 8)
    return trail


def _turned(
    start: _Spokes, end: _Spokes, angle: NDArray[np.float64], share: NDArray[np.float64]
) -> _Spokes:
    """Part of the way through a turn by `angle`. On straight lines the corners would draw in."""
    angle, share = angle[:, None], share[:, None]
    unturned = start + share * (end * np.exp(-1j * angle) - start)
    return np.asarray(unturned * np.exp(1j * angle * share))


def _angle(start: _Spokes, end: _Spokes) -> NDArray[np.float64]:
    return np.asarray(np.angle((start.conj() * end).sum(axis=1)))


def _spokes(trail: Trail) -> _Spokes:
    corners = trail[:, CORNERS][:, ::2] + 1j * trail[:, CORNERS][:, 1::2]
    return np.asarray(corners - corners.mean(axis=1, keepdims=True))


def _points(spokes: _Spokes) -> NDArray[np.float64]:
    return np.stack([spokes.real, spokes.imag], axis=-1)


def _sides(spokes: _Spokes) -> NDArray[np.float64]:
    """The width and height of the upright box around each row's corners."""
    return np.asarray(np.ptp(_points(spokes), axis=1))
