"""Which boxes were given, and in what stages the frames between them are worked through."""

import bisect
import operator
import unicodedata
from collections.abc import Iterable
from typing import Any

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats.keyframes import Keyframe
from lassotrack.geometry import Box, check_box

MAX_ID_LENGTH = 256

# Each stage seeks back to a key frame of the video, so very short stages would waste decoding.
_MIN_STAGE_FRAMES = 250

AnyKeyframe = Keyframe | tuple[int, Any, Any]


class Plan:
    """The keyframes from `start` to `end` inclusive, checked and indexed."""

    def __init__(self, keyframes: Iterable[AnyKeyframe], start: int, end: int | None) -> None:
        self.start = frame_number(start, "start")
        self.end = None if end is None else frame_number(end, "end")
        if self.end is not None and self.end < self.start:
            raise ValueError(f"end ({end}) is before start ({start})")
        #: The given boxes, by frame and then id.
        self.boxes: dict[int, dict[str, Box]] = {}
        #: Each object's keyframe numbers, ascending. Objects keep the order they came in.
        self.frames: dict[str, list[int]] = {}
        #: How many keyframes lie outside the range.
        self.unused = 0
        for keyframe in keyframes:
            self._add(_checked(keyframe))
        if not self.frames:
            raise ValueError("there is nothing to track: give a box or keyframes")
        for name, frames in self.frames.items():
            frames.sort()
            if not frames:
                extent = f"{start} to {'the end' if end is None else end}"
                raise ValueError(f"object {name!r} has no box on the frames to track, {extent}")
        self._check_spellings()
        self.last_keyframe = max(self.boxes)

    def _check_spellings(self) -> None:
        """Ids such as Car and car are most likely one object, unless a frame has a box for each."""
        seen: dict[str, str] = {}
        for name, frames in self.frames.items():
            plain = unicodedata.normalize("NFKC", name).casefold().strip(" .")
            other = seen.setdefault(plain, name)
            if other != name and set(frames).isdisjoint(self.frames[other]):
                raise ValueError(
                    f"the ids {other!r} and {name!r} look alike: spell them the same if they are "
                    "one object, and rename one if not"
                )

    def _add(self, key: Keyframe) -> None:
        frames = self.frames.setdefault(key.id, [])
        if len(self.frames) > MAX_OBJECTS:
            raise ValueError(f"too many objects: the limit is {MAX_OBJECTS}")
        if key.frame < self.start or (self.end is not None and key.frame > self.end):
            self.unused += 1
            return
        boxes = self.boxes.setdefault(key.frame, {})
        if key.id not in boxes:
            boxes[key.id] = key.box
            frames.append(key.frame)
        elif boxes[key.id] != key.box:
            raise ValueError(f"object {key.id!r} has two different boxes on frame {key.frame}")

    def is_given(self, name: str, frame: int) -> bool:
        return name in self.boxes.get(frame, ())

    def stages(self) -> list[range]:
        """Consecutive runs of frames, up to the last keyframe, that no backward track crosses.

        A stage can end on a frame where every object that has a later keyframe has one too.
        """
        finals = sorted(frames[-1] for frames in self.frames.values())
        stages, first = [], self.start
        for frame, boxes in sorted(self.boxes.items()):
            unfinished = len(finals) - bisect.bisect_right(finals, frame)
            pinned = sum(self.frames[name][-1] > frame for name in boxes)
            if not unfinished or (pinned == unfinished and frame - first >= _MIN_STAGE_FRAMES):
                stages.append(range(first, frame + 1))
                first = frame + 1
        return stages


def frame_number(value: Any, name: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole frame number, not {value!r}") from None
    if not 0 <= number < 2**53:
        raise ValueError(f"{name} is {number}, which is no frame number: they count from 0")
    return number


def _checked(keyframe: AnyKeyframe) -> Keyframe:
    if isinstance(keyframe, Keyframe):
        keyframe = keyframe.frame, keyframe.id, keyframe.box
    try:
        frame, id, box = keyframe
    except (TypeError, ValueError):
        raise ValueError(f"keyframe {keyframe!r} must be (frame, id, box)") from None
    name = str(id)
    if not name.strip() or len(name) > MAX_ID_LENGTH:
        raise ValueError(f"id {name[:40]!r} must have 1 to {MAX_ID_LENGTH} characters")
    # XML cannot hold these, and they would break a line of MOT's labels.txt.
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in name):
        raise ValueError(f"id {name!r} holds a line break or another control character")
    return Keyframe(frame_number(frame, f"the frame of object {name!r}"), name, check_box(box))
