"""A tracker to be scored on folders of clips, on every core."""

import argparse
import ast
import hashlib
import os
from collections.abc import Callable, Container
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from footage import Clip, read_clip, sequence_folders
from lassotrack.base.arrays import Doubles
from lassotrack.base.files import replacing
from lassotrack.evaluation.running.methods import parse_method
from lassotrack.evaluation.scoring.measures import OVERLAP_THRESHOLDS
from lassotrack.geometry import iou
from lassotrack.trackers import DEFAULT_METHOD
from lassotrack.trackers.guided.fitted import Fitted
from lassotrack.trackers.guided.tuning import TUNING

ResultT = TypeVar("ResultT")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("datasets", nargs="+", type=Path, help="folders of NAME/video.mp4 and its truth")
    add("--method", default=DEFAULT_METHOD, help="as for `lassotrack evaluate`")
    add("--tune", action="append", default=[], metavar="NAME=VALUE", help="a constant of tuning.py")
    add("--weights", type=Path, metavar="FILE", help="from fit.py, in place of those shipped")
    add("--seeds", type=int, default=3)
    add("--max-frames", type=int, metavar="N")
    add("--runs", type=Path, metavar="DIR", help="reuse tracks kept here; empty it after a change")
    add(
        "--cache", type=Path, metavar="DIR", help="keep decoded frames here: 1 GB for 1,200 of them"
    )


@dataclass(frozen=True)
class Variant:
    method: str
    tuning: dict[str, Any]
    weights: Path | None
    seeds: int
    kept: Path | None

    @classmethod
    def of(cls, args: argparse.Namespace) -> Self:
        tuning = {
            name: ast.literal_eval(text) for name, _, text in (t.partition("=") for t in args.tune)
        }
        if unknown := tuning.keys() - vars(TUNING).keys():
            raise SystemExit(f"tuning.py has no {', '.join(unknown)}")
        return cls(args.method, tuning, args.weights, args.seeds, args.runs)

    def runs(self, clip: Clip) -> Doubles:
        """`track` for each seed, on a clip that has not been edited."""
        if not self.kept:
            return np.array([self.track(clip, seed) for seed in range(self.seeds)])
        self.kept.mkdir(parents=True, exist_ok=True)
        key = repr((self.method, self.tuning, self.weights, len(clip.truth)))
        stem = f"{clip.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        paths = [self.kept / f"{stem}-{seed}.npy" for seed in range(self.seeds)]
        for seed, path in enumerate(paths):
            if not path.exists():
                with replacing(path) as file:
                    np.save(file, self.track(clip, seed))
        return np.array([np.load(path) for path in paths])

    def track(self, clip: Clip, seed: int) -> tuple[Doubles, Doubles]:
        """Each frame's IoU, which is NaN where the target is absent, and its confidence."""
        vars(TUNING).update(self.tuning)
        tracker = parse_method(self.method).create(seed)
        if self.weights:
            tracker.fitted = Fitted.of(dict(np.load(self.weights)))
        frames = iter(clip.frames)
        tracker.init(next(frames), clip.truth[0])
        results = [tracker.update(frame) for frame in frames]
        overlaps = iou([clip.truth[0], *(result.box for result in results)], clip.truth)
        confidences = np.array([1, *(result.confidence for result in results)])
        return np.where(np.isnan(clip.truth[:, 0]), np.nan, overlaps), confidences


def auc(overlaps: Doubles) -> float:
    return float((overlaps[~np.isnan(overlaps), None] > OVERLAP_THRESHOLDS).mean())


def aucs(variant: Variant, clip: Clip) -> list[float]:
    return [auc(overlaps) for overlaps, _ in variant.runs(clip)]


def auc_table(
    args: argparse.Namespace, names: Container[str] | None = None, **changes: Any
) -> dict[str, Doubles]:
    """For each dataset, sequences × seeds. `changes` replace some of the arguments."""
    results = for_each_clip(argparse.Namespace(**vars(args) | changes), aucs, names)
    return {dataset: np.array(list(rows.values())) for dataset, rows in results.items()}


def for_each_clip(
    args: argparse.Namespace,
    work: Callable[[Variant, Clip], ResultT],
    names: Container[str] | None = None,
) -> dict[str, dict[str, ResultT]]:
    """The results by dataset and sequence, for all sequences or those with these `names`."""
    folders = [folder for dataset in args.datasets for folder in sequence_folders(dataset)]
    folders = [folder for folder in folders if names is None or folder.name in names]
    job = partial(_work_on, work, args.max_frames, args.cache, Variant.of(args))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    results: dict[str, dict[str, ResultT]] = {}
    with ProcessPoolExecutor() as pool:
        for folder, result in zip(folders, pool.map(job, folders), strict=True):
            results.setdefault(folder.resolve().parent.name, {})[folder.name] = result
    return results


def _work_on(
    work: Callable[[Variant, Clip], ResultT],
    longest: int | None,
    cache: Path | None,
    variant: Variant,
    folder: Path,
) -> ResultT:
    return work(variant, read_clip(folder, longest, cache))
