"""From a source and a few boxes to finished tracks."""

import dataclasses
import functools
import io
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from lassotrack.base.checks import check_integer
from lassotrack.formats.keyframes import keyframe_files
from lassotrack.formats.rows import KeyframeFile, Row
from lassotrack.formats.writer import Job
from lassotrack.geometry import check_box
from lassotrack.media import DamagedSource, Frame, Source, StreamSource, open_source
from lassotrack.media.source import DEFAULT_RATE, Image, StrPath
from lassotrack.pipeline import cvat_frames as cvat
from lassotrack.pipeline import notes
from lassotrack.pipeline.absences import absences_to_check
from lassotrack.pipeline.classes import check_classes
from lassotrack.pipeline.outputs import ROW_FORMATS, Output, OverlayOutput, RowsOutput
from lassotrack.pipeline.plan import AnyKeyframe, Plan, Span, frame_number
from lassotrack.pipeline.recorder import Recorder, Summary
from lassotrack.pipeline.staging import check_outputs
from lassotrack.pipeline.sweeps import Sweeps
from lassotrack.pipeline.training_set import SET_FORMATS, TrainingSet
from lassotrack.trackers import DEFAULT_METHOD
from lassotrack.trackers.multi import MultiTracker

if TYPE_CHECKING:
    from lassotrack.pipeline.sheet import Sheet

FORMATS = (*ROW_FORMATS, *SET_FORMATS)

AnySource = StrPath | Sequence[StrPath] | Source | BinaryIO | Iterable[Image | Frame]
Progress = Callable[[int, int | None], object]


