"""Many objects on the same frames: the speed on two threads over one, and the memory of each.

python bench/objects.py FOLDER [--objects 32] [--frames 60]
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np

import lassotrack
from footage import read_clip
from tables import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a video.mp4 and its truth")
    parser.add_argument("--objects", type=int, default=32)
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    clip = read_clip(args.folder, args.frames)
    sides = clip.truth[0, 2:]
    corners = np.random.default_rng(0).random((args.objects, 2)) * (
        clip.frames[0].shape[1::-1] - sides
    )

    def started(threads: int) -> lassotrack.MultiTracker:
        group = lassotrack.MultiTracker(threads=threads)
        for corner in corners:
            group.add(clip.frames[0], (*corner, *sides))
        return group

    def peak_after(group: lassotrack.MultiTracker) -> int:
        for frame in clip.frames[1:]:
            group.update(frame)
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    # The second group's memory is the objects' own, with none of what a process needs only once.
    before = peak_after(first := started(1))
    megabytes = (peak_after(started(1)) - before) * 1024 / 1e6 / len(first)
    seconds, tracks = {1: [], 2: []}, []
    for threads in [1, 2] * args.repeats:
        group, start = started(threads), time.perf_counter()
        tracks.append([group.update(frame) for frame in clip.frames[1:]])
        seconds[threads].append(time.perf_counter() - start)
    if any(track != tracks[0] for track in tracks):
        raise SystemExit("the boxes depend on the number of threads")
    one, two = (np.median(times) for times in seconds.values())
    each = 1e3 * one / args.objects / (len(clip.frames) - 1)
    print_table(
        ["Objects", "An update of one, ms", "Speed on two threads over one", "MB for each"],
        [[str(args.objects), f"{each:.2f}", f"{one / two:.2f}", f"{megabytes:.2f}"]],
    )


if __name__ == "__main__":
    main()
