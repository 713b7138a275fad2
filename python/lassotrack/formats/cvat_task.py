"""The job or task that a CVAT file is of, as its <meta> describes it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from lassotrack.formats.cvat import MARK
from lassotrack.formats.writer import ALL_FRAMES


@dataclass(frozen=True)
class Task:
    #: Those of the video that it has, if it says.
    frames: range | None = None
    size: tuple[int, int] | None = None
    #: What a project's export adds to the numbers of its frames.
    offset: int = 0


def read_task(meta: Element, task_id: str | None) -> Task:
    """`task_id` is that of the tracks, which have one only in a project's export."""
    if task_id is None and meta.find("project") is None:
        own = next((each for each in meta if each.tag in ("job", "task")), meta)
        return Task(None if _is_guess(own) else _frames(own), _size(own) or _size(meta))
    tasks = meta.findall("project/tasks/task")
    for task, offset in _with_offsets(tasks):
        if _text(task, "id") == task_id or (task_id is None and len(tasks) == 1):
            return Task(_frames(task), _size(task), offset)
    raise ValueError("the project does not describe the tracks' task: export that task by itself")


def number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ValueError(f"{text[:40]!r} is not a number")


def whole_number(text: str, what: str) -> int:
    value = number(text)
    if not (0 <= value < 2**53 and value.is_integer()):
        raise ValueError(f"{what} {text[:40]!r} must be a whole number from 0")
    return int(value)


def _with_offsets(tasks: list[Element]) -> Iterator[tuple[Element, int]]:
    """Within a subset, each task's frames are numbered on from those of the task before it."""
    offset, subset = 0, None
    for task in tasks:
        if subset != (subset := _text(task, "subset")):
            offset = 0
        yield task, offset
        frames = _frames(task)
        if frames.stop == ALL_FRAMES.stop:
            raise ValueError("a task of the project has no size: export the tracks' task by itself")
        offset += frames.start + frames.step * (_value(task, "size") or len(frames))


def _is_guess(task: Element) -> bool:
    """Whether we wrote it without knowing the task. CVAT always writes these two fields."""
    is_ours = any(name.text == MARK for name in task.iterfind("labels/label/*/attribute/name"))
    return is_ours and task.find("id") is None and task.find("frame_filter") is None


def _frames(task: Element) -> range:
    start, last, size = (_value(task, tag) for tag in ("start_frame", "stop_frame", "size"))
    found = re.search(r"step\s*=\s*([1-9]\d{0,8})", _text(task, "frame_filter"))
    frames = range(start or 0, ALL_FRAMES.stop, int(found[1]) if found else 1)
    if last is not None and last >= frames.start:
        return range(frames.start, last + 1, frames.step)
    return frames[:size] if size else frames


def _size(parent: Element) -> tuple[int, int] | None:
    width, height = (_value(parent, f"original_size/{side}") for side in ("width", "height"))
    return (width, height) if width and height else None


def _value(parent: Element, path: str) -> int | None:
    return whole_number(text, path) if (text := _text(parent, path)) else None


def _text(parent: Element, path: str) -> str:
    return (parent.findtext(path) or "").strip()