def track(
    source: AnySource,
    box: Any = None,
    *,
    at: int | None = None,
    keyframes: StrPath | Iterable[AnyKeyframe] | None = None,
    label: str | None = None,
    start: int = 0,
    end: int | None = None,
    fps: float | Fraction | None = None,
    cvat_frames: range | None = None,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    threads: int = 1,
    progress: Progress | None = None,
    **options: Any,
) -> "Tracking":
    """Follow objects through frames `start` to `end` inclusive, and yield rows in frame order.

    `source` is a video file, a folder of images, a list of image paths, any iterable of frames, or
    a video stream: "-" or a binary file object. `fps` overrules its timing.

    Give either `box`, which is object "1" on frame `at` (by default `start`), or `keyframes`: a
    file, or tuples `(frame, id, box)` or `(frame, id, box, label)`. Each object is tracked
    backwards from its first box, forwards from its last, and from both ends between two. A box of
    None says that the object is gone until its next box. `label` is for the objects that have none.

    `cvat_frames` are the source's frames that the job or task in CVAT has, such as
    `range(100, 200, 5)`. MOT is then read and written as CVAT counts them, and CVAT's XML is
    written with no other frame. Keyframes in CVAT's XML say so themselves.

    `progress(done, total)` is called as frames are worked on; `total` is an estimate or None.
    Further keywords are options of the method.
    """
    if (box is None) == (keyframes is None):
        raise ValueError("give either a box or keyframes")
    if at is not None and box is None:
        raise ValueError("at is the frame of box; keyframes carry their own frames")
    inputs: list[Path] = []
    cvat_frames, opened = cvat.check_cvat_frames(cvat_frames), _opened(source, fps)
    if keyframes is None:
        keyframes = [(frame_number(start if at is None else at, "the box's frame"), "1", box)]
    elif isinstance(keyframes, str | os.PathLike):
        inputs += map(Path, keyframe_files(keyframes))
        keyframes = cvat.load_keyframes(keyframes, opened, start, end, cvat_frames)
    plan = Plan(keyframes, start, end, label)
    MultiTracker(method, seed=seed, threads=threads, **options)  # refuses bad settings now
    threads_each = max(threads // len(plan.ids), 1)
    new_group = functools.partial(
        MultiTracker, method, seed=seed, threads=threads, threads_each=threads_each, **options
    )
    file = dataclasses.replace(keyframes, keys=[]) if isinstance(keyframes, KeyframeFile) else None
    return Tracking(
        opened, plan, new_group, inputs, progress, file or KeyframeFile([]), cvat_frames
    )


class Tracking(Iterator[Row]):
    """A run of `track`. Either iterate over its rows, or `save` them; both do the work."""

    def __init__(
        self,
        source: Source,
        plan: Plan,
        new_group: Callable[[], MultiTracker],
        inputs: Sequence[Path],
        progress: Progress | None,
        file: KeyframeFile,
        cvat_frames: range | None,
    ) -> None:
        _check_fit(source, plan, file.size)
        self._file, self._cvat_frames = file, cvat_frames
        self._source, self._plan, self._new_group = source, plan, new_group
        self._inputs, self._progress = [*source.paths, *inputs], progress
        self._rows: Generator[Row, None, None] | None = None
        #: The objects, in the order of their rows within a frame.
        self.ids = list(plan.ids)
        #: How many boxes lie outside `start` to `end`, and so play no part.
        self.unused_keyframes = len(plan.unused)

    def __next__(self) -> Row:
        if self._rows is None:
            steps = self._sweeps(self._plan, False, lambda: None).steps(with_frames=False)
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
        sheet: StrPath | None = None,
        sheet_at: Iterable[int] = (),
        every: int = 1,
        keep_doubtful: bool = False,
        classes: Iterable[str] | None = None,
        protect: Iterable[StrPath] = (),
    ) -> Summary:
        """Write the rows to `output` ("-" is standard output), an MP4 and a contact sheet of them.

        `format` is "csv", "jsonl", "mot" or "cvat", by default the one that the extension names,
        or "yolo" or "coco" for a training set in the folder `output`. A set grows by each video,
        and keeps what you added or changed. It leaves out the frames on which an object is not sure
        or is in view before its box, or two boxes lie on one another, unless `keep_doubtful`.

        `classes` lists the labels in the order of their numbers. With `every`, `output` takes only
        each nth frame from `start`. `sheet_at` chooses the frames that the sheet shows whole.

        No file may be an input or one of `protect`. If the run fails, what was done is kept
        without replacing an earlier result, and a note on the exception says where.
        """
        if self._rows is not None:
            raise ValueError("this run has already begun: call track again to save its rows")
        source, plan = self._source, self._plan
        main = _main_output(output, format, source, plan.start, every, keep_doubtful)
        job = Job(Path(source.name).name, self.ids, 0, 0, plan.labels)
        labels = list(job.classes)
        if classes is not None:
            job = dataclasses.replace(job, listed=check_classes(classes, labels))
        if isinstance(main, RowsOutput):
            job, plan = self._for_cvat(main, job)
        video = None if overlay is None else OverlayOutput(overlay, source, self.ids)
        views = [frame_number(index, "a frame of the sheet") for index in sheet_at]
        if views and sheet is None:
            raise ValueError("frames were chosen for a sheet, but no sheet was named")
        contact = None if sheet is None else self._sheet(sheet, views)
        inputs = [*self._inputs, *map(Path, protect)]
        files = [path for each in (main, video) if each for path in each.paths]
        files += [contact.path] if contact else []
        check_outputs(files, inputs)
        if isinstance(main, TrainingSet):
            main.check([*inputs, *files])
            job = dataclasses.replace(job, listed=main.classes(job.listed, labels))

        recorder = Recorder(source, main, video, plan.next_key)
        self.close()
        with_frames = any(each.needs_frames for each in (main, video) if each)
        absences = absences_to_check(plan, source) if isinstance(main, TrainingSet) else []
        sweeps = self._sweeps(plan, with_frames, recorder.checkpoint, absences)
        steps = sweeps.steps(with_frames)
        source.on_skip = recorder.checkpoint
        try:
            with recorder.deferring_signals(), recorder, closing(steps):
                if contact:
                    contact.check_folder()
                for step in steps:
                    height, width = sweeps.shape
                    if not job.width:
                        job = dataclasses.replace(job, width=width, height=height)
                    if (width, height) != (job.width, job.height):
                        change = f"from {job.width}x{job.height} to {width}x{height}"
                        raise ValueError(f"frame {step.index}: the frame size changed {change}")
                    recorder.write(step, job)
                    if contact:
                        contact.add(step.rows)
                self._look_past_end(plan.end, job.frames.step)
        finally:
            source.on_skip = None

        summary = recorder.summary
        if isinstance(main, RowsOutput) and main.is_for_cvat:
            summary.notes += notes.cvat_sorting(source)
            summary.notes += notes.mot_counting(job, main.every) if main.format == "mot" else []
        summary.notes += self._file.notes
        summary.notes += notes.unused_keyframes(plan)
        if isinstance(main, TrainingSet):
            summary.exported, summary.left_out = main.count, main.left_out
        elif main is not None:
            summary.rows = main.count
        if contact:
            try:
                contact.write(source, summary.frames, summary.stretches)
                if missed := [str(index) for index in views if index not in summary.frames]:
                    summary.notes.append(
                        f"Not on the sheet, being outside that range: {', '.join(missed)}."
                    )
            except BaseException as error:
                error.add_note("only the sheet was not written")
                raise
        return summary

    def _for_cvat(self, main: RowsOutput, job: Job) -> tuple[Job, Plan]:
        """Fit the run to the frames of CVAT's task, if `main` is written for one."""
        plan, frames = self._plan, self._cvat_frames
        if main.is_for_cvat:
            frames = frames or self._file.frames
        if frames and main.format in ("cvat", "mot"):
            reached = cvat.within_run(frames, plan)
            main.every = range(reached.start, main.every.stop, main.every.step)
            return dataclasses.replace(job, frames=frames, guessed=False), plan.narrowed(reached)
        if main.format == "cvat":
            job = dataclasses.replace(job, frames=cvat.guessed_frames(plan, main.every.step))
        return job, plan

    def _sheet(self, target: StrPath, views: Sequence[int]) -> "Sheet":
        from lassotrack.pipeline.sheet import Sheet

        if isinstance(self._source, StreamSource):
            raise ValueError(
                f"a sheet needs to seek back to the frames that it shows, but {self._source.name} "
                "can be read only once: save it to a file, or ask for an overlay"
            )
        return Sheet(target, self.ids, self._plan.labels, views)

    def _look_past_end(self, end: int | None, step: int) -> None:
        """Have the source learn whether it goes on: only then are CVAT's tracks closed."""
        if end is not None and not isinstance(self._source, StreamSource):
            with suppress(DamagedSource):
                list(self._source.frames(end + step, end + step + 1))

    def _sweeps(
        self,
        plan: Plan,
        with_frames: bool,
        checkpoint: Callable[[], None],
        absences: Sequence[Span] = (),
    ) -> Sweeps:
        progress, done = self._progress, 0

        def tick(frames: int) -> None:
            nonlocal done
            done += frames
            if progress is not None:
                total = sweeps.work(with_frames)
                progress(done, None if total is None else max(total, done))
            checkpoint()

        sweeps = Sweeps(self._source, plan, self._new_group, tick, absences, self._file.size)
        return sweeps


