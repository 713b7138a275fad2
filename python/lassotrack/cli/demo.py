"""`lassotrack demo`."""

import dataclasses
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
from numpy.typing import NDArray

from lassotrack.base.files import naming
from lassotrack.cli.report import progress_bar
from lassotrack.formats.rows import Row
from lassotrack.geometry import Box, box_corners, iou
from lassotrack.media import Source, open_source, scene
from lassotrack.media.encoder import Encoder
from lassotrack.pipeline.drawing import draw
from lassotrack.pipeline.recorder import Recorder
from lassotrack.pipeline.staging import Staged
from lassotrack.pipeline.sweeps import Step
from lassotrack.trackers import DEFAULT_METHOD, Tracker, create

_NAME = "balloon"
# The share of the target that shows when it counts as in view, and when it counts as gone.
_IN_VIEW, _GONE = 0.5, 0.01
_PANEL = 400, 225


@click.command()
@click.option("--out", default="lassotrack-demo", show_default=True, metavar="DIR")
@click.option("--method", default=DEFAULT_METHOD, show_default=True, help="The tracker.")
def demo(out: str, method: str) -> None:
    """Render a short scene with known truth, track it, and measure the result."""
    tracker = create(method)
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    truth, exposed = _film(folder / "scene.mp4")
    source = open_source(folder / "scene.mp4")
    rows, seconds = _follow(tracker, source, truth[0], folder)
    _write_strip(folder / "strip.png", source, [rows[frame] for frame in _telling(exposed)])

    # The first box was given, so it does not count.
    overlap, exposed = iou([row.box for row in rows], truth)[1:], exposed[1:]
    held = np.array([row.visible for row in rows[1:]])
    in_view, gone = exposed >= _IN_VIEW, exposed < _GONE
    back = in_view & (np.cumsum(gone) == gone.sum())
    click.echo(
        f"Tracked {len(rows)} frames of {scene.WIDTH}x{scene.HEIGHT} with {method}.\n"
        f"  overlap  {overlap[in_view].mean():.2f} mean IoU with the truth, "
        f"on the {in_view.sum()} frames with the balloon in view\n"
        f"  hidden   reported lost on {(~held[gone]).sum()} of the {gone.sum()} frames without it\n"
        f"  return   held on {(held & (overlap > 0.5))[back].sum()} of the {back.sum()} "
        "frames after it came back\n"
        f"  speed    {(len(rows) - 1) / seconds:.0f} frames a second on one thread, "
        "without video decoding and encoding\n"
        f"Watch {folder / 'overlay.mp4'}. Beside it are strip.png, boxes.csv and scene.mp4."
    )


def _film(path: Path) -> tuple[list[Box], NDArray[np.float64]]:
    """Write the scene, and return each frame's true box and the share of the target that shows."""
    truth, exposed = [], []
    file = Staged(path)
    encoder = Encoder(file.working, scene.RATE)
    try:
        with naming(path), progress_bar(title="rendering") as progress:
            for index, shot in enumerate(scene.render()):
                encoder.add(shot.image, float(index / scene.RATE))
                truth.append(shot.box)
                exposed.append(shot.exposed)
                progress(index + 1, scene.LENGTH)
            encoder.close()
    except BaseException:
        encoder.abandon()
        file.discard()
        raise
    file.commit()
    return truth, np.array(exposed)


def _follow(
    tracker: Tracker[Any, Any], source: Source, box: Box, folder: Path
) -> tuple[list[Row], float]:
    """Write the rows and the overlay, and return the rows and the seconds spent in `update`."""
    rows, seconds = [], 0.0
    recorder = Recorder(
        source, [_NAME], source.paths, folder / "boxes.csv", None, folder / "overlay.mp4"
    )
    with recorder, progress_bar(title="tracking") as progress:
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
            recorder.write(Step([row], frame), (scene.HEIGHT, scene.WIDTH))
            recorder.checkpoint()
            progress(frame.index + 1, scene.LENGTH)
    return rows, seconds


def _telling(exposed: NDArray[np.float64]) -> list[int]:
    """Frames chosen by the truth alone: most covered by the airship, gone, and back in view."""
    gone = np.flatnonzero(exposed < _GONE)
    covered = np.argmin(exposed[: gone[0] * 2 // 3])
    return [int(covered), int(gone[len(gone) // 4]), int(gone[-1] + len(exposed)) // 2]


def _write_strip(path: Path, source: Source, rows: Sequence[Row]) -> None:
    scale = _PANEL[0] / scene.WIDTH
    panels = []
    for row in rows:
        image = cv2.resize(source.frame(row.frame).image, _PANEL, interpolation=cv2.INTER_AREA)
        x, y, w, h = (scale * value for value in row.box)
        small = dataclasses.replace(row, box=(x, y, w, h), corners=scale * row.corners)
        panels += [draw(image, [small], [_NAME]), np.full((_PANEL[1], 4, 3), 255, np.uint8)]
    _, data = cv2.imencode(".png", np.hstack(panels[:-1]), [cv2.IMWRITE_PNG_COMPRESSION, 9])
    with naming(path):
        path.write_bytes(data.tobytes())
