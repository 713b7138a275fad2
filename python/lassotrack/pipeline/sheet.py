"""The contact sheet: crops along each track and around its suspect stretches, and whole frames."""

import errno
import math
import os
from array import array
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lassotrack.base.files import naming, replacing
from lassotrack.formats.rows import Row
from lassotrack.geometry import box_corners
from lassotrack.media import Source
from lassotrack.media.depth import Display
from lassotrack.media.raster import resized
from lassotrack.media.source import Image, StrPath
from lassotrack.pipeline.drawing import INK, LOST, WHITE, Painter, outline, paste
from lassotrack.pipeline.lettering import Colour, caption
from lassotrack.pipeline.outputs import encoded_picture
from lassotrack.pipeline.stretch import Stretch
from lassotrack.pipeline.views import ruled_view, view_size

MAX_OBJECTS, MAX_VIEWS = 300, 24

_KINDS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}
_COLUMNS, _CROP, _GAP, _LINE, _TITLE = 12, 124, 4, 17, 30
_TILE = _CROP + 2 * _LINE + _GAP, _CROP + _GAP  # height and width
_MAX_LINES, _MAX_LINES_IN_ALL = 5, 300  # of tiles; a JPEG is at most 65,500 px high
_VIEWS, _VIEWS_ACROSS = 6, 3
_CONTEXT = 1.6  # a crop's side, in the box's longer sides
_BEFORE, _AFTER = 3, 6  # frames around a stretch, by when two objects have drawn apart

_GIVEN, _SURE, _DOUBTFUL, _LOST = range(4)
_STATES: list[tuple[str, Colour]] = [
    ("given", WHITE),
    ("", (110, 235, 70)),
    ("doubtful", (40, 200, 255)),
    ("lost", LOST),
]

_Track = NDArray[np.float64]  # rows of frame, box, state and confidence


