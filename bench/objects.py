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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a video.mp4 and its truth")
    parser.add_argument("--objects", type=int, default=32)
    parser.add_argument("--frames", type=int, default=60)
    args = parser.parse_args()
    clip = read_clip(args.folder, args.frames)
    sides = clip.truth[0, 2:]
    corners = np.random.default_rng(0).random((args.objects, 2)) * (
        clip.frames[0].shape[1::-1] - sides
    )
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    seconds, tracks, kilobytes = {1: [], 2: []}, [], []
    for threads in [1, 2] * 3:
        group = lassotrack.MultiTracker(threads=threads)
        for corner in corners:
            group.add(clip.frames[0], (*corner, *sides))
        start = time.perf_counter()
        tracks.append([group.update(frame) for frame in clip.frames[1:]])
        seconds[threads].append(time.perf_counter() - start)
        kilobytes.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    if any(track != tracks[0] for track in tracks):
        raise SystemExit("the boxes depend on the number of threads")
    one, two = (np.median(times) for times in seconds.values())
    print(f"An update of one object: {1e3 * one / args.objects / (len(clip.frames) - 1):.2f} ms")
    print(f"Speed on two threads over one: {one / two:.2f}")
    print(f"Memory for each object: {kilobytes[0] / 1e3 / args.objects:.2f} MB")


if __name__ == "__main__":
    main()
