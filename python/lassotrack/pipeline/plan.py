"""Which boxes were given, and in what stages the frames between them are worked through."""

import bisect
import copy
import dataclasses
import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lassotrack.base.checks import MAX_OBJECTS, check_real
from lassotrack.formats.rows import Keyframe
from lassotrack.geometry import Box, check_box
from lassotrack.pipeline.names import check_name, check_unlike, plain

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
        start = frame_number(start, "start")
        end = None if end is None else frame_number(end, "end")
        if end is not None and end < start:
            raise ValueError(f"end ({end}) is before start ({start})")
        objects = self._objects = _by_object(map(_checked, keyframes))
        #: The objects, in the order that they came in.
        self.ids = list(objects)
        self.labels = _labels(objects, None if label is None else check_name(label, "label"))
        self._index(start, end)

    def narrowed(self, frames: range) -> "Plan":
        """The plan of just these frames, and of those between them and the keyframes."""
        plan = copy.copy(self)
        boxes = [n for n, keys in self.keys.items() if any(not k.gone for k in keys.values())]
        start, end = min([frames[0], *boxes]), max([frames[-1], *boxes])
        plan._index(start, end if end < 2**53 else None)
        return plan

    def _index(self, start: int, end: int | None) -> None:
        self.start, self.end = start, end
        #: By frame and then id. Each has a box, which is a guess unless it is `visible`.
        self.keys: dict[int, dict[str, Keyframe]] = {}
        #: The boxes that lie outside the range.
        self.unused: list[Keyframe] = []
        self.spans: list[Span] = []
        #: Where an object might be in view before its box, which may lie beyond `end`.
        self.absences: list[Span] = []
        self._frames: dict[str, list[int]] = {}
        changes: Counter[int] = Counter()
        for keys in self._objects.values():
            self._add(self._in_range(keys), changes)
            self.absences += self._absences(keys)
        self.spans.sort()
        self._changes = sorted(changes)
        self._present = [0, *itertools.accumulate(changes[frame] for frame in self._changes)]
        boxes = (key for keys in self.keys.values() for key in keys.values() if not key.gone)
        self.last_box = max((key.frame for key in boxes), default=self.start)

    def is_given(self, id: str, frame: int) -> bool:
        return id in self.keys.get(frame, ())

    def box(self, id: str, frame: int) -> Box | None:
        """As it was given, whether or not in the range."""
        keys = self._objects[id]
        return keys[bisect.bisect_left(keys, frame, key=lambda key: key.frame)].box

    def next_key(self, id: str, frame: int) -> Keyframe | None:
        """The object's first keyframe on or after `frame` that no earlier run tracked."""
        frames = self._frames[id]
        place = bisect.bisect_left(frames, frame)
        return self.keys[frames[place]][id] if place < len(frames) else None

    def present(self, frame: int) -> int:
        """How many objects are not gone."""
        return self._present[bisect.bisect_right(self._changes, frame)]

    def stages(self, absences: Iterable[Span] = ()) -> list[range]:
        """Ascending runs of frames, such that each span and each of `absences` lies within one."""
        stages: list[range] = []
        for span in sorted([*self.spans, *absences]):
            last = stages[-1] if stages else range(0)
            if stages and (span.first < last.stop or span.first - last.start <= _MIN_STAGE_FRAMES):
                stages[-1] = range(last.start, max(last.stop, span.key + 1))
            else:
                stages.append(range(span.first, span.key + 1))
        return stages

    def _in_range(self, keys: list[Keyframe]) -> list[Keyframe]:
        """An object's keyframes in the range, with one on `start` if it is gone there."""
        name, frames = keys[0].id, [key.frame for key in keys]
        low = bisect.bisect_left(frames, self.start)
        high = len(keys) if self.end is None else bisect.bisect_right(frames, self.end)
        inside = keys[low:high]
        self.unused += [key for key in keys[:low] + keys[high:] if key.visible]
        guess = next((key.box for key in keys if key.box and not key.gone), None)
        if guess is None:
            raise ValueError(f"object {name!r} is only ever gone: give it a box")
        if not inside or inside[0].frame > self.start:
            if keys[max(low - 1, 0)].gone:
                inside.insert(0, Keyframe(self.start, name, None, visible=False))
            elif not inside or inside[0].gone:
                last = inside[0].frame - 1 if inside else self.end
                extent = f"{self.start} to {'the end' if last is None else last}"
                raise ValueError(f"object {name!r} has no box on the frames to track, {extent}")
        filled = []
        for key in inside:
            guess = key.box or guess
            filled.append(key if key.visible else dataclasses.replace(key, box=guess))
        return filled

    def _absences(self, keys: list[Keyframe]) -> Iterator[Span]:
        for place, (key, back) in enumerate(itertools.pairwise(keys)):
            if key.gone and back.visible:
                # An object whose first row is "gone" is gone before it too. A second such row
                # confirms the absence up to there.
                first = max(key.frame + keys[place - 1].gone if place else 0, self.start)
                if first < back.frame and (self.end is None or first <= self.end):
                    yield Span(first, back.frame, key.id)

    def _add(self, keys: list[Keyframe], changes: Counter[int]) -> None:
        present, first = not keys[0].gone, self.start
        changes[self.start] += present
        self._frames[keys[0].id] = [key.frame for key in keys if key.confidence is None]
        for key in keys:
            self.keys.setdefault(key.frame, {})[key.id] = key
            if present and not key.gone and key.frame > first:
                self.spans.append(Span(first, key.frame, key.id))
            changes[key.frame] += (not key.gone) - present
            present, first = not key.gone, key.frame + 1


def _by_object(keyframes: Iterable[Keyframe]) -> dict[str, list[Keyframe]]:
    objects: dict[str, dict[int, Keyframe]] = {}
    for key in keyframes:
        keys = objects.setdefault(key.id, {})
        if len(objects) > MAX_OBJECTS:
            raise ValueError(f"too many objects: the limit is {MAX_OBJECTS}")
        other = keys.setdefault(key.frame, key)
        if (key.confidence is None) != (other.confidence is None):  # a correction of a tracked row
            given = key if key.confidence is None else other
            keys[key.frame] = dataclasses.replace(given, label=key.label or other.label)
            continue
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
        alike = seen.setdefault(plain(name), name)
        if alike != name and keys.keys().isdisjoint(objects[alike]):
            raise ValueError(
                f"the ids {alike!r} and {name!r} look alike: spell them the same if they are "
                "one object, and rename one if not"
            )
    return {name: [keys[frame] for frame in sorted(keys)] for name, keys in objects.items()}


def _labels(objects: dict[str, list[Keyframe]], default: str | None) -> dict[str, str]:
    labels: dict[str, str] = {}
    for name, keys in objects.items():
        given = list(dict.fromkeys(key.label for key in keys if key.label))
        if len(given) > 1:
            raise ValueError(f"object {name!r} has two labels, {given[0]!r} and {given[1]!r}")
        if label := given[0] if given else default:
            labels[name] = label
    check_unlike(labels.values(), "labels")
    return labels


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
    name, confidence = check_name(keyframe.id, "id"), keyframe.confidence
    return Keyframe(
        frame_number(keyframe.frame, f"the frame of object {name!r}"),
        name,
        None if keyframe.box is None else check_box(keyframe.box),
        None if keyframe.label is None else check_name(keyframe.label, "label"),
        keyframe.box is not None and bool(keyframe.visible),
        None if confidence is None else check_real("a keyframe's confidence", confidence, 0, 1),
    )
