"""Films the scene, tracks it, and measures the result."""

import dataclasses
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lassotrack.base.files import replacing
from lassotrack.demo import scene
from lassotrack.formats.rows import Row
from lassotrack.formats.writer import Job
from lassotrack.geometry import Box, box_corners, iou
from lassotrack.media import Source, open_source
from lassotrack.media.encoder import Encoder
from lassotrack.media.raster import resized, save_image
from lassotrack.pipeline.drawing import Painter
from lassotrack.pipeline.outputs import OverlayOutput, RowsOutput
from lassotrack.pipeline.recorder import Recorder
from lassotrack.pipeline.sweeps import Step
from lassotrack.pipeline.tracking import Progress
from lassotrack.pipeline.views import scaled
from lassotrack.trackers import Tracker, create

_NAME = "balloon"
# The share of the target that shows when it counts as in view, and when it counts as gone.
_IN_VIEW, _GONE = 0.5, 0.01
_PANEL = 400, 225


@dataclasses.dataclass(frozen=True)
class Score:
    #: Mean IoU on the `in_view` frames.
    overlap: float
    in_view: int
    #: The target was reported lost on `lost` of the `gone` frames without it.
    lost: int
    gone: int
    #: It was held on `found` of the `back` frames after its return.
    found: int
    back: int
    #: Frames a second, of the tracker alone.
    speed: float


def run_demo(folder: Path, method: str, progress: Progress) -> Score:
    """Write scene.mp4, boxes.csv, overlay.mp4 and strip.png in `folder`."""
    tracker = create(method)
    folder.mkdir(parents=True, exist_ok=True)
    truth, exposed = _film(folder / "scene.mp4", progress)
    source = open_source(folder / "scene.mp4")
    rows, seconds = _follow(tracker, source, truth[0], folder, progress)
    _write_strip(folder / "strip.png", source, [rows[frame] for frame in _telling(exposed)])

    # The first box was given, so it does not count.
    overlap, exposed = iou([row.box for row in rows], truth)[1:], exposed[1:]
    held = np.array([row.visible for row in rows[1:]])
    in_view, gone = exposed >= _IN_VIEW, exposed < _GONE
    back = in_view & (np.cumsum(gone) == gone.sum())
    return Score(
        overlap=float(overlap[in_view].mean()),
        in_view=int(in_view.sum()),
        lost=int((~held[gone]).sum()),
        gone=int(gone.sum()),
        found=int((held & (overlap > 0.5))[back].sum()),
        back=int(back.sum()),
        speed=(len(rows) - 1) / seconds,
    )


def _film(path: Path, progress: Progress) -> tuple[list[Box], NDArray[np.float64]]:
    """Write the scene, and return each frame's true box and the share of the target that shows."""
    truth, exposed = [], []
    with replacing(path) as file:
        encoder = Encoder(Path(file.name), scene.RATE)
        try:
            for index, shot in enumerate(scene.render()):
                encoder.add(shot.image, float(index / scene.RATE))
                truth.append(shot.box)
                exposed.append(shot.exposed)
                progress(index + 1, 2 * scene.LENGTH)
            encoder.close()
        except BaseException:
            encoder.abandon()
            raise
    return truth, np.array(exposed)


def _follow(
    tracker: Tracker[Any, Any], source: Source, box: Box, folder: Path, progress: Progress
) -> tuple[list[Row], float]:
    """Write the rows and the overlay, and return the rows and the seconds spent in `update`."""
    rows, seconds = [], 0.0
    boxes = RowsOutput(folder / "boxes.csv", None, range(scene.LENGTH))
    recorder = Recorder(source, boxes, OverlayOutput(folder / "overlay.mp4", source, [_NAME]))
    job = Job(source.name, [_NAME], scene.WIDTH, scene.HEIGHT)
    with recorder:
        for frame in source.frames():
            if frame.index == 0:
                tracker.init(frame.image, box)
                row = Row(0, frame.time, _NAME, box, 1.0, True, box_corners(box), keyframe=True)
            else:
                began = time.perf_counter()
                result = tracker.update(frame.image)
                seconds += time.perf_counter() - began
                state = result.box, result.confidence, result.visible, result.corners
                row = Row(frame.index, frame.time, _NAME, *state)
            rows.append(row)
            recorder.write(Step(frame.index, [row], frame), job)
            recorder.checkpoint()
            progress(scene.LENGTH + frame.index + 1, 2 * scene.LENGTH)
    return rows, seconds


def _telling(exposed: NDArray[np.float64]) -> list[int]:
    """Frames chosen by the truth alone: most covered by the airship, gone, and back in view."""
    gone = np.flatnonzero(exposed < _GONE)
    covered = np.argmin(exposed[: gone[0] * 2 // 3])
    return [int(covered), int(gone[len(gone) // 4]), int(gone[-1] + len(exposed)) // 2]


def _write_strip(path: Path, source: Source, rows: Sequence[Row]) -> None:
    scale = _PANEL[0] / scene.WIDTH
    paint, panels = Painter([_NAME]), []
    for row in rows:
        image = resized(source.frame(row.frame).image, _PANEL)
        panels += [
            paint(image, row.frame, scaled([row], scale)),
            np.full((_PANEL[1], 4, 3), 255, np.uint8),
        ]
    with replacing(path) as file:
        save_image(file, np.hstack(panels[:-1]), "PNG", optimize=True)
