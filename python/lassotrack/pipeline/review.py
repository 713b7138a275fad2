"""The stretches of a track that deserve a look."""

from collections.abc import Iterable
from dataclasses import dataclass

from lassotrack.formats.rows import Row

# Stretches this few frames apart are one, and a doubt shorter than this is a flicker.
_MAX_GAP, _MIN_DOUBT = 5, 3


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
    """Collects stretches from rows in frame order, without keeping the rows."""

    def __init__(self) -> None:
        self._stretches: dict[str, list[Stretch]] = {}

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            stretches = self._stretches.setdefault(row.id, [])
            if row.sure:
                continue
            if not stretches or row.frame - stretches[-1].last > _MAX_GAP + 1:
                stretches.append(Stretch(row.id, row.frame, row.frame))
            stretches[-1].last = row.frame
            stretches[-1].lost += not row.visible

    def stretches(self) -> list[Stretch]:
        return [
            stretch
            for stretches in self._stretches.values()
            for stretch in stretches
            if stretch.lost or len(stretch) >= _MIN_DOUBT
        ]
