"""What the Python interface costs at its extremes: tiny and huge targets, 4K, and saving.

    python bench/extremes.py FOLDER

The frames are those of FOLDER/video.mp4, scaled up. The lost target is a small drawn one, which
leaves a 4K frame for 20 frames and comes back at a random place.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

import lassotrack
from footage import read_clip
from lassotrack.base.arrays import Image
from lassotrack.geometry import iou
from latency import seconds
from tables import print_table

WIDTH, HEIGHT = 3840, 2160
SIDES = 4, 20, 100, 500, 1500
ABSENCE, PATIENCE = 20, 300
METHODS = {"guided": {}, "fast": {"preset": "fast"}, "mjdl": {}, "fisher": {}}


def milliseconds(call: Callable[[], object]) -> str:
    start = time.perf_counter()
    call()
    return f"{1e3 * (time.perf_counter() - start):.1f}"


def search(ground: Image, side: int, random: np.random.Generator) -> tuple[int, list[float]]:
    """The frames until the target is found again, and the time of each update while it is lost."""
    sprite = cv2.resize(random.integers(0, 256, (4, 4, 3), np.uint8), (side, side))
    frame, tracker, times = ground.copy(), lassotrack.create(), []
    for count in (10, PATIENCE):
        x, y = random.integers(0, (WIDTH - side, HEIGHT - side))
        frame[y : y + side, x : x + side] = sprite
        if count < PATIENCE:
            tracker.init(frame, (x, y, side, side))
        for index in range(count + ABSENCE * (count < PATIENCE)):
            if index == count:
                frame[:] = ground
            start = time.perf_counter()
            result = tracker.update(frame)
            times += [time.perf_counter() - start] * (not result.visible)
            if count == PATIENCE and result.visible and iou(result.box, (x, y, side, side)) > 0.5:
                return index + 1, times
    return PATIENCE, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    clip = read_clip(parser.parse_args().folder, 16)
    frames = [cv2.resize(frame, (WIDTH, HEIGHT)) for frame in clip.frames]

    def cell(name: str, side: int) -> str:
        box = np.array([WIDTH - side, HEIGHT - side, 2 * side, 2 * side]) / 2
        times = 1e3 * seconds(frames, box, name.replace("fast", "guided"), **METHODS[name])
        return f"{times[0]:.1f}, {np.median(times[1:]):.1f}"

    cell("guided", SIDES[0])  # loads the weights
    print_table(
        ["Milliseconds in 4K for `init`, and for `update`", *(f"{side} px" for side in SIDES)],
        ([f"`{name}`", *(cell(name, side) for side in SIDES)] for name in METHODS),
    )

    rows, random = [], np.random.default_rng(0)
    for side in (12, 24, 60):
        waits, times = zip(*(search(frames[0], side, random) for _ in range(7)), strict=True)
        most = f"{max(waits)}" if max(waits) < PATIENCE else f"not in {PATIENCE}"
        rows.append(
            [
                f"{side} px",
                f"{np.median(waits):.0f}",
                most,
                f"{1e3 * np.mean(np.concatenate(times)):.1f}",
            ]
        )
    print_table(["Lost in 4K", "Frames to find it, median of 7", "At most", "ms a frame"], rows)

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "saved")
        for name, options in METHODS.items():
            tracker = lassotrack.create(name.replace("fast", "guided"), **options)
            tracker.init(clip.frames[0], clip.truth[0])
            for frame in clip.frames[1:]:
                tracker.update(frame)
            times = (
                milliseconds(lambda t=tracker: t.save(path)),
                milliseconds(lambda: lassotrack.load(path)),
            )
            rows.append([f"`{name}`", *times, f"{path.stat().st_size / 1e6:.2f}"])
    print_table(["Tracker", "`save`, ms", "`load`, ms", "File, MB"], rows)


if __name__ == "__main__":
    main()
