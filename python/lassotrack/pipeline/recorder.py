"""Writing a run's steps, and keeping what there is when the run fails."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType

from lassotrack.formats.rows import Job
from lassotrack.media import Source
from lassotrack.media.source import StrPath
from lassotrack.pipeline.outputs import OverlayOutput, RowsOutput
from lassotrack.pipeline.review import Review, Stretch
from lassotrack.pipeline.staging import check_outputs
from lassotrack.pipeline.sweeps import Step


@dataclass
class Summary:
    """What a run wrote, and where a keyframe might help."""

    rows: int = 0
    frames: range = range(0)
    stretches: list[Stretch] = field(default_factory=list)


class Recorder:
    """Use as a context manager. An exception that leaves it gets a note of what was kept."""

    def __init__(
        self,
        source: Source,
        ids: Sequence[str],
        inputs: Sequence[Path],
        output: StrPath | None,
        format: str | None,
        overlay: StrPath | None,
    ) -> None:
        self._source, self._ids = source, ids
        self._rows = None if output is None else RowsOutput(output, format)
        videos = [] if overlay is None else [OverlayOutput.check_name(overlay)]
        check_outputs([*(self._rows.paths if self._rows else ()), *videos], inputs)
        self._overlay: OverlayOutput | None = None
        self._review = Review()
        self._stop: BaseException | None = None
        self.summary = Summary()
        try:
            if self._rows is not None:
                self._rows.open(ids)
            if overlay is not None:
                self._overlay = OverlayOutput(overlay, source, ids)
        except BaseException:
            self._keep()
            raise

    def write(self, step: Step, shape: tuple[int, int]) -> None:
        if self._rows is not None:
            job = Job(Path(self._source.name).name, self._ids, shape[1], shape[0])
            self._rows.write(step.rows, job)
        index, summary = step.rows[0].frame, self.summary
        summary.frames = range(summary.frames.start if summary.rows else index, index + 1)
        summary.rows += len(step.rows)
        self._review.add(step.rows)
        if self._overlay is not None and step.frame is not None:
            try:
                self._overlay.write(step.rows, step.frame)
            except (OSError, ValueError) as error:
                # An MP4 that cannot be completed will not play. Its room goes to the rows.
                self._drop_overlay()
                self._stop = error

    def checkpoint(self) -> None:
        """Raise whatever has asked the run to stop. Called only between frames."""
        if self._stop is not None:
            raise self._stop

    @contextmanager
    def deferring_signals(self) -> Iterator[None]:
        """Hold Ctrl-C and SIGTERM until the next checkpoint. A second one acts at once."""

        def defer(number: int, frame: FrameType | None) -> None:
            if isinstance(self._stop, KeyboardInterrupt):
                raise KeyboardInterrupt
            self._stop = KeyboardInterrupt()

        usual = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
        ours = threading.current_thread() is threading.main_thread()
        replaced = {
            number: signal.signal(number, defer)
            for number, handler in usual.items()
            if ours and signal.getsignal(number) == handler
        }
        try:
            yield
        finally:
            for number, previous in replaced.items():
                signal.signal(number, previous)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.summary.stretches = self._review.stretches()
        failure = error or self._stop
        unfinished = self._finish()
        failure = failure or unfinished
        if failure is None:
            try:
                for output in (self._overlay, self._rows):
                    if output is not None:
                        output.commit()
                        self._overlay = None
                return
            except OSError as uncommitted:
                failure = uncommitted
        failure.add_note(self._keep())
        if failure is not error:
            raise failure

    def _finish(self) -> BaseException | None:
        """Complete both files, and return what went wrong, if anything did."""
        failure: BaseException | None = None
        if self._overlay is not None:
            try:
                self._overlay.finish()
            except (OSError, ValueError) as error:
                self._drop_overlay()
                failure = error
        if self._rows is not None and self.summary.rows:
            try:
                self._rows.finish(self._source.estimated_length)
            except OSError as error:
                self.summary.rows, failure = 0, error
        return failure

    def _keep(self) -> str:
        kept, frames = [], self.summary.frames
        if self._rows is not None and self.summary.rows:
            extent = f"frames {frames[0]} to {frames[-1]}"
            kept.append(f"{self.summary.rows} rows ({extent}) in {self._rows.salvage()}")
        elif self._rows is not None:
            self._rows.discard()
        if self._overlay is not None and self._overlay.count:
            kept.append(f"{self._overlay.count} overlay frames in {self._overlay.salvage()}")
        else:
            self._drop_overlay()
        return f"kept {' and '.join(kept)}" if kept else "nothing was written"

    def _drop_overlay(self) -> None:
        if self._overlay is not None:
            self._overlay.discard()
            self._overlay = None
