"""The passes over the frames that turn a plan into rows.

Wherever an object is tracked backwards, a stage is swept forwards and then backwards, for all
objects at once, and its rows are released when the two are joined. Outside the stages, rows
follow frame by frame.
"""

import bisect
import itertools
from array import array
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np

from lassotrack.formats.rows import Keyframe, Row
from lassotrack.geometry import Box
from lassotrack.media import DamagedSource, Frame, Source
from lassotrack.pipeline import join
from lassotrack.pipeline.absences import AbsenceCheck
from lassotrack.pipeline.cvat_frames import check_drawn_size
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
    #: The objects that were given as gone, but are in view.
    unboxed: Sequence[str] = ()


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

    However a run stops, the rows that are known by then come out before the exception. The
    `absences` are checked for objects that are in view after all. `drawn` is the width and height
    that the frames must have.
    """

    def __init__(
        self,
        source: Source,
        plan: Plan,
        new_group: Callable[[], MultiTracker],
        tick: Callable[[int], None],
        absences: Sequence[Span] = (),
        drawn: tuple[int, int] | None = None,
    ) -> None:
        self._drawn = drawn
        self._source, self._plan, self._new_group, self._tick = source, plan, new_group, tick
        self._places = {name: place for place, name in enumerate(plan.ids)}
        self._absences = sorted(absences, key=lambda span: span.key)
        self._late = [s for s in absences if plan.end is not None and s.key > plan.end]
        self._stages = plan.stages(self._absences[: len(absences) - len(self._late)])
        self._in_view: dict[int, list[str]] = {}
        #: By direction, the lost and doubtful keyframes that objects are being followed from.
        self._unsure: dict[int, dict[str, Keyframe]] = {+1: {}, -1: {}}
        self._span_ends = {(span.id, span.key) for span in plan.spans}
        self._exhausted: MemoryError | None = None
        #: Height and width of the frames, once one has been read.
        self.shape = (0, 0)

    def work(self, with_frames: bool) -> int | None:
        """An estimate of the sum of all ticks."""
        plan, stop = self._plan, self._source.estimated_length
        if plan.end is not None:
            stop = min(stop or plan.end + 1, plan.end + 1)
        staged = sum(map(len, self._stages))
        return None if stop is None else stop - plan.start + (1 + with_frames) * staged

    def steps(self, with_frames: bool) -> Generator[Step, None, None]:
        plan, group = self._plan, self._new_group()
        # One for the whole run: the allocator would keep each new thread's freed pictures apart.
        reader = ThreadPoolExecutor(1, "lassotrack-reader")
        self._source.reader = reader if group.threads > 1 else None
        frames = self._source.frames(plan.start, None if plan.end is None else plan.end + 1)
        spans = iter(plan.spans)
        span, last = next(spans, None), plan.start - 1
        try:
            with suppress(DamagedSource):  # beyond the end it does not matter
                self._track_back([], self._late, _Record(), 0)
            for stage in self._stages:
                self._source.keep(0, 0)
                yield from self._singly(itertools.islice(frames, stage.start - last - 1), group)
                self._source.keep(stage.start, stage.stop)
                within = []
                while span is not None and span.first < stage.stop:
                    within.append(span)
                    span = next(spans, None)
                yield from self._stage(stage, within, frames, group, with_frames)
                last = stage[-1]
            self._source.keep(0, 0)
            for step in self._singly(frames, group):
                last = step.index
                yield step
            if last < plan.last_box:
                raise self._source.missing(plan.last_box)
        finally:
            frames.close()
            self._source.keep(0, 0)
            self._source.reader = None
            reader.shutdown()

    def _singly(self, frames: Iterator[Frame], group: MultiTracker) -> Iterator[Step]:
        for frame in frames:
            yield self._step(frame.index, frame.time, self._advance(group, frame, +1), frame)
            self._tick(1)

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
        low, high = (
            bisect.bisect_left(self._absences, edge, key=lambda span: span.key)
            for edge in (stage.start, stage.stop)
        )
        reached = [span for span in spans if span.key in stage]
        done = self._track_back(reached, self._absences[low:high], behind, 1)
        if done < len(stage):
            self._tick(len(stage) - done)

    def _track_back(
        self, spans: list[Span], absences: list[Span], behind: _Record, tick: int
    ) -> int:
        """Returns the number of frames that it took, each of which counts as `tick`."""
        both, done = [*spans, *absences], 0
        if not both:
            return 0
        first, stop = min(span.first for span in both), max(span.key for span in both) + 1
        tracked = spans[0].first if spans else stop
        group, self._unsure[-1] = self._new_group(), {}
        check = AbsenceCheck(self._plan, absences, self._new_group(), self._in_view)
        with closing(self._source.backwards(first, stop)) as frames:
            for frame in frames:
                if frame.index >= tracked:
                    behind.add(frame.index, self._advance(group, frame, -1))
                check.update(frame)
                done += 1
                self._tick(tick)
                if frame.index <= tracked and check.done:
                    break
        return done

    def _advance(self, group: MultiTracker, frame: Frame, direction: int) -> _States:
        """The states on the frame of the objects that the sweep is following, or that are given."""
        if self._exhausted is not None:
            raise self._exhausted
        self.shape = frame.image.shape[:2]
        check_drawn_size(self._drawn, self.shape[1], self.shape[0])
        keys = self._plan.keys.get(frame.index, {})
        unsure = self._unsure[direction]
        for name in keys:
            unsure.pop(name, None)
            if name in group:
                group.remove(name)
        states: _States = {}
        subject, updated = f"frame {frame.index}", False
        try:
            for id, result in group.update(frame.image).items():
                states[str(id)] = join.packed(result, backward=direction < 0)
            # A track is no surer than the row that it began on.
            for name, key in unsure.items():
                state = states.setdefault(name, self._state(key))
                state[join.CONFIDENCE] = min(state[join.CONFIDENCE], key.confidence or 0)
            for name, key in keys.items():
                states[name] = self._state(key)
            updated = True
            for name, key in keys.items():
                subject = f"frame {frame.index}, object {name!r}"
                if not key.gone and self._continues(name, frame.index, direction):
                    if key.visible:
                        group.add(frame.image, key.box, name)
                    if not key.given:
                        unsure[name] = key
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

    def _state(self, key: Keyframe) -> Trail:
        state = join.given(self._box(key.id, key.frame), key.visible)
        if key.confidence is not None:
            state[join.CONFIDENCE] = key.confidence
        return state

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
        keys = self._plan.keys.get(index, {})
        rows = [
            Row(
                index,
                time,
                name,
                tuple(state[join.BOX].tolist()),
                float(state[join.CONFIDENCE]),
                bool(state[join.VISIBLE]),
                state[join.CORNERS].reshape(4, 2).copy(),
                name in keys and keys[name].given,
                self._plan.labels.get(name),
                float(state[join.JUMP]),
                bool(state[join.BACKWARD]),
            )
            for name, state in sorted(states.items(), key=lambda item: self._places[item[0]])
        ]
        complete = sum(not row.gone for row in rows) == self._plan.present(index)
        return Step(index, rows, frame, complete, unboxed=self._in_view.pop(index, ()))


def _clear(group: MultiTracker) -> None:
    for id in group.ids:
        group.remove(id)
