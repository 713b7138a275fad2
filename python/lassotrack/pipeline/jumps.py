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
# Steps that show a steady acceleration. Three would fit a leap aside, a pause and a leap back.
_COURSE = 4


class _Tally(NamedTuple):
    """Sums over the rows before `frame`."""

    frame: int
    lost: int = 0
    confidence: float = 0.0


@dataclass(slots=True, eq=False)
class _Move:
    """From one row to the next. Vectors in the picture are complex numbers."""

    before: Row
    after: Row
    step: complex
    size: float
    #: The sums up to `after`, and up to the first tracked row since a keyframe.
    here: _Tally
    opening: _Tally
    #: The step's distance from standing still, or from a neighbouring step if that is less.
    leap: float
    #: Its least distance from the course of a fast target, at a steady speed or acceleration.
    off_course: float = math.inf

    @property
    def ahead(self) -> bool:
        return not (self.after.keyframe or self.after.backward)

    @property
    def switch(self) -> bool:
        """Where a track meets the other one or the far keyframe, either side may be wrong."""
        return self.ahead == self.before.backward

    @property
    def plainness(self) -> float:
        """The leap in sizes, up to that of a clear one."""
        return min(self.leap / self.size, _LEAP)

    @property
    def fast(self) -> bool:
        return abs(self.step) > _LEAP * self.size

    def compare(self, neighbour: "_Move") -> None:
        change = abs(self.step - neighbour.step)
        self.leap = min(self.leap, change)
        if neighbour.fast:
            self.off_course = min(self.off_course, change)


class _Passage:
    """The moves from one row that is held to the next: a single one, or those through a loss."""

    def __init__(self, move: _Move) -> None:
        self._first = self._last = move
        #: Of the moves that leap most plainly, the earliest and the latest.
        self._earliest = self._latest = move

    def add(self, move: _Move) -> None:
        self._last = move
        if move.plainness > self._earliest.plainness:
            self._earliest = move
        if move.plainness >= self._latest.plainness:
            self._latest = move

    def jumps(self) -> dict[_Move, float]:
        """The moves that are jumps, each with its distance."""
        first, last, found = self._first, self._last, {}
        for move in (first,) if first is last else (first, last):
            least = (_LEAP_AT_SWITCH if move.switch else _LEAP) * move.size
            seen = move.before.visible or move.after.visible
            if seen and min(move.leap, move.off_course) > least:
                found[move] = move.leap
        for reported, move, plainest in (
            (first.before.jump * first.before.backward, first, self._earliest),
            (last.after.jump * last.ahead, last, self._latest),
        ):
            if not reported:
                continue
            if first is last:
                # The tracker cannot foresee a fast target's first step, or its acceleration.
                if move.off_course > min(reported / 2, _LEAP * move.size):
                    found[move] = reported
            elif plainest.plainness > _LEAP_AT_SWITCH:
                # A lost box moves to the target some frames before the tracker takes it up.
                found[plainest] = plainest.leap
            else:
                found[move] = reported
        return found


class Jumps:
    """Takes one object's rows in frame order. A move is judged once the next few are known."""

    def __init__(self, first: Row) -> None:
        self._found: list[Stretch] = []
        self._row, self._tally = first, _Tally(first.frame)
        self._opening = self._tally
        self._waiting: list[_Move] = []
        self._passage: _Passage | None = None
        #: Jumps whose frames run on to the next keyframe, with the sums where they begin.
        self._running: list[tuple[_Move, float, _Tally]] = []
        self._count(first)

    def add(self, row: Row) -> None:
        before, self._row = self._row, row
        if before.gone or row.gone:
            self._break_off()
        else:
            step, size = _centre(row) - _centre(before), max(_size(before), _size(row))
            self._queue(_Move(before, row, step, size, self._tally, self._opening, abs(step)))
        self._count(row)

    def finish(self) -> list[Stretch]:
        self._break_off()
        return self._found

    def _count(self, row: Row) -> None:
        _, lost, confidence = self._tally
        self._tally = _Tally(row.frame + 1, lost + (not row.visible), confidence + row.confidence)
        if row.keyframe:
            self._opening = self._tally

    def _queue(self, move: _Move) -> None:
        waiting = self._waiting
        if waiting:
            move.compare(waiting[-1])
            waiting[-1].compare(move)
        waiting.append(move)
        if len(waiting) == _COURSE:
            if waiting[0].fast or move.fast:
                a, b, c, d = (each.step for each in waiting)
                jerk = max(abs(a - 2 * b + c), abs(b - 2 * c + d))
                for each in waiting:
                    each.off_course = min(each.off_course, jerk)
            self._judge(waiting.pop(0))

    def _break_off(self) -> None:
        while self._waiting:
            self._judge(self._waiting.pop(0))
        self._end_passage()
        self._close(self._tally)

    def _judge(self, move: _Move) -> None:
        row = move.after
        if move.before.keyframe and row.keyframe:
            return
        if self._passage:
            self._passage.add(move)
        else:
            self._passage = _Passage(move)
        if row.visible or row.jump:
            self._end_passage()
        if row.keyframe:
            self._close(move.here)

    def _end_passage(self) -> None:
        passage, self._passage = self._passage, None
        for move, distance in passage.jumps().items() if passage else ():
            start = move.here if move.ahead and not move.switch else move.opening
            if move.after.keyframe or not (move.ahead or move.switch):
                self._report(move, distance, start, move.here)
            else:
                self._running.append((move, distance, start))

    def _close(self, stop: _Tally) -> None:
        for jump in self._running:
            self._report(*jump, stop)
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
