"""The passes over the frames that turn a plan into rows.

Wherever an object is tracked backwards, a stage is swept forwards and then backwards, for all
objects at once, and its rows are released when the two are joined. After the last stage, rows
follow frame by frame.
"""

import itertools
from array import array
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from lassotrack.formats.rows import Row
from lassotrack.geometry import Box
from lassotrack.media import DamagedSource, Frame, Source
from lassotrack.pipeline import join
from lassotrack.pipeline.join import Trail
from lassotrack.pipeline.plan import Plan, Span
from lassotrack.trackers.multi import MultiTracker

_States = dict[str, Trail]


class Step(NamedTuple):
    """One frame's rows, with the frame itself if it was asked for and is at hand."""

    index: int  # type: ignore[assignment]  # hides tuple.index
    rows: list[Row]
    frame: Frame | None
    #: False if a failed run lacks the row of an object that is not gone.
    complete: bool = True
    #: Two boxes lie on one another, and were not given so. The recorder finds that out.
    overlapping: bool = False


class _Record:
    """The states that one sweep found. Small arrays that live long would fragment the heap."""

    def __init__(self) -> None:
        self._objects: dict[str, tuple[array[int], bytearray]] = {}

    def add(self, index: int, states: _States) -> None:
        for name, state in states.items():
            frames, data = self._objects.setdefault(name, (array("q"), bytearray()))
            data += state.tobytes()
            frames.append(index)

    def of(self, name: str) -> tuple[Trail, Trail]:
        """The object's frame numbers and its states on them."""
        frames, data = self._objects.get(name, (array("q"), bytearray()))
        return np.asarray(frames), np.frombuffer(data).reshape(-1, join.WIDTH)[: len(frames)]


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
        self._places = {name: place for place, name in enumerate(plan.ids)}
        self._stages = plan.stages()
        self._span_ends = {(span.id, span.key) for span in plan.spans}
        self._exhausted: MemoryError | None = None
        #: Height and width of the frames, once one has been read.
        self.shape = (0, 0)

    def work(self, with_frames: bool) -> int | None:
        """An estimate of the sum of all ticks."""
        plan, stop = self._plan, self._source.estimated_length
        if plan.end is not None:
            stop = min(stop or plan.end + 1, plan.end + 1)
        staged = self._stages[-1].stop - plan.start if self._stages else 0
        return None if stop is None else stop - plan.start + (1 + with_frames) * staged

    def steps(self, with_frames: bool) -> Generator[Step, None, None]:
        plan, group = self._plan, self._new_group()
        # One for the whole run: the allocator would keep each new thread's freed pictures apart.
        reader = ThreadPoolExecutor(1, "lassotrack-reader")
        self._source.reader = reader if group.threads > 1 else None
        frames = self._source.frames(plan.start, None if plan.end is None else plan.end + 1)
        spans = iter(plan.spans)
        span, last = next(spans, None), -1
        try:
            for stage in self._stages:
                self._source.keep(stage.start, stage.stop)
                within = []
                while span is not None and span.first < stage.stop:
                    within.append(span)
                    span = next(spans, None)
                yield from self._stage(stage, within, frames, group, with_frames)
                last = stage[-1]
            self._source.keep(0, 0)
            for frame in frames:
                states, last = self._advance(group, frame, +1), frame.index
                yield self._step(frame.index, frame.time, states, frame)
                self._tick(1)
            if last < plan.last_box:
                raise self._source.missing(plan.last_box)
        finally:
            frames.close()
            self._source.keep(0, 0)
            self._source.reader = None
            reader.shutdown()

    def _stage(
        self,
        stage: range,
        spans: list[Span],
        frames: Iterator[Frame],
        group: MultiTracker,
        with_frames: bool,
    ) -> Iterator[Step]:
        times, ahead, behind = array("d"), _Record(), _Record()
        failure: BaseException | None = None
        try:
            try:
                for frame in itertools.islice(frames, len(stage)):
                    ahead.add(frame.index, self._advance(group, frame, +1))
                    times.append(frame.time)
                    self._tick(1)
                if len(times) < len(stage):
                    failure = self._source.missing(stage[-1])
            except DamagedSource as damage:
                failure = damage  # the keyframes before the damage are still worth finishing
            self._sweep_back(stage[: len(times)], spans, behind)
        except (Exception, KeyboardInterrupt) as error:
            failure, with_frames = error, False
            _clear(group)

        stage = stage[: len(times)]
        pictures = self._source.frames(stage.start, stage.stop) if with_frames else None
        joined = self._joined(stage, spans, ahead, behind)
        for index, time, states in zip(stage, times, joined, strict=True):
            picture = None
            if pictures is not None:
                try:
                    picture = next(pictures)
                    self._tick(1)
                except (Exception, KeyboardInterrupt) as error:
                    failure, pictures = error, None
            step = self._step(index, time, states, picture)
            if step.rows or step.complete:
                yield step
        if failure is not None:
            raise failure

    def _sweep_back(self, stage: range, spans: list[Span], behind: _Record) -> None:
        reached = [span for span in spans if span.key in stage]
        done = 0
        if reached:
            group = self._new_group()
            stop = max(span.key for span in reached) + 1
            for frame in self._source.backwards(reached[0].first, stop):
                behind.add(frame.index, self._advance(group, frame, -1))
                done += 1
                self._tick(1)
        if done < len(stage):
            self._tick(len(stage) - done)

    def _advance(self, group: MultiTracker, frame: Frame, direction: int) -> _States:
        """The states on the frame of the objects that the sweep is following, or that are given."""
        if self._exhausted is not None:
            raise self._exhausted
        self.shape = frame.image.shape[:2]
        keys = self._plan.keys.get(frame.index, {})
        for name in keys:
            if name in group:
                group.remove(name)
        states: _States = {}
        subject, updated = f"frame {frame.index}", False
        try:
            for id, result in group.update(frame.image).items():
                states[str(id)] = join.packed(result, backward=direction < 0)
            for name, key in keys.items():
                states[name] = join.given(self._box(name, frame.index), key.visible)
            updated = True
            for name, key in keys.items():
                subject = f"frame {frame.index}, object {name!r}"
                if key.visible and self._continues(name, frame.index, direction):
                    group.add(frame.image, key.box, name)
        except ValueError as error:
            raise ValueError(f"{subject}: {error}") from error
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and "start new thread" not in str(error):
                raise
            count = len(group)
            _clear(group)  # which makes room to save the rows
            self._exhausted = MemoryError(
                f"{subject}: out of memory with {count} objects in hand: track fewer in one run"
            )
            if not updated:  # otherwise this frame is whole, and the next one fails
                raise self._exhausted from None
        return states

    def _continues(self, name: str, index: int, direction: int) -> bool:
        if direction < 0:
            return (name, index) in self._span_ends
        return not self._plan.is_given(name, index + 1)

    def _box(self, name: str, index: int) -> Box:
        box = self._plan.keys[index][name].box
        assert box is not None
        return box

    def _joined(
        self, stage: range, spans: list[Span], ahead: _Record, behind: _Record
    ) -> Iterator[_States]:
        """Each frame's states, from both sweeps as far as they got."""
        by_object: dict[str, list[Span]] = {}
        for span in spans:
            by_object.setdefault(span.id, []).append(span)
        names = self._plan.ids
        trails = [self._trail(name, by_object.get(name, []), ahead, behind) for name in names]
        frames = np.concatenate([numbers for numbers, _ in trails])
        places = np.repeat(np.arange(len(names)), [len(numbers) for numbers, _ in trails])
        states = np.concatenate([trail for _, trail in trails])
        order = np.argsort(frames, kind="stable")
        edges = np.searchsorted(frames[order], np.arange(stage.start, stage.stop + 1))
        for low, high in itertools.pairwise(edges):
            yield {names[places[row]]: states[row] for row in order[low:high]}

    def _trail(
        self, name: str, spans: list[Span], ahead: _Record, behind: _Record
    ) -> tuple[Trail, Trail]:
        sweeps = ahead.of(name), behind.of(name)
        frames = np.union1d(sweeps[0][0], sweeps[1][0])
        forward, backward = np.full((2, len(frames), join.WIDTH), np.nan)
        for trail, (numbers, states) in zip((forward, backward), sweeps, strict=True):
            trail[np.searchsorted(frames, numbers)] = states
        for first, key, _ in spans:
            between = slice(*np.searchsorted(frames, (first, key)))
            both = len(backward[between]) == key - first and not np.isnan(backward[between]).any()
            if both and self._plan.is_given(name, first - 1):
                opening, closing = self._box(name, first - 1), self._box(name, key)
                forward[between] = join.join(opening, forward[between], backward[between], closing)
        np.copyto(forward, backward, where=np.isnan(forward))
        return frames, forward

    def _step(self, index: int, time: float, states: _States, frame: Frame | None) -> Step:
        rows = [
            Row(
                index,
                time,
                name,
                tuple(state[join.BOX].tolist()),
                float(state[join.CONFIDENCE]),
                bool(state[join.VISIBLE]),
                state[join.CORNERS].reshape(4, 2).copy(),
                self._plan.is_given(name, index),
                self._plan.labels.get(name),
                float(state[join.JUMP]),
                bool(state[join.BACKWARD]),
            )
            for name, state in sorted(states.items(), key=lambda item: self._places[item[0]])
        ]
        return Step(index, rows, frame, sum(not r.gone for r in rows) == self._plan.present(index))


def _clear(group: MultiTracker) -> None:
    for id in group.ids:
        group.remove(id)
