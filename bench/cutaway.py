"""Does a tracker know when its target is gone, and find it again?

    python bench/cutaway.py OTB --method guided --method plain=guided:colour=off --csrt

Each sequence of 130 frames or more plays for 60 frames, cuts to the next one in name order for 30,
and returns at its frame 70, rolled sideways by up to a third of the width.
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from footage import Clip, read_clips
from lassotrack.base.arrays import Doubles
from lassotrack.evaluation import Method
from lassotrack.evaluation.running.methods import parse_method
from lassotrack.geometry import iou
from lassotrack.trackers import DEFAULT_METHOD, Result
from peers import peer

CUT, AWAY, RETURN, END = 60, 30, 70, 130
SCORED_AFTER, ON_TARGET = 50, 0.4
CONFIDENCES = (0, 0.1, 0.5, 0.7, 0.9, 0.97, 1)


def cutaways(dataset: str) -> Iterator[Clip]:
    clips = read_clips(dataset, END, END)
    first = next(clips)
    for clip, other in itertools.pairwise(itertools.chain([first], clips, [first])):
        height, width = clip.frames[0].shape[:2]
        later = clip.truth[RETURN:]
        left, right = np.nanmin(later[:, 0]), width - np.nanmax(later[:, 0] + later[:, 2])
        shift = int(np.clip(max(left, right), 0, width // 3)) * (1 if right >= left else -1)
        frames = clip.frames[:CUT]
        frames += [cv2.resize(frame, (width, height)) for frame in other.frames[:AWAY]]
        frames += [np.roll(frame, shift, axis=1) for frame in clip.frames[RETURN:]]
        truth = np.vstack([clip.truth[:CUT], np.zeros((AWAY, 4)), np.add(later, (shift, 0, 0, 0))])
        yield Clip(clip.name, frames, truth)


def run(method: Method, clip: Clip) -> Doubles:
    """A row for each frame: visible, on the target, and confidence."""
    tracker = method.create(seed=0)
    tracker.init(clip.frames[0], tuple(clip.truth[0]))
    rows = [(True, True, np.nan)]
    for frame, truth in zip(clip.frames[1:], clip.truth[1:], strict=True):
        result = tracker.update(frame)
        ours = isinstance(result, Result)
        visible, box = (result.visible, result.box) if ours else result
        on_target = box is not None and iou(box, truth) > ON_TARGET
        rows.append((visible, on_target, result.confidence if ours else np.nan))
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
        visible, on_target, _ = np.moveaxis(np.array(rows), 2, 0)
        flagged, wrongly = 1 - visible[:, CUT : CUT + AWAY].mean(), 1 - visible[:, :CUT].mean()
        found = (visible * on_target)[:, -SCORED_AFTER:].mean()
        print(f"| {name} | {flagged:.3f} | {found:.3f} | {wrongly:.3f} |")

    _, on_target, confidence = first[:, 1:].reshape(-1, 3).T
    counts, hits = (np.histogram(confidence, CONFIDENCES, weights=w)[0] for w in (None, on_target))
    print(f"\n| Confidence of {methods[0].name} | Frames | On the target |\n|---|---|---|")
    for (low, high), count, hit in zip(itertools.pairwise(CONFIDENCES), counts, hits, strict=True):
        print(f"| {low} to {high} | {count} | {hit / max(count, 1):.2f} |")


if __name__ == "__main__":
    main()
