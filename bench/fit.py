"""Trains the default tracker's three networks from scratch, and writes the weights that it ships.

    pip install torch opencv-python-headless
    python bench/fit.py STILLS WILD OTB --work DIR

The box network comes first. Then, in each of some rounds, the tracker runs on every clip, and the
identity and confidence networks are fitted on all that has been recorded. Whatever is finished is
kept in DIR, so the same command resumes a run that was stopped.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from fitting import box_training, training
from fitting.clips import variants
from fitting.objects import Objects
from fitting.pairs import Pairs
from fitting.recording import Examples, Recorder
from fitting.training import Weights
from footage import read_clip, sequence_folders
from lassotrack.base.files import replacing
from lassotrack.trackers.guided.fitted import Fitted
from lassotrack.trackers.guided.tuning import TUNING

SHIPPED = Path(__file__).parents[1] / "python/lassotrack/trackers/guided/fitted.npz"
LONGEST = 500  # frames of a sequence that is recorded whole


def record(
    seed: int, turn: int, weights: Weights, folders: list[Path], folder: Path, path: Path
) -> None:
    """Save the examples of one sequence. The other `folders` lend frames to cut to."""
    if path.exists():
        return
    # The identity network is fitted on its own mistakes, without the rules that guard it.
    TUNING.unmistakable_odds, TUNING.collapse_odds = -1e3, 0
    random = np.random.default_rng([seed, turn, *folder.name.encode()])
    clip, other = read_clip(folder), read_clip(random.choice(folders), 30)
    recorder = Recorder(Fitted.of(weights), random)
    if turn:  # whole sequences, as users run them; the first guess would be on little of them
        recorder.run(
            clip._replace(frames=clip.frames[:LONGEST], truth=clip.truth[:LONGEST]), restarts=False
        )
    for variant in variants(clip, other, random):
        recorder.run(variant, restarts=True)
    with replacing(path) as file:
        np.savez(file, **recorder.examples())


def joined(rounds: list[list[Path]]) -> Examples:
    files = [dict(np.load(path)) for paths in rounds for path in paths]
    return {name: np.concatenate([file.pop(name) for file in files]) for name in list(files[0])}


def fit(seed: int, steps: int, rounds: list[list[Path]]) -> Weights:
    """The tracks of the first guess are left out once there are others."""
    torch.manual_seed(seed)
    examples = joined(rounds[1:] or rounds)
    # A longer fit of the confidence would be sharper than those on which it is calibrated.
    return training.fit_identity(examples, steps) | training.fit_confidence(
        examples, min(steps // 3 + 1, 750)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("stills", type=Path, help="the photographs, as docs/box.md lays them out")
    add("datasets", nargs="+", type=Path, help="folders of NAME/video.mp4 and its truth")
    add("--work", type=Path, required=True, metavar="DIR", help="needs 4 GB")
    add("--out", type=Path, default=SHIPPED)
    add("--seed", type=int, default=0)
    add("--box-steps", type=int, default=22_000, metavar="N")
    add("--steps", type=int, default=2000, metavar="N", help="for the identity, in each round")
    add("--rounds", type=int, default=4, metavar="N")
    args, start = parser.parse_args(), time.monotonic()
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    args.work.mkdir(parents=True, exist_ok=True)
    folders = [folder for dataset in args.datasets for folder in sequence_folders(dataset)]
    pairs = Pairs(Objects.kept_in(args.work, args.stills, folders))
    network = box_training.train(pairs, args.seed, args.box_steps, args.work / "box.pt")
    weights = {f"box_{name}": array for name, array in network.arrays().items()}
    weights, rounds = weights | training.first_guess(), []
    with ProcessPoolExecutor() as pool:
        for turn in range(args.rounds):
            rounds.append([args.work / f"round-{turn}-{i}.npz" for i in range(len(folders))])
            list(pool.map(partial(record, args.seed, turn, weights, folders), folders, rounds[-1]))
            last = turn == args.rounds - 1
            weights |= fit(args.seed, args.steps * (6 if last else 1), rounds)
            print(f"Round {turn + 1} ended at {time.monotonic() - start:.0f} s", flush=True)
    weights = training.calibrated(weights, joined(rounds[1:][-2:] or rounds))
    with replacing(args.out) as file:
        np.savez_compressed(file, **weights)
    print(f"Wrote {sum(array.size for array in weights.values())} numbers to {args.out}")


if __name__ == "__main__":
    main()
