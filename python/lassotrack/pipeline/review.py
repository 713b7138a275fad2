"""The stretches of a run that deserve a look."""

from collections.abc import Sequence

from lassotrack.formats.rows import Row
from lassotrack.pipeline.collapses import Collapses, NextKey
from lassotrack.pipeline.jumps import Jumps
from lassotrack.pipeline.stretch import Stretch

# Doubtful stretches this few frames apart are one.
_MAX_GAP = 5


class Review:
    """Collects doubts, jumps and collapses from each frame's rows, without keeping the rows."""

    def __init__(self, next_key: NextKey | None = None) -> None:
        self._doubts: list[Stretch] = []
        self._open: dict[str, Stretch] = {}
        self._unboxed: dict[str, Stretch] = {}
        self._jumps: dict[str, Jumps] = {}
        self._collapses = Collapses(next_key)

    def add(self, rows: Sequence[Row]) -> bool:
        """Returns whether two of the boxes lie on one another without having been given so."""
        for row in rows:
            if row.id in self._jumps:
                self._jumps[row.id].add(row)
            else:
                self._jumps[row.id] = Jumps(row)
            if row.gone:
                self._open.pop(row.id, None)
            elif not row.sure:
                self._doubt(row)
        return self._collapses.add(rows)

    def add_unboxed(self, frame: int, id: str) -> None:
        """The object is in view on a frame on which it was given as gone."""
        self._extended(self._unboxed, Stretch(id, frame, frame, unboxed=True)).suspicion += 1

    def finish(self) -> list[Stretch]:
        """All stretches, the most suspect first."""
        jumps = [jump for each in self._jumps.values() for jump in each.finish()]
        found = [*self._collapses.finish(), *jumps, *self._doubts]
        return sorted(found, key=lambda stretch: (-stretch.suspicion, stretch.first))

    def _doubt(self, row: Row) -> None:
        stretch = self._extended(self._open, Stretch(row.id, row.frame, row.frame))
        stretch.lost += not row.visible
        stretch.suspicion += 1 - row.confidence

    def _extended(self, open: dict[str, Stretch], new: Stretch) -> Stretch:
        """The object's open stretch up to the end of `new`, or `new` if that begins too late."""
        stretch = open.get(new.id)
        if stretch is None or new.first - stretch.last > _MAX_GAP + 1:
            stretch = open[new.id] = new
            self._doubts.append(stretch)
        stretch.last = new.last
        return stretch