def _main_output(
    output: StrPath | None,
    format: str | None,
    source: Source,
    start: int,
    every: int,
    keep_doubtful: bool,
) -> Output | None:
    due = range(start, sys.maxsize, check_integer("every", every, 1))
    if format is not None and format not in FORMATS:
        raise ValueError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    if format in SET_FORMATS:
        return TrainingSet("-" if output is None else output, format, source, due, keep_doubtful)
    if keep_doubtful:
        raise ValueError("only yolo and coco leave out doubtful frames, so only they can keep them")
    return None if output is None else RowsOutput(output, format, due)


def _opened(source: AnySource, fps: float | Fraction | None) -> Source:
    items: Any = source
    if isinstance(source, Source):
        if fps is not None:
            raise ValueError("this source is open already: give its rate where it is opened")
        return source
    if isinstance(source, str | os.PathLike | io.IOBase):
        return open_source(items, fps)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise TypeError(f"source must be a path or an iterable of frames, not {kind}")
    if isinstance(source, Sequence) and source and isinstance(source[0], str | os.PathLike):
        return open_source(items, fps)
    return StreamSource(items, DEFAULT_RATE if fps is None else fps)


def _check_fit(source: Source, plan: Plan, drawn: tuple[int, int] | None) -> None:
    """Refuse, before any tracking, boxes past the end, beside the picture, or out of reach."""
    if source.forwards_only and plan.spans:
        first, key, name = plan.spans[0]
        mend = f"start at frame {key}, or give it as gone until then"
        if plan.is_given(name, first - 1):
            mend = "give it one box, or save the video to a file"
        raise ValueError(
            f"object {name!r} would be tracked backwards from frame {key}, which needs seeking, "
            f"but {source.name} can be read only forwards: {mend}"
        )
    if not isinstance(source, StreamSource):
        shape = source.frame(0).image.shape
        cvat.check_drawn_size(drawn, shape[1], shape[0])
        for frame, keys in plan.keys.items():
            for name in (name for name in keys if keys[name].visible):
                try:
                    check_box(keys[name].box, shape)
                except ValueError as error:
                    raise ValueError(f"frame {frame}, object {name!r}: {error}") from None
    if source.estimated_length is not None and plan.last_box >= source.estimated_length:
        with suppress(DamagedSource):  # the run itself gets as far as the damage, and says so
            if plan.last_box >= (source.length() or 0):
                raise source.missing(plan.last_box)
