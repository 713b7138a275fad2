"""Joining the two tracks between a pair of keyframes.

A trail is an array with one row a frame: the box, its four corners, confidence, visibility,
the tracker's jump, and whether it was tracked backwards.
"""

import numpy as np
from numpy.typing import NDArray

from lassotrack.geometry import Box, box_corners, iou
from lassotrack.trackers import Result

Trail = NDArray[np.float64]

BOX, CORNERS, SHAPE = slice(4), slice(4, 12), slice(12)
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
    """
    ahead = _trust(forward, [last, backward[-1, BOX]])
    behind = _trust(backward[::-1], [first, forward[0, BOX]])[::-1]
    joined = np.where((ahead >= behind)[:, None], forward, backward)

    agree = iou(forward[:, BOX], backward[:, BOX]) >= _SAME_OBJECT_IOU
    both_held = (forward[:, VISIBLE] > 0) & (backward[:, VISIBLE] > 0)
    along = np.linspace(0, 1, len(joined) + 2)[1:-1]
    share = (behind * along / (behind * along + ahead * (1 - along)))[:, None]
    blend = forward + share * (backward - forward)
    joined[agree & both_held, :JUMP] = blend[agree & both_held, :JUMP]

    # Two tracks that each hold something different cannot both be right.
    disputed = both_held & ~agree
    joined[disputed, CONFIDENCE] *= (np.maximum(ahead, behind) / (ahead + behind))[disputed]
    return _bridged(np.vstack([given(first), joined, given(last)]))[1:-1]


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


def _bridged(trail: Trail) -> Trail:
    held = trail[:, VISIBLE] > 0
    frames = np.arange(len(trail))
    for column in trail[:, SHAPE].T:
        column[~held] = np.interp(frames[~held], frames[held], column[held])
    return trail