class Sheet:
    """Collects rows. Which frames to show is known only at the end, so it reads them again."""

    def __init__(
        self, target: StrPath, ids: Sequence[str], labels: Mapping[str, str], views: Sequence[int]
    ) -> None:
        """`views` are the frames to show whole. With none, a few are chosen."""
        self.path = Path(target)
        if self.path.suffix.lower() not in _KINDS:
            raise ValueError(
                f"the sheet is a picture, so end its name in .jpg or .png, not {target}"
            )
        if len(ids) > MAX_OBJECTS:
            raise ValueError(f"a sheet shows at most {MAX_OBJECTS} objects, not {len(ids)}")
        if len(views) > MAX_VIEWS:
            raise ValueError(f"a sheet shows at most {MAX_VIEWS} whole frames, not {len(views)}")
        self._views = views
        self._tracks, self._labels = {name: array("d") for name in ids}, labels

    def check_folder(self) -> None:
        if not self.path.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(self.path))

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if not row.gone:
                tracked = _SURE if row.sure else _DOUBTFUL if row.visible else _LOST
                state = _GIVEN if row.keyframe else tracked
                self._tracks[row.id].extend((row.frame, *row.box, state, row.confidence))

    def write(self, source: Source, frames: range, stretches: Sequence[Stretch]) -> None:
        """The `stretches` that come first are the first to get room."""
        room = _COLUMNS * min(_MAX_LINES, _MAX_LINES_IN_ALL // len(self._tracks))
        titles, top = [], 0
        tiles: dict[int, list[tuple[int, int, _Track]]] = {}
        for name, values in self._tracks.items():
            track = np.asarray(values).reshape(-1, 7)
            chosen = track[_chosen(track, [s for s in stretches if name in (s.id, s.other)], room)]
            titles.append((top, self._title(name, track)))
            for place, entry in enumerate(chosen):
                line, column = divmod(place, _COLUMNS)
                corner = top + _TITLE + line * _TILE[0], _GAP + column * _TILE[1]
                tiles.setdefault(int(entry[0]), []).append((*corner, entry))
            top += _TITLE + math.ceil(len(chosen) / _COLUMNS) * _TILE[0]

        asked = {view for view in self._views if view in frames}
        views = sorted(asked or {*_views(frames, stretches), *self._edges(frames)[:_VIEWS]})
        pitch = _COLUMNS // _VIEWS_ACROSS * _TILE[1]
        height = view_size(source.frame(0).image.shape, pitch - _GAP)[1] + _GAP
        titles.append((top, "Whole frames, ruled in their own pixels"))
        bottom = top + _TITLE + math.ceil(len(views) / _VIEWS_ACROSS) * height

        canvas = np.full((bottom, _GAP + _COLUMNS * _TILE[1], 3), INK, np.uint8)
        for y, title in titles:
            paste(canvas, caption([title], 17, INK, WHITE), y + 4, 0)
        display, paint = Display(), Painter(list(self._tracks))
        for index, _, deep in source.pick(sorted({*tiles, *views})):
            image = display(deep)
            for y, x, entry in tiles.get(index, ()):
                _draw_tile(canvas[y:, x : x + _CROP], image, entry)
            if index in views:
                line, column = divmod(views.index(index), _VIEWS_ACROSS)
                view = ruled_view(image, index, self._rows(index), paint, pitch - _GAP)
                paste(canvas, view, top + _TITLE + line * height, _GAP + column * pitch)
        with naming(self.path), replacing(Path(os.path.realpath(self.path))) as file:
            kind = _KINDS[self.path.suffix.lower()]
            file.write(encoded_picture(canvas, kind, quality=90, subsampling=0))

    def _edges(self, frames: range) -> list[int]:
        """The frames just before an object enters, and those on which one is first gone.

        If it shows on them, a training set would have pictures that lack its box.
        """
        before, after = [], []
        for values in self._tracks.values():
            present = np.asarray(values[::7], int)
            before += np.setdiff1d(present - 1, present).tolist()
            after += np.setdiff1d(present + 1, present).tolist()
        return [index for index in dict.fromkeys([*before, *after]) if index in frames]

    def _rows(self, index: int) -> list[Row]:
        rows = []
        for name, values in self._tracks.items():
            track = np.asarray(values).reshape(-1, 7)
            for _, x, y, w, h, state, confidence in track[track[:, 0] == index].tolist():
                box, visible, given = (x, y, w, h), state != _LOST, state == _GIVEN
                rows.append(Row(index, 0, name, box, confidence, visible, box_corners(box), given))
        return rows

    def _title(self, name: str, track: _Track) -> str:
        title = f"{name[:60]} ({self._labels[name][:60]})" if name in self._labels else name[:60]
        if not len(track):
            return f"{title}: gone throughout"
        unsure = int((track[:, 5] >= _DOUBTFUL).sum())
        return f"{title}: frames {track[0, 0]:.0f} to {track[-1, 0]:.0f}, not sure on {unsure}"


def _moments(stretch: Stretch) -> tuple[int, int, int]:
    """The frames that show what happened: before it, at it, and after it."""
    if stretch.jump_at is not None:
        return stretch.jump_at - 1, stretch.jump_at, stretch.jump_at + _AFTER
    return stretch.first - _BEFORE, (stretch.first + stretch.last) // 2, stretch.last + _AFTER


def _view_of(stretch: Stretch) -> int:
    """A frame on which a keyframe would mend the stretch."""
    if stretch.unboxed:
        return stretch.first
    if stretch.jump_at is None:
        return _moments(stretch)[1 if stretch.other else 2]
    if stretch.jump_at > stretch.last:  # it was tracked backwards
        return max(stretch.last - _AFTER, stretch.first)
    return min(stretch.jump_at + _AFTER, stretch.last)


def _views(frames: range, stretches: Sequence[Stretch]) -> list[int]:
    """The last frame, where a swap has lasted to, and others for the first stretches."""
    after = [min(_view_of(stretch), frames[-1]) for stretch in stretches]
    evenly = np.linspace(frames[0], frames[-1], 2 * _VIEWS).round().astype(int).tolist()
    chosen: list[int] = []
    for index in [frames[-1], *after, *evenly[1::2], *evenly[::2]]:
        if all(abs(index - other) > len(frames) / (3 * _VIEWS) for other in chosen):
            chosen.append(index)
    return sorted(chosen[:_VIEWS])


def _chosen(track: _Track, stretches: list[Stretch], room: int) -> list[int]:
    """Up to `room` places in the track: evenly spaced, and around the first stretches."""
    count, frames = len(track), track[:, 0]
    if count <= _COLUMNS:
        return list(range(count))

    def evenly(number: int) -> set[int]:
        return set(np.linspace(0, count - 1, number).round().astype(int).tolist())

    along = min(2 * _COLUMNS, room // 2)
    chosen = evenly(along)
    wanted = []
    for stretch in stretches:
        around = np.searchsorted(frames, _moments(stretch))
        wanted.append(around.clip(0, count - 1).tolist())
    given = np.flatnonzero(track[:, 5] == _GIVEN).tolist()
    ends = [[place, place + 1] for place in np.flatnonzero(np.diff(frames) > 1).tolist()]
    for places in [*ends[:3], *wanted, *([place] for place in given[:_COLUMNS])]:
        if len(chosen.union(places)) <= room:
            chosen.update(places)
    # The last line is filled up, by halving the widest gaps.
    while len(chosen) % _COLUMNS and len(chosen) < count:
        ordered = sorted(chosen)
        widest = int(np.argmax(np.diff(ordered)))
        chosen.add((ordered[widest] + ordered[widest + 1]) // 2)
    return sorted(chosen)


def _draw_tile(tile: Image, image: Image, entry: _Track) -> None:
    """The box in its surroundings, over the frame's number and the box as a keyframe gives it."""
    frame, x, y, w, h, state, _ = entry.tolist()
    word, colour = _STATES[int(state)]
    side = max(round(_CONTEXT * max(w, h)), 16)
    left, top = round(x + (w - side) / 2), round(y + (h - side) / 2)
    scale = _CROP / side
    part = image[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)]
    crop = tile[:_CROP]
    crop[:] = 0
    if part.size:
        size = max(round(part.shape[1] * scale), 1), max(round(part.shape[0] * scale), 1)
        corner = round(max(-top, 0) * scale), round(max(-left, 0) * scale)
        paste(crop, resized(part, size), *corner)
    box = (x - left) * scale, (y - top) * scale, w * scale, h * scale
    outline(crop, box, colour, 2, dashed=state == _LOST)
    paper, ink = (colour, INK) if word else (INK, WHITE)
    tile[_CROP : _CROP + _LINE] = paper
    paste(tile, caption([*f"{frame:.0f}", " ", word], 12, paper, ink), _CROP, 0)
    numbers = ",".join(str(round(value)) for value in (x, y, w, h))
    paste(tile, caption(numbers, 11, INK, (170, 170, 170)), _CROP + _LINE, 0)
