"""Fits the default tracker's four networks, and writes the weights that the package ships.

    pip install torch opencv-python-headless
    python bench/fit.py WILD OTB --cache frames --held-out weights

The source videos are split into two folds. In each round the tracker runs on every clip, with
weights that were fitted on the other fold, and each fold's weights are fitted again on all that has
been recorded. The shipped weights are fitted last, on both folds.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch

from fitting import training
from fitting.clips import variants
from fitting.recording import Examples, Recorder
from fitting.training import Weights
from footage import FOLDS, folds_of, read_clip, sequence_folders
from lassotrack.trackers.guided.fitted import Fitted
from lassotrack.trackers.guided.tuning import TUNING

SHIPPED = Path(__file__).parents[1] / "python/lassotrack/trackers/guided/fitted.npz"
MOST_NUMBERS, LONGEST = 20_000, 500
#: Each round's steps for the edge network of one fold. The other networks' are in proportion.
STEPS = (1200, 2000, 2000, 2000, 9000)


def record(
    args: argparse.Namespace,
    turn: int,
    weights: Weights,
    folder: Path,
    others: list[Path],
    path: Path,
) -> None:
    """Save the examples of one sequence. `others` are of its fold, and lend frames to cut to."""
    cv2.setNumThreads(1)
    # The identity network is fitted on its own mistakes, without the rules that guard it.
    TUNING.unmistakable_odds, TUNING.collapse_odds = -1e3, 0
    random = np.random.default_rng([args.seed, turn, *folder.name.encode()])
    clip, other = (
        read_clip(each, most, args.cache)
        for each, most in ((folder, None), (random.choice(others), 30))
    )
    recorder = Recorder(Fitted.of(weights), random)
    if turn:  # whole sequences, as users run them; the first guess would be on little of them
        recorder.run(
            clip._replace(frames=clip.frames[:LONGEST], truth=clip.truth[:LONGEST]), restarts=False
        )
    for variant in variants(clip, other, random):
        recorder.run(variant, restarts=True)
    np.savez(path, **recorder.examples())


def joined(paths: list[Path]) -> Examples:
    files = [dict(np.load(path)) for path in paths]
    names = {name for file in files for name in file}
    return {
        name: np.concatenate([file.pop(name) for file in files if name in file]) for name in names
    }


def fit(seed: int, steps: int, rounds: list[list[Path]]) -> Weights:
    """The edges do not depend on how the track was kept, so they learn from every round. The others
    leave out the first guess once they can."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    weights = training.first_guess() | training.fit_edges(
        joined([path for paths in rounds for path in paths]), steps
    )
    recent = joined([path for paths in rounds[1:] or rounds for path in paths])
    weights |= training.fit_identity(recent, steps)
    # A longer fit would be sharper than those of the earlier rounds, on which it is calibrated.
    weights |= training.fit_confidence(recent, min(steps // 3, 750))
    if len(rounds) == len(STEPS):
        weights = training.calibrated(weights, joined(rounds[-2] + rounds[-1]))
    return weights | (training.fit_gate(recent, steps // 4) if "gates" in recent else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("datasets", nargs="+", type=Path, help="folders of NAME/video.mp4 and its truth")
    add("--cache", type=Path, metavar="DIR", help="keep decoded frames here")
    add("--held-out", type=Path, metavar="DIR", help="also keep each fold's weights, for scoring")
    add("--out", type=Path, default=SHIPPED)
    add("--seed", type=int, default=0)
    add("--effort", type=float, default=1, help="multiplies the steps of gradient descent")
    args = parser.parse_args()
    folders = [folder for dataset in args.datasets for folder in sequence_folders(dataset)]
    folds, start = folds_of(folders), time.monotonic()
    peers = [
        [other for other, its in zip(folders, folds, strict=True) if its == fold] for fold in folds
    ]
    without, rounds = [training.first_guess()] * FOLDS, []
    with TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        for turn, steps in enumerate(round(args.effort * steps) for steps in STEPS):
            paths = [Path(scratch, f"{turn}-{i}.npz") for i in range(len(folders))]
            list(
                pool.map(
                    partial(record, args, turn),
                    [without[fold] for fold in folds],
                    folders,
                    peers,
                    paths,
                )
            )
            rounds.append(paths)
            if turn == len(STEPS) - 1:
                whole = pool.submit(fit, args.seed, FOLDS * steps, rounds)
            shares = [
                [
                    [path for path, its in zip(paths, folds, strict=True) if its != fold]
                    for paths in rounds
                ]
                for fold in range(FOLDS)
            ]
            without = list(pool.map(partial(fit, args.seed, steps), shares))
            print(
                f"Round {turn + 1} of {len(STEPS)} ended at {time.monotonic() - start:.0f} s",
                flush=True,
            )
        weights = whole.result()
    if (count := sum(array.size for array in weights.values())) > MOST_NUMBERS:
        raise SystemExit(f"{count} numbers are more than the {MOST_NUMBERS} allowed")
    np.savez(args.out, **weights)
    print(f"Wrote {count} numbers to {args.out} at {time.monotonic() - start:.0f} s")
    if args.held_out:
        args.held_out.mkdir(parents=True, exist_ok=True)
        for fold, arrays in enumerate(without):
            np.savez(args.held_out / f"without-{fold}.npz", **arrays)


if __name__ == "__main__":
    main()
