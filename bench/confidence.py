"""Is the tracker right when it says that it is sure? docs/benchmarks.md defines the measures.

python bench/confidence.py VARIED --cache frames --plot docs/calibration.png
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from editing import painted_out
from footage import Clip
from lassotrack.base.arrays import Doubles
from lassotrack.trackers import SURE
from tables import print_table
from variant import Variant, add_arguments, for_each_clip

WRONG, ON_TARGET, FOUND, RIGHT = 0.1, 0.25, 0.4, 0.5  # IoU
PAINTED, BACK = range(30, 90), range(105, 130)
LEVELS = np.linspace(0, 1, 11)
MEASURES = (
    "Sure but wrong",
    "Right but doubted",
    "Painted out: absent but sure",
    "Painted out: found again",
)


class Outcome(NamedTuple):
    measures: list[float]
    overlaps: Doubles
    confidences: Doubles


def outcome(variant: Variant, clip: Clip) -> Outcome:
    runs = variant.runs(clip)
    overlaps, confidences = np.nan_to_num(runs[:, 0]), runs[:, 1]
    sure = confidences >= SURE
    doubted = [(~seed[right]).mean() for seed, right in zip(sure, overlaps > RIGHT, strict=True)]
    measures = [(sure & (overlaps < WRONG)).mean(), np.mean(doubted), np.nan, np.nan]
    if len(clip.truth) >= BACK.stop and np.isfinite(clip.truth[: BACK.stop]).all():
        short = Clip(clip.name, clip.frames[: BACK.stop], clip.truth[: BACK.stop])
        overlap, confidence = variant.track(painted_out(short, PAINTED), seed=0)
        measures[2] = (confidence[PAINTED] >= SURE).mean()
        measures[3] = ((confidence >= 0.5) & (overlap > FOUND))[BACK].mean()
    return Outcome(measures, overlaps[:, 1:].ravel(), confidences[:, 1:].ravel())


def calibration(outcomes: list[Outcome]) -> Doubles:
    """For each tenth of the confidence: its frames, their mean, and the share on the target."""
    overlaps = np.concatenate([outcome.overlaps for outcome in outcomes])
    confidences = np.concatenate([outcome.confidences for outcome in outcomes])
    counts, *sums = (
        np.histogram(confidences, LEVELS, weights=w)[0]
        for w in (None, confidences, 1.0 * (overlaps > ON_TARGET))
    )
    return np.column_stack([counts, *(total / np.maximum(counts, 1) for total in sums)])[counts > 0]


def plot(table: Doubles, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((4.2, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.fill_between([0, 1], [-0.1, 0.9], [0.1, 1.1], color="0.9", label="Within 0.1")
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=1)
    axes.plot(table[:, 1], table[:, 2], "o-", label="Measured")
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Confidence", ylabel="Share of frames on the target")
    axes.legend(loc="upper left")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--plot", type=Path, help="draw the calibration over all datasets here")
    args = parser.parse_args()
    results = for_each_clip(args, outcome)
    rows = []
    for dataset, outcomes in results.items():
        means = np.ma.masked_invalid([each.measures for each in outcomes.values()]).mean(axis=0)
        rows.append([dataset, *(f"{mean:.3f}" for mean in means.filled(np.nan))])
    print_table(["Dataset", *MEASURES], rows)
    table = calibration([outcome for outcomes in results.values() for outcome in outcomes.values()])
    counts, means, shares = table.T
    print_table(
        ["Mean confidence", *(f"{mean:.2f}" for mean in means)],
        [
            ["On the target", *(f"{share:.2f}" for share in shares)],
            ["Frames", *(f"{count:.0f}" for count in counts)],
        ],
    )
    if args.plot:
        plot(table, args.plot)


if __name__ == "__main__":
    main()
