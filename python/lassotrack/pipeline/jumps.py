"""The jumps of one object's track, and the frames that depend on each."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lassotrack.formats.rows import Row
from lassotrack.pipeline.stretch import Stretch

# In sizes of the box, how far a step must be from the motion around it. Where the rows change
# from one track to the other, less will do: at half a size the two are on different things.
_LEAP, _LEAP_AT_SWITCH = 1.2, 0.5
# What a frame's confidence is worth once it depends on a jump.
_TRUST = 0.7


class _Tally(NamedTuple):
    """Sums over the rows before `frame`."""

    frame: int
    lost: int = 0
    confidence: float = 0.0


@dataclass(slots=True)
class _Move:
    """From one row to the next. Vectors in the picture are complex numbers."""

    before: Row
    after: Row
    step: complex
    #: The step's distance from standing still, or from a neighbouring step if that is less.
    leap: float
    #: The sums up to `after`, and up to the first tracked row since a keyframe.
    here: _Tally
    opening: _Tally


class Jumps:
    """Takes one object's rows in frame order. A move is judged once the next one is known."""

    def __init__(self, first: Row) -> None:
        self._found: list[Stretch] = []
        self._row, self._tally = first, _Tally(first.frame)
        self._opening = self._tally
        self._move: _Move | None = None
        #: Jumps whose frames run on to the next keyframe, with the sums where they begin.
        self._running: list[tuple[_Move, float, _Tally]] = []
        self._count(first)

    def add(self, row: Row) -> None:
        before, earlier, move = self._row, self._move, None
        if not (before.gone or row.gone):
            step = _centre(row) - _centre(before)
            move = _Move(before, row, step, abs(step), self._tally, self._opening)
            if earlier:
                change = abs(step - earlier.step)
                move.leap, earlier.leap = min(move.leap, change), min(earlier.leap, change)
        self._settle()
        self._row, self._move = row, move
        if row.keyframe:
            self._close()
        self._count(row)

    def finish(self) -> list[Stretch]:
        self._settle()
        self._close()
        return self._found

    def _count(self, row: Row) -> None:
        _, lost, confidence = self._tally
        self._tally = _Tally(row.frame + 1, lost + (not row.visible), confidence + row.confidence)
        if row.keyframe:
            self._opening = self._tally

    def _settle(self) -> None:
        move, self._move = self._move, None
        if move is None or (move.before.keyframe and move.after.keyframe):
            return
        before, after = move.before, move.after
        ahead = not (after.keyframe or after.backward)
        # Where a track meets the other one or the far keyframe, either side may be the wrong one.
        switch = ahead == before.backward
        distance = max(after.jump * ahead, before.jump * before.backward)
        if not distance and (before.visible or after.visible):
            least = (_LEAP_AT_SWITCH if switch else _LEAP) * max(_size(before), _size(after))
            distance = move.leap if move.leap > least else 0.0
        if not distance:
            return
        start = move.here if ahead and not switch else move.opening
        if after.keyframe or not (ahead or switch):
            self._report(move, distance, start, move.here)
        else:
            self._running.append((move, distance, start))

    def _close(self) -> None:
        for jump in self._running:
            self._report(*jump, self._tally)
        self._running.clear()

    def _report(self, move: _Move, distance: float, start: _Tally, stop: _Tally) -> None:
        row, lost = move.after, stop.lost - start.lost
        stretch = Stretch(row.id, start.frame, stop.frame - 1, lost, distance, row.frame)
        stretch.suspicion = len(stretch) - _TRUST * (stop.confidence - start.confidence)
        self._found.append(stretch)


def _centre(row: Row) -> complex:
    x, y, w, h = row.box
    return complex(x + w / 2, y + h / 2)


def _size(row: Row) -> float:
    return math.sqrt(row.box[2] * row.box[3])
