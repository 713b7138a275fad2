"""Does a tracker know when its target is gone, and find it again?

    python bench/cutaway.py OTB --method guided --method plain=guided:colour=off --csrt

Each sequence of 130 frames or more plays for 60 frames, cuts to the next one in name order for 30,
and returns at its frame 70, rolled sideways by up to a third of the width.
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from editing import cut_away, reordered
from footage import Clip, read_clips
from lassotrack.base.arrays import Doubles
from lassotrack.evaluation import Method
from lassotrack.evaluation.running.methods import parse_method
from lassotrack.geometry import iou
from lassotrack.trackers import DEFAULT_METHOD, Result
from peers import peer

CUT, AWAY, RETURN, END = 60, 30, 70, 130
SCORED_AFTER, ON_TARGET = 50, 0.4


def cutaways(dataset: str) -> Iterator[Clip]:
    clips = read_clips(dataset, END, END)
    first = next(clips)
    for clip, other in itertools.pairwise(itertools.chain([first], clips, [first])):
        order = np.r_[:CUT, CUT : CUT + AWAY, RETURN:END]
        yield cut_away(reordered(clip, order), range(CUT, CUT + AWAY), other.frames)


def run(method: Method, clip: Clip) -> Doubles:
    """A row for each frame: visible, and on the target."""
    tracker = method.create(seed=0)
    frames = iter(clip.frames)
    tracker.init(next(frames), tuple(clip.truth[0]))
    rows = [(True, True)]
    for frame, truth in zip(frames, clip.truth[1:], strict=True):
        result = tracker.update(frame)
        ours = isinstance(result, Result)
        visible, box = (result.visible, result.box) if ours else result
        on_target = box is not None and iou(box, truth) > ON_TARGET
        rows.append((visible, on_target))
    return np.array(rows, dtype=np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--method", action="append", help="as for `lassotrack evaluate`")
    parser.add_argument("--csrt", action="store_true", help="also run OpenCV's CSRT")
    args = parser.parse_args()
    methods = [parse_method(text) for text in args.method or [DEFAULT_METHOD]]
    methods += [peer("CSRT")] if args.csrt else []
    runs = defaultdict(list)
    for clip in cutaways(args.dataset):
        for method in methods:
            runs[method.name].append(run(method, clip))

    first = np.array(runs[methods[0].name])
    print(f"| {len(first)} clips | Absent frames flagged | Found again | Wrongly flagged |")
    print("|---|---|---|---|")
    for name, rows in runs.items():
        visible, on_target = np.moveaxis(np.array(rows), 2, 0)
        flagged, wrongly = 1 - visible[:, CUT : CUT + AWAY].mean(), 1 - visible[:, :CUT].mean()
        found = (visible * on_target)[:, -SCORED_AFTER:].mean()
        print(f"| {name} | {flagged:.3f} | {found:.3f} | {wrongly:.3f} |")


if __name__ == "__main__":
    main()
