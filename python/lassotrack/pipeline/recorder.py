"""Writing a run's steps, and keeping what there is when the run fails."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType

from lassotrack.formats.writer import Job
from lassotrack.media import Source
from lassotrack.pipeline.collapses import NextKey
from lassotrack.pipeline.outputs import Output
from lassotrack.pipeline.review import Review
from lassotrack.pipeline.stretch import Stretch
from lassotrack.pipeline.sweeps import Step


@dataclass
class Summary:
    """What a run wrote, and where a keyframe might help."""

    rows: int = 0
    frames: range = range(0)
    #: Doubts, jumps and collapses, the most suspect first.
    stretches: list[Stretch] = field(default_factory=list)
    #: The frames in a training set, and those left out for a box that is missing, not sure or on
    #: another.
    exported: int = 0
    left_out: int = 0
    #: What the user should know about the files, a sentence each.
    notes: list[str] = field(default_factory=list)


class Recorder:
    """Use as a context manager. An exception that leaves it gets a note of what was kept."""

    def __init__(
        self,
        source: Source,
        main: Output | None,
        overlay: Output | None,
        next_key: NextKey | None = None,
    ) -> None:
        self._source, self._overlay = source, overlay
        self._outputs = [output for output in (main, overlay) if output is not None]
        self._review = Review(next_key)
        self._stop: BaseException | None = None
        self.summary = Summary()
        try:
            for output in self._outputs:
                output.open()
        except BaseException:
            self._keep()
            raise

    def write(self, step: Step, job: Job) -> None:
        step = step._replace(overlapping=self._review.add(step.rows))
        for id in step.unboxed:
            self._review.add_unboxed(step.index, id)
        for output in list(self._outputs):
            try:
                output.write(step, job)
            except (OSError, ValueError) as error:
                if output is not self._overlay:
                    raise
                # An MP4 that cannot be completed will not play. Its room goes to the rows.
                self._drop(output)
                self._stop = error
        summary = self.summary
        summary.frames = range(
            summary.frames.start if summary.frames else step.index, step.index + 1
        )
        summary.rows += len(step.rows)

    def checkpoint(self) -> None:
        """Raise whatever has asked the run to stop. Called only between frames."""
        if self._stop is not None:
            raise self._stop

    @contextmanager
    def deferring_signals(self) -> Iterator[None]:
        """Hold Ctrl-C, SIGTERM and SIGHUP until the next checkpoint. A second one acts at once."""
        hangup = getattr(signal, "SIGHUP", signal.SIGTERM)  # Windows has none

        def defer(number: int, frame: FrameType | None) -> None:
            # A terminal that closes and its shell each send a hangup.
            if isinstance(self._stop, KeyboardInterrupt) and number != hangup:
                raise KeyboardInterrupt
            self._stop = KeyboardInterrupt()

        usual = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
        ours = threading.current_thread() is threading.main_thread()
        replaced = {
            number: signal.signal(number, defer)
            for number, handler in (usual | {hangup: signal.SIG_DFL}).items()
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
        self.summary.stretches = self._review.finish()
        failure = error or self._stop
        unfinished = self._finish()
        failure = failure or unfinished
        if failure is None:
            try:
                while self._outputs:
                    self._outputs[-1].commit()
                    self.summary.notes += self._outputs.pop().notes()
                return
            except (OSError, ValueError) as uncommitted:
                failure = uncommitted
        failure.add_note(self._keep())
        if failure is not error:
            raise failure

    def _finish(self) -> BaseException | None:
        """Complete the files, the overlay first, and return what went wrong, if anything did."""
        failure: BaseException | None = None
        for output in self._outputs[::-1]:
            try:
                output.finish(self._source.estimated_length)
            except (OSError, ValueError) as error:
                self._drop(output)
                failure = error
        return failure

    def _keep(self) -> str:
        for output in self._outputs[::-1]:
            if not output.count:
                self._drop(output)
        kept = [output.salvage() for output in self._outputs]
        return f"kept {' and '.join(kept)}" if kept else "nothing was written"

    def _drop(self, output: Output) -> None:
        output.discard()
        self._outputs.remove(output)
