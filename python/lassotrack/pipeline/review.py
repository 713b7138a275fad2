"""The stretches of a track that deserve a look."""

from collections.abc import Iterable
from dataclasses import dataclass

from lassotrack.formats.rows import Row

# Stretches this few frames apart are one.
_MAX_GAP = 5


@dataclass
class Stretch:
    """Frames `first` to `last` of one object, on `lost` of which it was not visible."""

    id: str
    first: int
    last: int
    lost: int = 0

    def __len__(self) -> int:
        return self.last - self.first + 1


class Review:
    """Collects the frames that are not sure from rows in frame order, without keeping the rows."""

    def __init__(self) -> None:
        self._stretches: dict[str, list[Stretch]] = {}
        self._open: dict[str, Stretch] = {}

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            stretches = self._stretches.setdefault(row.id, [])
            if row.gone:
                self._open.pop(row.id, None)
            elif not row.sure:
                stretch = self._open.get(row.id)
                if stretch is None or row.frame - stretch.last > _MAX_GAP + 1:
                    stretch = self._open[row.id] = Stretch(row.id, row.frame, row.frame)
                    stretches.append(stretch)
                stretch.last = row.frame
                stretch.lost += not row.visible

    def stretches(self) -> list[Stretch]:
        return [stretch for stretches in self._stretches.values() for stretch in stretches]
