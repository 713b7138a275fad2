"""The passes over the frames that turn a plan into rows.

Up to the last keyframe, each stage is swept forwards and then backwards, for all objects at once,
and its rows are released when the two are joined. After it, rows follow frame by frame.
"""

import bisect
import itertools
from array import array
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

import numpy as np

from lassotrack.formats.rows import Row
from lassotrack.media import DamagedSource, Frame, Source, StreamSource
from lassotrack.pipeline import join
from lassotrack.pipeline.join import Trail
from lassotrack.pipeline.plan import Plan
from lassotrack.trackers.multi import MultiTracker


class Step(NamedTuple):
    """One frame's rows, with the frame itself if it was asked for and is at hand."""

    rows: list[Row]
    frame: Frame | None


class Sweeps:
    """`tick(n)` is called as n more frames are done, and may raise to stop the run.

    However a run stops, the rows that are known by then come out before the exception.
    """

    def __init__(
        self,
        source: Source,
        plan: Plan,
        new_group: Callable[[], MultiTracker],
        tick: Callable[[int], None],
    ) -> None:
        self._source, self._plan, self._new_group, self._tick = source, plan, new_group, tick
        self._places = {name: place for place, name in enumerate(plan.frames)}
        #: Height and width of the frames, once one has been read.
        self.shape = (0, 0)

    def work(self, with_frames: bool) -> int | None:
        """An estimate of the sum of all ticks."""
        plan, stop = self._plan, self._source.estimated_length
        if plan.end is not None:
            stop = min(stop or plan.end + 1, plan.end + 1)
        again = (1 + with_frames) * (plan.last_keyframe + 1 - plan.start)
        return None if stop is None else stop - plan.start + again

    def steps(self, with_frames: bool) -> Generator[Step, None, None]:
        plan, group = self._plan, self._new_group()
        frames = self._source.frames(plan.start, None if plan.end is None else plan.end + 1)
        try:
            for stage in plan.stages():
                if isinstance(self._source, StreamSource):
                    self._source.keep(stage.start, stage.stop)
                yield from self._stage(stage, frames, group, with_frames)
            for frame in frames:
                states = self._advance(group, frame, +1)
                yield Step(self._rows(frame.index, frame.time, states), frame)
                self._tick(1)
        finally:
            frames.close()
            if isinstance(self._source, StreamSource):
                self._source.keep(0, 0)

    def _stage(
        self, stage: range, frames: Iterator[Frame], group: MultiTracker, with_frames: bool
    ) -> Iterator[Step]:
        # Flat buffers, in the order swept: small arrays that live long would fragment the heap.
        times, ahead, behind = array("d"), bytearray(), bytearray()
        failure: BaseException | None = None
        try:
            try:
                for frame in itertools.islice(frames, len(stage)):
                    ahead += self._advance(group, frame, +1).tobytes()
                    times.append(frame.time)
                    self._tick(1)
                if len(times) < len(stage):
                    failure = self._source.missing(stage[-1])
            except DamagedSource as damage:
                failure = damage  # the keyframes before the damage are still worth finishing
            self._sweep_back(stage[: len(times)], behind)
        except (Exception, KeyboardInterrupt) as error:
            failure, with_frames = error, False

        stage = stage[: len(times)]
        pictures = self._source.frames(stage.start, stage.stop) if with_frames else None
        joined = self._joined(stage, ahead, behind)
        for index, time, states in zip(stage, times, joined, strict=True):
            picture = None
            if pictures is not None:
                try:
                    picture = next(pictures)
                    self._tick(1)
                except (Exception, KeyboardInterrupt) as error:
                    failure, pictures = error, None
            if rows := self._rows(index, time, states):
                yield Step(rows, picture)
        if failure is not None:
            raise failure

    def _sweep_back(self, stage: range, behind: bytearray) -> None:
        last = self._last_keyframe(stage)
        if last == stage.start:
            self._tick(len(stage))
            return
        group = self._new_group()
        for frame in self._source.backwards(stage.start, last + 1):
            behind += self._advance(group, frame, -1).tobytes()
            self._tick(1)

    def _last_keyframe(self, stage: range) -> int:
        return next((index for index in reversed(stage) if index in self._plan.boxes), stage.start)

    def _advance(self, group: MultiTracker, frame: Frame, direction: int) -> Trail:
        """Every object's state on the frame. It is NaN before the sweep has met a box of it."""
        plan, following = self._plan, frame.index + direction
        self.shape = frame.image.shape[:2]
        boxes = plan.boxes.get(frame.index, {})
        states = np.full((len(self._places), join.WIDTH), np.nan)
        for name in boxes:
            if name in group:
                group.remove(name)
        subject = f"frame {frame.index}"
        try:
            for id, result in group.update(frame.image).items():
                states[self._places[str(id)]] = join.packed(result)
            for name, box in boxes.items():
                subject = f"frame {frame.index}, object {name!r}"
                states[self._places[name]] = join.given(box)
                if following >= plan.start and not plan.is_given(name, following):
                    group.add(frame.image, box, name)
        except ValueError as error:
            raise ValueError(f"{subject}: {error}") from error
        return states

    def _joined(self, stage: range, ahead: bytearray, behind: bytearray) -> Trail:
        """States by frame and object, from both sweeps as far as they got."""
        shape = -1, len(self._places), join.WIDTH
        forward = np.frombuffer(ahead).reshape(shape)[: len(stage)]
        backward = np.full_like(forward, np.nan)
        swept = np.frombuffer(behind).reshape(shape)
        backward[self._last_keyframe(stage) - stage.start - np.arange(len(swept))] = swept
        for name, place in self._places.items():
            keys = self._plan.frames[name]
            low, high = (bisect.bisect_left(keys, edge) for edge in (stage.start, stage.stop))
            for first, last in itertools.pairwise(keys[max(low - 1, 0) : high]):
                between = np.s_[first + 1 - stage.start : last - stage.start, place]
                if last > first + 1 and not np.isnan(backward[between]).any():
                    opening, closing = (self._plan.boxes[key][name] for key in (first, last))
                    forward[between] = join.join(
                        opening, forward[between], backward[between], closing
                    )
        np.copyto(forward, backward, where=np.isnan(forward))
        return forward

    def _rows(self, index: int, time: float, states: Trail) -> list[Row]:
        return [
            Row(
                index,
                time,
                name,
                tuple(state[join.BOX].tolist()),
                float(state[join.CONFIDENCE]),
                bool(state[join.VISIBLE]),
                state[join.CORNERS].reshape(4, 2).copy(),
                self._plan.is_given(name, index),
            )
            for name, state in zip(self._places, states, strict=True)
            if not np.isnan(state[0])
        ]
