"""How a tracker's time is spread: over frames, at the start, with frame size, and over threads.

python bench/latency.py OTB [--method mjdl] [--frames 100]
"""

import argparse
import time
from collections.abc import Iterable
from typing import Any

import numpy as np

import lassotrack
from cutaway import cutaways
from footage import Clip, read_clips
from lassotrack.base.arrays import Doubles, Image
from lassotrack.trackers import DEFAULT_METHOD

SIZES = {"VGA": (480, 640), "4K": (2160, 3840)}


def seconds(frames: Iterable[Image], box: Doubles, method: str, **settings: Any) -> Doubles:
    """The time of `init`, and then of each `update`."""
    tracker, times = lassotrack.create(method, **settings), []
    for index, frame in enumerate(frames):
        start = time.perf_counter()
        tracker.update(frame) if index else tracker.init(frame, box)
        times.append(time.perf_counter() - start)
    return np.array(times)


def on_canvas(clip: Clip, size: tuple[int, int]) -> Iterable[Image]:
    """The clip in the corner of a larger frame, so the target keeps its size in pixels."""
    canvas = np.zeros((*size, 3), np.uint8)
    for frame in clip.frames:
        canvas[: frame.shape[0], : frame.shape[1]] = frame
        yield canvas


def spread(runs: list[Doubles]) -> str:
    ratios = [np.percentile(times[1:], 99) / np.median(times[1:]) for times in runs]
    pooled = np.concatenate([times[1:] for times in runs])
    return (
        f"{np.percentile(pooled, 99) / np.median(pooled):.2f} over all frames; "
        f"{np.median(ratios):.2f} in the median clip and {max(ratios):.2f} in the worst"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--frames", type=int, default=300, help="of each sequence")
    args = parser.parse_args()
    single, double = [], []
    sized: dict[str, list[Doubles]] = {name: [] for name in SIZES}
    for clip in read_clips(args.dataset, 2, args.frames):
        single.append(seconds(clip.frames, clip.truth[0], args.method))
        double.append(seconds(clip.frames, clip.truth[0], args.method, threads=2))
        if clip.frames[0].shape[:2] == SIZES["VGA"]:
            for name, size in SIZES.items():
                sized[name].append(seconds(on_canvas(clip, size), clip.truth[0], args.method)[1:])

    starts = [times[0] / np.median(times[1:]) for times in single]
    one, two = (sum(times[1:].sum() for times in runs) for runs in (single, double))
    rows = {
        "Median update": f"{1e3 * np.median(np.concatenate(single)):.2f} ms",
        "`init`, in updates": f"{np.median(starts):.1f}, and {max(starts):.1f} at most",
        "Speed on two threads over one": f"{one / two:.2f}",
        "99th percentile over median": spread(single),
    }
    if args.method == DEFAULT_METHOD:
        cut = [seconds(c.frames, c.truth[0], args.method) for c in cutaways(args.dataset)]
        rows["The same in the cutaway test"] = spread(cut)
    if sized["VGA"]:
        small, large = (np.concatenate(sized[name]).mean() for name in SIZES)
        rows["Time on 4K frames over VGA"] = f"{large / small:.2f}"
    print(f"| {args.method} | |\n|---|---|", *(f"| {a} | {b} |" for a, b in rows.items()), sep="\n")


if __name__ == "__main__":
    main()
