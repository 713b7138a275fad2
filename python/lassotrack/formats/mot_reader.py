"""Reading MOT, whose frames are counted in different ways by those who write it."""

import dataclasses
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats import gaps
from lassotrack.formats.mot_sidecar import Sidecar
from lassotrack.formats.rows import Keyframe, KeyframeFile
from lassotrack.formats.table import Row, Table
from lassotrack.formats.writer import ALL_FRAMES, default_label
from lassotrack.geometry import check_box

# Nobody draws keyframes this close together at even steps.
_TOO_DENSE_TO_DRAW = 5
_FEWEST_ROWS = 4  # of one object, to show a step
_THOUSANDTHS = re.compile(r"-?\d+\.\d{3}")

_Tracks = dict[str, dict[int, Keyframe]]


@dataclass(frozen=True)
class RunFrames:
    """What a run knows of the frames that a MOT file may count."""

    #: Those that are to be tracked.
    tracked: range = ALL_FRAMES
    #: Those of the job or task in CVAT, if the user named them.
    cvat: range | None = None
    #: If the source is images, each one's name without its extension.
    names: Sequence[str] = ()


def read_mot(
    table: Table, labels: Table | None, sidecar: Sidecar | None, run: RunFrames
) -> KeyframeFile:
    """The boxes of a file of 6 to 10 columns, and where its objects are gone."""
    rows = table.numeric_rows(range(6, 11))
    is_whole = sidecar is not None and sidecar.describes(table.lines)
    tracks = _tracks(table, rows, labels, sidecar.ids if sidecar and is_whole else {})
    # Datumaro, and so CVAT, writes the visibility as 1.0, and we write it as 1.
    by_cvat = labels is not None and all(len(r.cells) == 9 and "." in r.cells[8] for r in rows)
    frames, notes = run.cvat, list[str]()
    if sidecar and (is_whole or frames is None):
        frames = sidecar.frames
    numbers = {number for track in tracks.values() for number in track}
    places = _places(table.path, numbers, frames, run, by_cvat, notes)
    keys = [_on(key, places[key.frame]) for track in tracks.values() for key in track.values()]
    if not is_whole:
        spacing = {id: sorted(places[number] for number in track) for id, track in tracks.items()}
        step = gaps.usual_step(spacing.values())
        if step and (step == 1 or _is_thinned(rows, tracks, step)):
            keys += gaps.absences(spacing, step)
    keys = [_on(key, (frames or ALL_FRAMES)[key.frame]) for key in keys]
    if sidecar and is_whole:
        keys = sidecar.completed(keys)
    elif sidecar:
        notes.append(
            f"{table.path} was edited, so what was lost in it now counts as gone, doubtful boxes "
            "count as given, and the tracks' numbers are the ids."
        )
    return KeyframeFile(keys, None if frames == ALL_FRAMES else frames, notes=notes)


def _tracks(table: Table, rows: list[Row], labels: Table | None, ids: dict[int, str]) -> _Tracks:
    """By id and by the frame's number as the file has it."""
    names = None if labels is None else [line.strip() for line in labels.lines]
    tracks: _Tracks = {}
    for row, (frame, track, *values) in zip(rows, table.numbers(rows), strict=True):
        # Truth has nine columns. Trackers' results have ten: a score, and a place in the world.
        is_truth = len(values) in (6, 7)
        if is_truth and values[4] == 0:
            continue
        if not (0 <= frame < 2**53 and frame.is_integer()):
            raise table.error(row.line, f"frame {row.cells[0]!r} must be a whole number from 1")
        if track < 0 or not track.is_integer():
            problem = "must be a whole number from 0: detections and CVAT's Shapes have no track"
            raise table.error(row.line, f"track {row.cells[1]!r} {problem}")
        id, number = ids.get(int(track), str(int(track))), int(frame)
        try:
            label = _label(values[5], names) if is_truth else None
            label = None if label == default_label(id) else label
            key = Keyframe(number, id, check_box(values[:4]), label)
        except ValueError as error:
            raise table.error(row.line, str(error)) from None
        if tracks.setdefault(id, {}).setdefault(number, key) != key:
            raise table.error(row.line, f"track {id} has two boxes on frame {row.cells[0]}")
        if len(tracks) > MAX_OBJECTS:
            raise table.error(row.line, f"too many objects: the limit is {MAX_OBJECTS}")
    if not tracks:
        raise ValueError(f"{table.path} has neither a header frame,id,x,y,w,h nor rows of MOT")
    return tracks


def _label(kind: float, names: list[str] | None) -> str | None:
    if not (kind >= 1 and kind.is_integer()):
        return None
    if names is None:
        return None if kind == 1 else f"class {int(kind)}"
    if kind > len(names) or not names[int(kind) - 1]:
        raise ValueError(f"labels.txt has no name for class {int(kind)} on line {int(kind)}")
    return names[int(kind) - 1]


def _places(
    name: str,
    numbers: Collection[int],
    frames: range | None,
    run: RunFrames,
    by_cvat: bool,
    notes: list[str],
) -> dict[int, int]:
    """For each of the file's frame numbers, its picture's place among `frames`, or in the video.

    CVAT exports a picture under its name if that is a number, and otherwise counts from 1.
    """
    task, first, last = frames or ALL_FRAMES, min(numbers), max(numbers)
    if by_cvat or first == 0:
        named = {int(stem): index for index, stem in enumerate(run.names) if stem.isdecimal()}
        if len(named) == len(run.names) and all(named.get(n, -1) in task for n in numbers):
            places = {number: task.index(named[number]) for number in numbers}
            if places[first] != first - 1:
                notes.append(f"The frames of {name} were taken as the images' names, as in CVAT.")
            return places
    if first == 0:
        notes.append(f"{name} has a frame 0, so its frames were counted from 0.")
    elif by_cvat and frames is None:
        if run.tracked.start and last <= len(run.tracked):
            start, stop = run.tracked.start, run.tracked.stop
            job = f"{start}-{'' if stop == ALL_FRAMES.stop else stop - 1}"
            raise ValueError(
                f"{name} does not say from which frame CVAT counted: give --cvat-frames {job} if "
                "it is of such a job (with /N for a step), or --cvat-frames 0- for the whole video"
            )
        notes.append(
            f"{name} was taken to be of the whole video. If it is of a job, or of a task with a "
            "range or a step, give --cvat-frames."
        )
    origin = min(first, 1)
    if last - origin >= len(task):
        raise ValueError(f"{name} has a frame {last}, but the job has only {len(task)} frames")
    return {number: number - origin for number in numbers}


def _is_thinned(rows: Sequence[Row], tracks: _Tracks, step: int) -> bool:
    """Whether boxes at this even step are ours of every nth frame, and not a few keyframes."""
    if len(rows[0].cells) not in (8, 9) or max(map(len, tracks.values())) < _FEWEST_ROWS:
        return False
    cells = (cell for row in rows for cell in row.cells[2:6])
    return step <= _TOO_DENSE_TO_DRAW or any(map(_THOUSANDTHS.fullmatch, cells))


def _on(key: Keyframe, frame: int) -> Keyframe:
    return key if frame == key.frame else dataclasses.replace(key, frame=frame)
