"""Reading "CVAT for video": the boxes that people drew, or moved since we tracked them."""

import math
from xml.parsers import expat

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats.cvat import GIVEN, LOST, MARK, TRACKED
from lassotrack.formats.rows import Keyframe
from lassotrack.formats.writer import default_label
from lassotrack.geometry import Box, check_box

_EDGES = "xtl", "ytl", "xbr", "ybr"
_ROUNDING = 0.0101  # the mark and CVAT's export each round to two decimals
_MAX_DEPTH = 100


def read_cvat(name: str, data: bytes) -> list[Keyframe]:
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
    if not reader.keys:
        raise ValueError(f"{name} has no track with a box")
    return reader.keys


def _refuse_declaration(*_: object) -> None:
    raise ValueError("XML that declares entities or attributes is refused: CVAT writes none")


class _Reader:
    def __init__(self) -> None:
        self.keys: list[Keyframe] = []
        self.text: list[str] = []
        self._open: list[tuple[str, dict[str, str]]] = []
        self._ids: set[str] = set()
        self._tasks: set[str | None] = set()
        self._first_frame = 0
        self._mark: list[str] = []
        self._track: list[Keyframe] = []
        self._opening = math.inf, False  # the track's first frame, and whether it enters there

    def start(self, tag: str, fields: dict[str, str]) -> None:
        self.text.clear()
        self._open.append((tag, fields))
        depth = len(self._open)
        if (depth == 1 and tag != "annotations") or depth > _MAX_DEPTH:
            raise ValueError(f"<{tag[:40]}> is not of CVAT's XML, which starts with <annotations>")
        if depth == 2 and tag == "image":
            raise ValueError('this is "CVAT for images", which has no tracks: export for video')
        if depth == 3 and self._open[1][0] == "track":
            if tag not in ("box", "attribute"):
                raise ValueError(f"a track of <{tag[:40]}> cannot be followed: only boxes can")
            self._mark = []

    def end(self, tag: str) -> None:
        _, fields = self._open.pop()
        depth = len(self._open)
        if tag == "start_frame" and depth == 3:
            self._first_frame = _frame("".join(self.text))
        elif tag == "attribute" and fields.get("name") == MARK:
            self._mark = "".join(self.text).split()
        elif tag == "box" and depth == 2 and self._open[1][0] == "track":
            self._add_box(fields, self._open[1][1])
        elif tag == "track" and depth == 1:
            self._end_track(fields)

    def _add_box(self, fields: dict[str, str], track: dict[str, str]) -> None:
        frame, outside = _frame(_field(fields, "frame")), _flag(fields, "outside", False)
        word, *place = self._mark or [""]
        if not outside:
            self._opening = min(self._opening, (frame, word not in (GIVEN, TRACKED, LOST)))
        if not _flag(fields, "keyframe", True):  # interpolated by CVAT
            return
        edges = [_number(_field(fields, name)) for name in _EDGES]
        degrees = _number(fields.get("rotation", "0"))
        is_ours = word == (LOST if outside else TRACKED) and len(place) == 4 and not degrees
        if is_ours and all(
            abs(_number(a) - b) < _ROUNDING for a, b in zip(place, edges, strict=True)
        ):
            return
        id, label = _identity(track)
        self._track.append(Keyframe(frame, id, None if outside else _box(edges, degrees), label))

    def _end_track(self, fields: dict[str, str]) -> None:
        id, label = _identity(fields)
        if id in self._ids:
            raise ValueError(f"two tracks have the id {id!r}")
        self._ids.add(id)
        self._tasks.add(fields.get("task_id"))
        if len(self._tasks) > 1:
            raise ValueError("the tracks belong to several tasks: export the video's own task")
        if len(self._ids) > MAX_OBJECTS:
            raise ValueError(f"too many objects: the limit is {MAX_OBJECTS}")
        first, enters = self._opening
        if first < math.inf:
            if all(key.gone for key in self._track):
                raise ValueError(f"track {id!r} has no box but those that were tracked: draw one")
            if enters and first > self._first_frame:
                self.keys.append(Keyframe(0, id, None, label))
            self.keys += self._track
        self._track, self._opening = [], (math.inf, False)


def _identity(track: dict[str, str]) -> tuple[str, str | None]:
    id, label = track.get("name") or _field(track, "id").strip(), track.get("label", "").strip()
    return id, None if label in ("", default_label(id)) else label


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


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ValueError(f"{text[:40]!r} is not a number")


def _frame(text: str) -> int:
    value = _number(text)
    if value < 0 or not value.is_integer():
        raise ValueError(f"frame {text[:40]!r} must be a whole number from 0")
    return int(value)


def _flag(fields: dict[str, str], name: str, default: bool) -> bool:
    text = fields.get(name, str(default)).strip().lower()
    if text not in ("0", "1", "false", "true"):
        raise ValueError(f"{name} must be 0 or 1, not {text[:40]!r}")
    return text in ("1", "true")
