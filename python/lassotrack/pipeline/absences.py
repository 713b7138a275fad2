"""Looking for an object on the frames before it comes back, on which it was given as gone.

People give a returning object its box on a frame that shows it well, which is seldom the first.
"""

import math
from collections.abc import Sequence

from lassotrack.media import Frame, Source, StreamSource
from lassotrack.pipeline.plan import Plan, Span
from lassotrack.trackers import SURE
from lassotrack.trackers.multi import MultiTracker

# The search ends after this many frames in a row on which it is not sure of the object.
_PATIENCE = 100
# It goes no further back in a stream, whose frames wait uncompressed on disk. Nor does it start
# from a box that is further than this beyond the end of the run.
_REACH = 300


def absences_to_check(plan: Plan, source: Source) -> list[Span]:
    end = math.inf if plan.end is None else plan.end
    if isinstance(source, StreamSource):
        inside = (span for span in plan.absences if span.key <= end)
        return [span._replace(first=max(span.first, span.key - _REACH)) for span in inside]
    return [span for span in plan.absences if span.key <= end + _REACH]


class AbsenceCheck:
    """Tracks back through absences, from the boxes that end them. It changes no row.

    The objects that it finds are added to `in_view`, by frame.
    """

    def __init__(
        self,
        plan: Plan,
        absences: Sequence[Span],
        group: MultiTracker,
        in_view: dict[int, list[str]],
    ) -> None:
        self._plan, self._group, self._in_view = plan, group, in_view
        self._waiting = sorted(absences, key=lambda span: span.key)
        #: By object, the first frame of its absence, and the latest one on which it was sure.
        self._searches: dict[str, tuple[int, int]] = {}

    @property
    def done(self) -> bool:
        return not (self._waiting or self._searches)

    def update(self, frame: Frame) -> None:
        """Takes the frames last first."""
        for id, result in self._group.update(frame.image).items():
            first, seen = self._searches[name := str(id)]
            if result.visible and result.confidence >= SURE:
                self._in_view.setdefault(seen := frame.index, []).append(name)
            self._searches[name] = first, seen
            if frame.index <= max(first, seen - _PATIENCE):
                self._group.remove(name)
                del self._searches[name]
        while self._waiting and self._waiting[-1].key >= frame.index:
            first, key, name = self._waiting.pop()
            if key == frame.index:  # otherwise the source has ended before it
                self._group.add(frame.image, self._plan.box(name, key), name)
                self._searches[name] = first, key
