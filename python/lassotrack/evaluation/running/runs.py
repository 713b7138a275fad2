"""One run of one tracker: the unit of work that is sent to a worker."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lassotrack.evaluation.datasets.benchmark import Boxes, Flags, has_box
from lassotrack.evaluation.datasets.clips import Clip
from lassotrack.evaluation.running.installation import release
from lassotrack.evaluation.running.methods import Method
from lassotrack.evaluation.running.protocols import Trial
from lassotrack.formats.boxes import DECIMALS
from lassotrack.media.depth import Display
from lassotrack.trackers import Tracker

Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Track:
    """What a tracker gave on one trial: a row a frame, the first included."""

    boxes: Boxes
    visible: Flags
    seconds: Values | None = None  # inside init or update


# A track, or the reason why there is none.
Outcome = Track | str


@dataclass(frozen=True)
class Run:
    method: Method
    seed: int
    clip: Clip
    trial: Trial
    release: str  # of the lassotrack that asks for the run


def execute(run: Run) -> Outcome:
    if run.release != release():
        return f"a worker has lassotrack {release()}, not {run.release}"
    trial = run.trial
    count = trial.stop - trial.start
    boxes, visible, seconds = np.empty((count, 4)), np.ones(count, bool), np.empty(count)
    place = ""
    try:
        tracker = run.method.create(run.seed)
        display = Display()
        for row, frame in enumerate(run.clip.frames(trial.start, trial.stop)):
            place = f"frame {trial.start + row}: "
            image = frame.image
            if image.dtype != np.uint8 and not isinstance(tracker, Tracker):
                image = display(image)  # others' trackers are promised 8 bits
            if row == 0:
                boxes[0] = box = trial.first_box(*image.shape[:2])
                if type(tracker).__module__ == "cv2":  # its trackers refuse floats
                    box = (round(box[0]), round(box[1]), round(box[2]), round(box[3]))
            began = time.perf_counter()
            answer = tracker.update(image) if row else tracker.init(image, box)
            seconds[row] = time.perf_counter() - began
            if row:
                boxes[row], visible[row] = _read_answer(answer)
            place = ""
    except Exception as error:  # whatever a tracker raises must cost no other run
        kind = "" if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: "
        return place + kind + " ".join(str(error).split())
    # Rounded as in the box files, so that scoring those files gives the same numbers.
    return Track(boxes.round(DECIMALS), visible & has_box(boxes), seconds)


def _read_answer(answer: Any) -> tuple[Any, bool]:
    """The box and visibility in a `Result`, in OpenCV's `(found, box)`, a bare box or None."""
    box, visible = answer, True
    if hasattr(answer, "box"):
        box, visible = answer.box, bool(getattr(answer, "visible", True))
    elif isinstance(answer, tuple | list) and len(answer) == 2:
        visible, box = bool(answer[0]), answer[1]
    if box is None:
        return np.nan, False
    if np.shape(box) != (4,):
        raise ValueError(f"update returned {answer!r}, not a box (x, y, w, h)")
    return box, visible
