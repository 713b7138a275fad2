"""Which boxes were given, and in what stages the frames between them are worked through."""

import bisect
import dataclasses
import itertools
import operator
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats.rows import Keyframe
from lassotrack.geometry import check_box

MAX_ID_LENGTH = 256

# Each stage seeks back to a key frame of the video, so very short stages would waste decoding.
_MIN_STAGE_FRAMES = 250

AnyKeyframe = Keyframe | tuple[int, Any, Any] | tuple[int, Any, Any, str | None]


class Span(NamedTuple):
    """Frames `first` to `key - 1`, on which object `id` is tracked backwards from frame `key`."""

    first: int
    key: int
    id: str


class Plan:
    """The keyframes from `start` to `end` inclusive, checked and indexed.

    `label` is for the objects whose keyframes have none.
    """

    def __init__(
        self,
        keyframes: Iterable[AnyKeyframe],
        start: int,
        end: int | None,
        label: str | None = None,
    ) -> None:
        self.start = frame_number(start, "start")
        self.end = None if end is None else frame_number(end, "end")
        if self.end is not None and self.end < self.start:
            raise ValueError(f"end ({end}) is before start ({start})")
        objects = _by_object(map(_checked, keyframes))
        #: The objects, in the order that they came in.
        self.ids = list(objects)
        self.labels = _labels(objects, None if label is None else _name(label, "label"))
        #: By frame and then id. Each has a box, which is a guess unless it is `visible`.
        self.keys: dict[int, dict[str, Keyframe]] = {}
        #: The boxes that lie outside the range.
        self.unused: list[Keyframe] = []
        self.spans: list[Span] = []
        self._frames: dict[str, list[int]] = {}
        changes: Counter[int] = Counter()
        for keys in objects.values():
            self._add(self._in_range(keys), changes)
        self.spans.sort()
        self._changes = sorted(changes)
        self._present = [0, *itertools.accumulate(changes[frame] for frame in self._changes)]
        boxes = (key for keys in self.keys.values() for key in keys.values() if key.visible)
        self.last_box = max((key.frame for key in boxes), default=self.start)

    def is_given(self, id: str, frame: int) -> bool:
        return id in self.keys.get(frame, ())

    def next_key(self, id: str, frame: int) -> Keyframe | None:
        """The object's first keyframe on or after `frame`."""
        frames = self._frames[id]
        place = bisect.bisect_left(frames, frame)
        return self.keys[frames[place]][id] if place < len(frames) else None

    def present(self, frame: int) -> int:
        """How many objects are not gone."""
        return self._present[bisect.bisect_right(self._changes, frame)]

    def stages(self) -> list[range]:
        """Consecutive runs of frames from `start`, such that each span lies within one."""
        stages, first, stop = [], self.start, self.start
        for span in self.spans:
            if span.first >= stop > first and stop - first > _MIN_STAGE_FRAMES:
                stages.append(range(first, stop))
                first = stop
            stop = max(stop, span.key + 1)
        return [*stages, range(first, stop)] if self.spans else []

    def _in_range(self, keys: list[Keyframe]) -> list[Keyframe]:
        """An object's keyframes in the range, with one on `start` if it is gone there."""
        name, frames = keys[0].id, [key.frame for key in keys]
        low = bisect.bisect_left(frames, self.start)
        high = len(keys) if self.end is None else bisect.bisect_right(frames, self.end)
        inside = keys[low:high]
        self.unused += [key for key in keys[:low] + keys[high:] if not key.gone]
        guess = next((key.box for key in keys if not key.gone), None)
        if guess is None:
            raise ValueError(f"object {name!r} is only ever gone: give it a box")
        if not inside or inside[0].frame > self.start:
            if keys[max(low - 1, 0)].gone:
                inside.insert(0, Keyframe(self.start, name, None))
            elif not inside or inside[0].gone:
                last = inside[0].frame - 1 if inside else self.end
                extent = f"{self.start} to {'the end' if last is None else last}"
                raise ValueError(f"object {name!r} has no box on the frames to track, {extent}")
        filled = []
        for key in inside:
            guess = key.box or guess
            filled.append(dataclasses.replace(key, box=guess, visible=False) if key.gone else key)
        return filled

    def _add(self, keys: list[Keyframe], changes: Counter[int]) -> None:
        present, first = keys[0].visible, self.start
        changes[self.start] += present
        self._frames[keys[0].id] = [key.frame for key in keys]
        for key in keys:
            self.keys.setdefault(key.frame, {})[key.id] = key
            if present and key.visible and key.frame > first:
                self.spans.append(Span(first, key.frame, key.id))
            changes[key.frame] += key.visible - present
            present, first = key.visible, key.frame + 1


