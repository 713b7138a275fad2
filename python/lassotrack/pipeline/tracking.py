"""From a source and a few boxes to finished tracks."""

import functools
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from lassotrack.formats.keyframes import read_keyframes
from lassotrack.formats.rows import Row
from lassotrack.geometry import check_box
from lassotrack.media import DamagedSource, Frame, Source, StreamSource, open_source
from lassotrack.media.source import Image, StrPath
from lassotrack.pipeline.plan import AnyKeyframe, Plan, frame_number
from lassotrack.pipeline.recorder import Recorder, Summary
from lassotrack.pipeline.sweeps import Sweeps
from lassotrack.trackers import DEFAULT_METHOD
from lassotrack.trackers.multi import MultiTracker

AnySource = StrPath | Sequence[StrPath] | Source | Iterable[Image | Frame]
Progress = Callable[[int, int | None], object]


def track(
    source: AnySource,
    box: Any = None,
    *,
    at: int | None = None,
    keyframes: StrPath | Iterable[AnyKeyframe] | None = None,
    start: int = 0,
    end: int | None = None,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    threads: int = 1,
    progress: Progress | None = None,
    **options: Any,
) -> "Tracking":
    """Follow objects through frames `start` to `end` inclusive, and yield rows in frame order.

    `source` is a video file, a folder of images, a list of image paths, or any iterable of frames.
    Give either `box`, which is object "1" on frame `at` (by default `start`), or `keyframes`: a
    keyframe file, or `(frame, id, box)` triples. Each object is tracked backwards from its first
    box, forwards from its last, and from both ends between two.

    `progress(done, total)` is called as frames are worked on; `total` is an estimate or None.
    Further keywords are options of the method.
    """
    if (box is None) == (keyframes is None):
        raise ValueError("give either a box or keyframes")
    if at is not None and box is None:
        raise ValueError("at is the frame of box; keyframes carry their own frames")
    inputs = []
    if keyframes is None:
        keyframes = [(frame_number(start if at is None else at, "the box's frame"), "1", box)]
    elif isinstance(keyframes, str | os.PathLike):
        inputs.append(Path(keyframes))
        keyframes = read_keyframes(keyframes)
    plan = Plan(keyframes, start, end)
    MultiTracker(method, seed=seed, threads=threads, **options)  # refuses bad settings now
    threads_each = max(threads // len(plan.frames), 1)
    new_group = functools.partial(
        MultiTracker, method, seed=seed, threads=threads, threads_each=threads_each, **options
    )
    return Tracking(_opened(source), plan, new_group, inputs, progress)


class Tracking(Iterator[Row]):
    """A run of `track`. Either iterate over its rows, or `save` them; both do the work."""

    def __init__(
        self,
        source: Source,
        plan: Plan,
        new_group: Callable[[], MultiTracker],
        inputs: Sequence[Path],
        progress: Progress | None,
    ) -> None:
        _check_fit(source, plan)
        self._source, self._plan, self._new_group = source, plan, new_group
        self._inputs, self._progress = [*source.paths, *inputs], progress
        self._rows: Generator[Row, None, None] | None = None
        #: The objects, in the order of their rows within a frame.
        self.ids = list(plan.frames)
        #: How many keyframes lie outside `start` to `end`, and so play no part.
        self.unused_keyframes = plan.unused

    def __next__(self) -> Row:
        if self._rows is None:
            steps = self._sweeps(False, lambda: None).steps(with_frames=False)
            self._rows = (row for step in steps for row in step.rows)
        return next(self._rows)

    def close(self) -> None:
        """Stop early, and let go of the source."""
        if self._rows is not None:
            self._rows.close()
        self._rows = (row for row in list[Row]())

    def save(
        self,
        output: StrPath | None = None,
        *,
        format: str | None = None,
        overlay: StrPath | None = None,
        protect: Iterable[StrPath] = (),
    ) -> Summary:
        """Write the rows to `output` ("-" is standard output), and an MP4 that shows them.

        `format` is "csv", "jsonl", "mot" or "cvat", by default the one that the extension names.
        Neither file may be an input or one of `protect`. If the run fails, what was done is kept
        without replacing an earlier result, and a note on the exception says where.
        """
        if self._rows is not None:
            raise ValueError("this run has already begun: call track again to save its rows")
        inputs = [*self._inputs, *map(Path, protect)]
        recorder = Recorder(self._source, self.ids, inputs, output, format, overlay)
        self.close()
        sweeps = self._sweeps(overlay is not None, recorder.checkpoint)
        steps = sweeps.steps(with_frames=overlay is not None)
        self._source.on_skip = recorder.checkpoint
        try:
            with recorder.deferring_signals(), recorder, closing(steps):
                for step in steps:
                    recorder.write(step, sweeps.shape)
                self._look_past_end()
        finally:
            self._source.on_skip = None
        return recorder.summary

    def _look_past_end(self) -> None:
        """Have the source learn whether it goes on: only then are CVAT's tracks closed."""
        end = self._plan.end
        if end is not None and not isinstance(self._source, StreamSource):
            with suppress(DamagedSource):
                list(self._source.frames(end + 1, end + 2))

    def _sweeps(self, with_frames: bool, checkpoint: Callable[[], None]) -> Sweeps:
        progress, done = self._progress, 0

        def tick(frames: int) -> None:
            nonlocal done
            done += frames
            if progress is not None:
                total = sweeps.work(with_frames)
                progress(done, None if total is None else max(total, done))
            checkpoint()

        sweeps = Sweeps(self._source, self._plan, self._new_group, tick)
        return sweeps


def _opened(source: AnySource) -> Source:
    if isinstance(source, Source):
        return source
    if isinstance(source, str | os.PathLike):
        return open_source(source)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise TypeError(f"source must be a path or an iterable of frames, not {kind}")
    items: Any = source
    if isinstance(source, Sequence) and source and isinstance(source[0], str | os.PathLike):
        return open_source(items)
    return StreamSource(items)


def _check_fit(source: Source, plan: Plan) -> None:
    """Refuse, before any tracking, keyframes that lie past the end or beside the picture."""
    if not isinstance(source, StreamSource):
        shape = source.frame(0).image.shape
        for frame, boxes in plan.boxes.items():
            for name, box in boxes.items():
                try:
                    check_box(box, shape)
                except ValueError as error:
                    raise ValueError(f"frame {frame}, object {name!r}: {error}") from None
    if source.estimated_length is not None and plan.last_keyframe >= source.estimated_length:
        with suppress(DamagedSource):  # the run itself gets as far as the damage, and says so
            if plan.last_keyframe >= (source.length() or 0):
                raise source.missing(plan.last_keyframe)
