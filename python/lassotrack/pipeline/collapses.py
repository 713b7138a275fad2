"""Pairs of objects whose boxes have come to lie on one thing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lassotrack.formats.rows import Keyframe, Row
from lassotrack.geometry import iou
from lassotrack.pipeline.stretch import Stretch

# IoU. Two boxes meet, may then lie on one another, and have met until they are apart again.
_APART, _MEET, _ON = 0.3, 0.4, 0.5
# The most frames for which the boxes of a mere crossing lie on one another.
_CROSSING = 15
# What a frame's confidence is worth when one of two boxes must be wrong.
_TRUST = 0.5
_BLOCK = 32  # boxes that are compared with their neighbours at once

#: An object's first keyframe on or after a frame.
NextKey = Callable[[str, int], Keyframe | None]


@dataclass(slots=True)
class _Meeting:
    #: The user gave the two boxes on one another, as for a rider and a bicycle.
    given: bool = False
    frames_on: int = 0
    stretch: Stretch | None = None


class Collapses:
    """Takes each frame's rows in turn.

    An object that lies on another looks for no third, so a heap of n boxes makes about n pairs.
    """

    def __init__(self, next_key: NextKey | None) -> None:
        self._next_key = next_key
        self._meetings: dict[tuple[str, str], _Meeting] = {}
        self._found: list[Stretch] = []

    def add(self, rows: Sequence[Row]) -> bool:
        """Whether the frame may be part of a collapse. A crossing looks the same until it ends."""
        rows = [row for row in rows if not row.gone]
        if len(rows) < 2:
            self._meetings.clear()
            return False
        places = {row.id: place for place, row in enumerate(rows)}
        boxes = np.array([row.box for row in rows])
        visible = np.array([row.visible for row in rows])

        pairs = [(places[a], places[b]) for a, b in self._meetings if a in places and b in places]
        overlaps = _overlaps(boxes, pairs)
        seeking = visible.copy()
        for (a, b), overlap in overlaps.items():
            if overlap >= _ON and visible[a] and visible[b]:
                seeking[a] = seeking[b] = False
        overlaps |= _overlaps(boxes, list(_closest(boxes, visible, seeking)))

        earlier, self._meetings, suspect = self._meetings, {}, False
        for (a, b), overlap in overlaps.items():
            if overlap >= _APART:
                names = rows[a].id, rows[b].id
                meeting = self._meetings[names] = earlier.get(names) or _Meeting()
                meeting.given = meeting.given or self._given_together(rows[a], rows[b])
                if not meeting.given:
                    if overlap >= _ON and visible[a] and visible[b]:
                        self._extend(meeting, rows[a], rows[b])
                    suspect |= meeting.frames_on > 0
        return suspect

    def finish(self) -> list[Stretch]:
        return self._found

    def _given_together(self, one: Row, other: Row) -> bool:
        """Whether the two are given on one another, on this frame or on the next keyframe."""
        if self._next_key is None:
            return False
        a, b = (self._next_key(row.id, row.frame) for row in (one, other))
        if not (a and b and a.frame == b.frame and a.visible and b.visible and a.box and b.box):
            return False
        return bool(iou(a.box, b.box) >= _MEET)

    def _extend(self, meeting: _Meeting, one: Row, other: Row) -> None:
        if meeting.stretch is None:
            meeting.stretch = Stretch(one.id, one.frame, one.frame, other=other.id)
        meeting.stretch.last = one.frame
        meeting.stretch.suspicion += 1 - _TRUST * min(one.confidence, other.confidence)
        meeting.frames_on += 1
        if meeting.frames_on == _CROSSING + 1:
            self._found.append(meeting.stretch)


def _overlaps(
    boxes: NDArray[np.float64], pairs: list[tuple[int, int]]
) -> dict[tuple[int, int], float]:
    if not pairs:
        return {}
    first, second = np.transpose(pairs)
    return dict(zip(pairs, iou(boxes[first], boxes[second]).tolist(), strict=True))


def _closest(
    boxes: NDArray[np.float64], visible: NDArray[np.bool_], seeking: NDArray[np.bool_]
) -> Iterator[tuple[int, int]]:
    """Each box that is `seeking` with the visible one that it meets best, the lower place first."""
    axis = int(boxes[:, :2].std(axis=0).argmax())  # along which the boxes are spread most
    centres = boxes[:, axis] + boxes[:, 2 + axis] / 2
    # The centre of a box with an IoU of t is at most (1/t - 1) / 2 sides away.
    reach = boxes[:, 2 + axis] * (1 / _MEET - 1) / 2
    order = np.argsort(centres, kind="stable")
    seekers, others = order[seeking[order]], order[visible[order]]
    ordered = centres[others]
    for start in range(0, len(seekers), _BLOCK):
        block = seekers[start : start + _BLOCK]
        low = np.searchsorted(ordered, (centres[block] - reach[block]).min())
        high = np.searchsorted(ordered, (centres[block] + reach[block]).max(), "right")
        near = others[low:high]
        overlap = iou(boxes[block, None], boxes[near])
        overlap[block[:, None] == near] = 0
        met = overlap.max(axis=1) >= _MEET
        for a, b in zip(block[met].tolist(), near[overlap[met].argmax(1)].tolist(), strict=True):
            yield min(a, b), max(a, b)