def _by_object(keyframes: Iterable[Keyframe]) -> dict[str, list[Keyframe]]:
    objects: dict[str, dict[int, Keyframe]] = {}
    for key in keyframes:
        keys = objects.setdefault(key.id, {})
        if len(objects) > MAX_OBJECTS:
            raise ValueError(f"too many objects: the limit is {MAX_OBJECTS}")
        other = keys.setdefault(key.frame, key)
        if other.gone != key.gone:
            raise ValueError(f"object {key.id!r} both has a box and is gone on frame {key.frame}")
        if other.box != key.box and not key.gone:
            raise ValueError(f"object {key.id!r} has two different boxes on frame {key.frame}")
        if key.label and not other.label:
            keys[key.frame] = key
    if not objects:
        raise ValueError("there is nothing to track: give a box or keyframes")
    # Ids such as Car and car are most likely one object, unless a frame has a box for each.
    seen: dict[str, str] = {}
    for name, keys in objects.items():
        alike = seen.setdefault(_plain(name), name)
        if alike != name and keys.keys().isdisjoint(objects[alike]):
            raise ValueError(
                f"the ids {alike!r} and {name!r} look alike: spell them the same if they are "
                "one object, and rename one if not"
            )
    return {name: [keys[frame] for frame in sorted(keys)] for name, keys in objects.items()}


def _labels(objects: dict[str, list[Keyframe]], default: str | None) -> dict[str, str]:
    labels: dict[str, str] = {}
    seen: dict[str, str] = {}
    for name, keys in objects.items():
        given = list(dict.fromkeys(key.label for key in keys if key.label))
        if len(given) > 1:
            raise ValueError(f"object {name!r} has two labels, {given[0]!r} and {given[1]!r}")
        if label := given[0] if given else default:
            if (alike := seen.setdefault(_plain(label), label)) != label:
                raise ValueError(f"the labels {alike!r} and {label!r} look alike: choose one")
            labels[name] = label
    return labels


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


def frame_number(value: Any, name: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole frame number, not {value!r}") from None
    if not 0 <= number < 2**53:
        raise ValueError(f"{name} is {number}, which is no frame number: they count from 0")
    return number


def _checked(keyframe: AnyKeyframe) -> Keyframe:
    if not isinstance(keyframe, Keyframe):
        try:
            frame, id, box, *rest = keyframe
        except (TypeError, ValueError):
            rest = [None, None]
        if len(rest) > 1 or (rest and not isinstance(rest[0], str | None)):
            raise ValueError(f"keyframe {keyframe!r} must be (frame, id, box), and perhaps a label")
        keyframe = Keyframe(frame, id, box, rest[0] if rest else None)
    name = _name(keyframe.id, "id")
    return Keyframe(
        frame_number(keyframe.frame, f"the frame of object {name!r}"),
        name,
        None if keyframe.box is None else check_box(keyframe.box),
        None if keyframe.label is None else _name(keyframe.label, "label"),
        not keyframe.gone,
    )


def _name(value: object, kind: str) -> str:
    name = str(value)
    if not name.strip() or len(name) > MAX_ID_LENGTH:
        raise ValueError(f"{kind} {name[:40]!r} must have 1 to {MAX_ID_LENGTH} characters")
    # XML cannot hold these, and they would break a line of MOT's labels.txt.
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in name):
        raise ValueError(f"{kind} {name!r} holds a line break or another control character")
    return name
