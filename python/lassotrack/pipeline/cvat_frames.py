"""The frames and the pictures of the job or task in CVAT that a run's files come from or go to."""

import bisect

from lassotrack.formats.keyframes import read_keyframe_file
from lassotrack.formats.mot_reader import RunFrames
from lassotrack.formats.rows import KeyframeFile
from lassotrack.formats.writer import ALL_FRAMES
from lassotrack.media import Source
from lassotrack.media.images import ImageSource
from lassotrack.media.source import StrPath
from lassotrack.pipeline.plan import Plan, frame_number


def check_cvat_frames(frames: range | None) -> range | None:
    if frames is None:
        return None
    if not isinstance(frames, range):
        raise TypeError(f"cvat_frames must be a range, not {frames!r}")
    frames = range(frames.start, min(frames.stop, ALL_FRAMES.stop), frames.step)
    if not (frames and frames.start >= 0 and frames.step > 0):
        raise ValueError("CVAT's frames must run upwards from a first frame of 0 or more")
    return frames


def load_keyframes(
    path: StrPath, source: Source, start: int, end: int | None, cvat_frames: range | None
) -> KeyframeFile:
    """The keyframes of a file, on the source's own frames."""
    stop = ALL_FRAMES.stop if end is None else frame_number(end, "end") + 1
    names = [image.stem for image in source.images] if isinstance(source, ImageSource) else []
    run = RunFrames(
        range(frame_number(start, "start"), stop), check_cvat_frames(cvat_frames), names
    )
    return read_keyframe_file(path, run)


def check_drawn_size(drawn: tuple[int, int] | None, width: int, height: int) -> None:
    if drawn and drawn != (width, height):
        raise ValueError(
            f"the keyframes were drawn on pictures of {drawn[0]}x{drawn[1]} (their original_size), "
            f"but the video's are {width}x{height}: track the video that CVAT has"
        )


def within_run(frames: range, plan: Plan) -> range:
    """Those of the task's `frames` that the run reaches."""
    stop = None if plan.end is None else bisect.bisect_right(frames, plan.end)
    if reached := frames[bisect.bisect_left(frames, plan.start) : stop]:
        return reached
    raise ValueError(f"none of the frames to track is among CVAT's, which begin at {frames.start}")


def guessed_frames(plan: Plan, every: int) -> range:
    """Those of a task that nothing has described: the run's own.

    A given box between the frames that `every` leaves shows that the task has no such step.
    """
    frames = range(plan.start, ALL_FRAMES.stop if plan.end is None else plan.end + 1)
    given = (
        n for n, keys in plan.keys.items() if any(k.visible and k.given for k in keys.values())
    )
    return frames[::every] if all(n in frames[::every] for n in given) else frames
