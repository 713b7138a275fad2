"""Tracking between keyframes against linear interpolation, and two people from one frame.

    python bench/keyframes.py DATA

DATA holds otb/<name>/video.mp4 and groundtruth_rect.txt. The keyframes are the true boxes of every
30th frame and of the last, so interpolation never has to extrapolate. The figures are mean IoU
over the other frames. The status is 1 if interpolation wins anywhere, or Jogging is under 0.65.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lassotrack.formats.boxes import read_boxes
from lassotrack.geometry import iou
from lassotrack.media import open_source
from lassotrack.pipeline import track
from lassotrack.trackers import DEFAULT_METHOD

JOGGING_FRAME, JOGGING_TARGET = 130, 0.65


def read_truth(folder: Path) -> NDArray[np.float64]:
    return read_boxes(folder / "groundtruth_rect.txt", origin=1)


def compare(folder: Path, every: int, method: str) -> tuple[int, float, float]:
    """The number of keyframes, and the mean IoU of interpolation and of tracking."""
    truth = read_truth(folder)
    frames = np.arange(len(truth))
    given = (frames % every == 0) | (frames == frames[-1])
    keyframes = [(frame, "1", truth[frame]) for frame in frames[given]]
    tracked = [row.box for row in track(folder / "video.mp4", keyframes=keyframes, method=method)]
    linear = np.column_stack([np.interp(frames, frames[given], part[given]) for part in truth.T])
    return len(keyframes), iou(linear, truth)[~given].mean(), iou(tracked, truth)[~given].mean()


def jogging(otb: Path, method: str) -> tuple[int, float, int]:
    """Run the command, and return its number of rows, their mean IoU and the overlay's length."""
    truth = {name: read_truth(otb / f"Jogging-{name}") for name in "12"}
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "lassotrack", "track", str(otb / "Jogging-1/video.mp4")]
        for boxes in truth.values():
            command += ["--box", ",".join(map(str, boxes[JOGGING_FRAME]))]
        command += ["--at", str(JOGGING_FRAME), "--method", method, "--quiet"]
        text = subprocess.check_output([*command, "--overlay", f"{scratch}/out.mp4"], text=True)
        shown = sum(1 for _ in open_source(f"{scratch}/out.mp4").frames())
    rows = list(csv.DictReader(text.splitlines()))
    found = [[float(row[column]) for column in "xywh"] for row in rows]
    overlap = iou(found, [truth[row["id"]][int(row["frame"])] for row in rows])
    return len(rows), overlap.mean(), shown


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--every", type=int, default=30, help="frames between keyframes")
    parser.add_argument("--sequences", nargs="*", default=["Soccer", "Ironman", "MotorRolling"])
    arguments = parser.parse_args()
    otb, passed = arguments.data / "otb", True
    print("| OTB sequence | Keyframes | Linear interpolation | lassotrack |\n|---|---|---|---|")
    for name in arguments.sequences:
        count, linear, tracked = compare(otb / name, arguments.every, arguments.method)
        print(f"| {name} | {count} | {linear:.3f} | {tracked:.3f} |", flush=True)
        passed &= tracked > linear
    rows, overlap, shown = jogging(otb, arguments.method)
    print(f"\nJogging: {rows} rows, mean IoU {overlap:.3f}, overlay of {shown} frames")
    return 0 if passed and overlap >= JOGGING_TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
