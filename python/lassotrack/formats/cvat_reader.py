"""Reading "CVAT for video": the boxes that people drew, or moved since we tracked them."""

import itertools
import math
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats.cvat import ENTRY, GIVEN, ID, LOST, MARK, SINCE, TRACKED
from lassotrack.formats.cvat_task import Task, number, read_task, whole_number
from lassotrack.formats.rows import Keyframe, KeyframeFile
from lassotrack.formats.wording import some
from lassotrack.formats.writer import ALL_FRAMES, default_label
from lassotrack.geometry import Box, check_box

_EDGES = "xtl", "ytl", "xbr", "ybr"
_ROUNDING = 0.0101  # the mark and CVAT's export each round to two decimals
_MAX_DEPTH = 100


def read_cvat(name: str, data: bytes) -> KeyframeFile:
    parser, reader = expat.ParserCreate(), _Reader()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text.append
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    padding = data[: len(data) - len(data.lstrip())]  # pasted text often starts with an empty line
    try:
        parser.Parse(data[len(padding) :], True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        problem = str(error)
        if isinstance(error, expat.ExpatError):
            problem = f"this is not well-formed XML ({expat.ErrorString(error.code)})"
        line = parser.CurrentLineNumber
        raise ValueError(f"{name}, line {line + padding.count(10)}: {problem}") from None
    try:
        if tracks := [track for track in reader.tracks if track.shown]:
            return _keyframes(tracks, read_task(reader.meta, *reader.tasks))
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    raise ValueError(f"{name} has no track with a box")


def _refuse_declaration(*_: object) -> None:
    raise ValueError("XML that declares entities or attributes is refused: CVAT writes none")


@dataclass
class _Track:
    """Its frames are numbered as in the file."""

    number: str
    label: str
    #: The id that we gave it.
    name: str | None
    #: What people drew or changed. Where there is no box, the object is gone.
    given: list[tuple[int, Box | None]] = field(default_factory=list)
    #: How many frames have a box, and the first and last of them.
    shown: int = 0
    first: int = 0
    last: int = 0
    #: Whether the object is gone before the first, and whether any box has a mark of ours.
    enters: bool = False
    is_marked: bool = False


class _Reader:
    def __init__(self) -> None:
        self.tracks: list[_Track] = []
        self.tasks: set[str | None] = set()
        self.meta = Element("meta")
        self.text: list[str] = []
        self._open: list[tuple[str, dict[str, str]]] = []
        self._builder: TreeBuilder | None = None
        self._numbers: set[str] = set()
        self._mark = ""

    def start(self, tag: str, fields: dict[str, str]) -> None:
        self.text.clear()
        self._open.append((tag, fields))
        depth = len(self._open)
        if (depth == 1 and tag != "annotations") or depth > _MAX_DEPTH:
            raise ValueError(f"<{tag[:40]}> is not of CVAT's XML, which starts with <annotations>")
        if depth == 2 and tag == "image":
            raise ValueError('this is "CVAT for images", which has no tracks: export for video')
        if depth == 2 and tag == "meta":
            self._builder = TreeBuilder()
        if self._builder:
            self._builder.start(tag, {})
        elif depth == 2 and tag == "track":
            self._start_track(fields)
        elif depth == 3 and self._open[1][0] == "track":
            if tag not in ("box", "attribute"):
                raise ValueError(f"a track of <{tag[:40]}> cannot be followed: only boxes can")
            self._mark = ""

    def end(self, tag: str) -> None:
        _, fields = self._open.pop()
        depth = len(self._open)
        if self._builder:
            self._builder.data("".join(self.text))
            self.text.clear()
            self._builder.end(tag)
            if depth == 1:
                self.meta, self._builder = self._builder.close(), None
        elif tag == "attribute" and fields.get("name") == MARK:
            self._mark = "".join(self.text)
        elif tag == "box" and depth == 2 and self._open[1][0] == "track":
            self._add_box(fields, self.tracks[-1])

    def _start_track(self, fields: dict[str, str]) -> None:
        name = fields.get("name") or None
        id = name or _field(fields, "id").strip()
        self.tasks.add(fields.get("task_id"))
        if len(self.tasks) > 1:
            raise ValueError("the tracks belong to several tasks: export the video's own task")
        if id in self._numbers:
            raise ValueError(f"two tracks have the id {id!r}")
        self._numbers.add(id)
        if len(self._numbers) > MAX_OBJECTS:
            raise ValueError(f"too many objects: the limit is {MAX_OBJECTS}")
        self.tracks.append(_Track(id, fields.get("label", "").strip(), name))

    def _add_box(self, fields: dict[str, str], track: _Track) -> None:
        frame = whole_number(_field(fields, "frame"), "frame")
        outside = _flag(fields, "outside", False)
        mark, _, name = self._mark.partition(ID)
        word, *place = mark.split() or [""]
        track.name = track.name or name or None
        track.is_marked |= word in (GIVEN, ENTRY, TRACKED, LOST)
        previous = track.last
        if not outside:
            if not track.shown or frame < track.first:
                track.first, track.enters = frame, word not in (GIVEN, TRACKED, LOST)
            track.shown, track.last = track.shown + 1, max(track.last, frame)
        if not _flag(fields, "keyframe", True):  # interpolated by CVAT
            return
        edges = [number(_field(fields, name)) for name in _EDGES]
        degrees = number(fields.get("rotation", "0"))
        is_ours = word == (LOST if outside else TRACKED) and len(place) == 4 and not degrees
        if is_ours and all(
            abs(number(a) - b) < _ROUNDING for a, b in zip(place, edges, strict=True)
        ):
            return
        if outside and len(place) == 2 and place[0] == SINCE:
            since = whole_number(place[1], "frame")
            frame = since if previous < since < frame else frame
        track.given.append((frame, None if outside else _box(edges, degrees)))


def _keyframes(tracks: list[_Track], task: Task) -> KeyframeFile:
    frames, keys, shapes = task.frames or ALL_FRAMES, [], []
    for track, id in zip(tracks, _ids(tracks), strict=True):
        first, last = track.first - task.offset, track.last - task.offset
        if task.offset and not (first in frames and last in frames):
            raise ValueError(
                f"track {id!r} lies beyond its task's frames: export that task by itself"
            )
        if not any(box for _, box in track.given):
            raise ValueError(f"track {id!r} has no box but those that were tracked: draw one")
        label = None if track.label in ("", default_label(id)) else track.label
        if track.enters and first > frames.start:
            keys.append(Keyframe(0, id, None, label))
        keys += (Keyframe(max(n - task.offset, 0), id, box, label) for n, box in track.given)
        # CVAT exports a Shape as a track that ends at once, unless the task does.
        ends = first in frames[-2:] or any(
            0 < n - track.last <= frames.step for n, _ in track.given
        )
        if track.shown == 1 and ends and not track.is_marked:
            shapes.append(f"{id} on frame {first}")
    note = (
        f"Only one frame, as of a box drawn as a Shape and not as a Track: {some(shapes)}. Such an "
        "object counts as gone after it: to have it followed, draw it in CVAT as a Track."
    )
    return KeyframeFile(keys, task.frames, task.size, [note] if shapes else [])


def _ids(tracks: list[_Track]) -> list[str]:
    """The id that we gave each track. A new one, or a copy, has its number or the next free one."""
    owners = {track.name: track for track in reversed(tracks) if track.name}
    taken = {*owners, *(track.number for track in tracks if not track.name)}
    free = (id for id in map(str, itertools.count(1)) if id not in taken)
    return [
        (track.name if owners[track.name] is track else next(free))
        if track.name
        else (next(free) if track.number in owners else track.number)
        for track in tracks
    ]


def _box(edges: list[float], degrees: float) -> Box:
    """The upright box around one that CVAT turns about its centre."""
    left, top, right, bottom = edges
    w, h = right - left, bottom - top
    cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    wide, high = w * cos + h * sin, w * sin + h * cos
    return check_box(
        [round(v, 10) for v in (left + (w - wide) / 2, top + (h - high) / 2, wide, high)]
    )


def _field(fields: dict[str, str], name: str) -> str:
    if name not in fields:
        raise ValueError(f"the attribute {name} is missing")
    return fields[name]


def _flag(fields: dict[str, str], name: str, default: bool) -> bool:
    text = fields.get(name, str(default)).strip().lower()
    if text not in ("0", "1", "false", "true"):
        raise ValueError(f"{name} must be 0 or 1, not {text[:40]!r}")
    return text in ("1", "true")
