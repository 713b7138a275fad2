"""Does the box drift? A sequence's first frames are played to and fro for a long time.

    python bench/long_run.py OTB --only David Car4 Man Coke --seeds 1

The fall is the mean IoU of the first 500 frames less that of the last 500.
"""

import argparse
from functools import partial

import numpy as np

from editing import reordered
from footage import Clip
from lassotrack.base.arrays import Indices
from tables import print_table
from variant import Variant, add_arguments, for_each_clip

PLAYED, TURNING, COMPARED = 80, 25, 500  # frames


def to_and_fro(count: int, random: np.random.Generator) -> Indices:
    """It turns at random near each end, so that the tracker cannot settle into a cycle."""
    order = [0]
    while len(order) < count:
        order += range(order[-1] + 1, PLAYED - random.integers(TURNING))
        order += range(order[-1] - 1, random.integers(TURNING) - 1, -1)
    return np.array(order[:count])


def ends(count: int, variant: Variant, clip: Clip) -> tuple[float, float]:
    """The mean IoU at the start and at the end, or NaN for a sequence that is too short."""
    if len(clip.truth) < PLAYED:
        return np.nan, np.nan
    overlaps = np.array(
        [
            variant.track(reordered(clip, to_and_fro(count, np.random.default_rng(seed))), seed)[0]
            for seed in range(variant.seeds)
        ]
    )
    return np.nanmean(overlaps[:, :COMPARED]), np.nanmean(overlaps[:, -COMPARED:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these sequences")
    parser.add_argument("--frames", type=int, default=8000)
    parser.set_defaults(max_frames=PLAYED)
    args = parser.parse_args()
    results = for_each_clip(args, partial(ends, args.frames), args.only)
    rows = {name: pair for each in results.values() for name, pair in each.items() if pair[0] >= 0}
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    print_table(
        ["Sequence", "IoU at first", "At last", "Fall"],
        ([name, *(f"{v:.3f}" for v in (a, b, a - b))] for name, (a, b) in rows.items()),
    )


if __name__ == "__main__":
    main()
