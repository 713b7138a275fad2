"""Accuracy against speed, for our trackers and OpenCV's.

    python bench/overview.py VARIED --models MODELS --plot docs/overview.png

A peer's accuracy comes from its boxes in a folder named after it under some `--boxes`, where those
cover the dataset, and otherwise from running it. Speed always comes from this run, on one thread.
"""

import os

# The thread pools read these when their libraries load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
from pathlib import Path

import numpy as np

from footage import sequence_folders
from lassotrack.base.arrays import Doubles
from lassotrack.evaluation import evaluate
from peers import peer
from tables import print_table
from variant import add_arguments, auc_table

FITTED = {"guided": "guided", "fast": "guided:preset=fast"}
PAPERS = "mjdl", "fisher"
PEERS = "Nano", "Vit", "CSRT"
#: The slowest peer sets how much can be timed: this many frames, of one sequence in so many.
TIMED_FRAMES, TIMED_STRIDE = 150, 4


def peer_aucs(name: str, dataset: Path, args: argparse.Namespace) -> Doubles:
    names = [folder.name for folder in sequence_folders(dataset)]
    stored = [path for folder in args.boxes for path in folder.glob(f"*{name}")]
    stored = [path for path in stored if all((path / f"{each}.txt").exists() for each in names)]
    if stored:
        report = evaluate(dataset, [], results={name: stored[0]})
    else:
        report = evaluate(dataset, peer(name, args.models), jobs=os.cpu_count() or 1)
    return np.array([[report[name]["sequences"][each]["auc"]] for each in names])


def plot(points: dict[str, tuple[float, float]], dataset: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((6, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        axes.plot(*point, "s" if name in PEERS else "o", color="0.4" if name in PEERS else "C0")
        axes.annotate(name, point, (6, 3), textcoords="offset points")
    axes.set(xscale="log", xlabel="Frames a second, on one thread", ylabel=f"AUC on {dataset}")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15)
    axes.grid(color="0.9", which="both")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--models", type=Path, required=True, help="of Nano and Vit")
    parser.add_argument("--boxes", type=Path, action="append", default=[], metavar="DIR")
    parser.add_argument("--plot", type=Path, help="draw the first dataset here")
    args = parser.parse_args()
    sets = [dataset.resolve().name for dataset in args.datasets]

    aucs = {name: auc_table(args, method=method) for name, method in FITTED.items()}
    aucs |= {name: auc_table(args, method=name, seeds=1) for name in PAPERS}
    for name in PEERS:
        aucs[name] = {d.resolve().name: peer_aucs(name, d, args) for d in args.datasets}

    timed = FITTED | {name: name for name in PAPERS}
    timed |= {name: peer(name, args.models) for name in PEERS}
    reports = []
    for dataset in args.datasets:
        names = [folder.name for folder in sequence_folders(dataset)[::TIMED_STRIDE]]
        reports.append(evaluate(dataset, timed, sequences=names, max_frames=TIMED_FRAMES))

    def accuracy(table: Doubles) -> str:
        seeds = table.mean(axis=0)
        return f"{seeds.mean():.3f}" + f" ({seeds.min():.3f}, {seeds.max():.3f})" * (len(seeds) > 1)

    def wins(name: str) -> str:
        ours, nano = (
            np.concatenate([t.mean(axis=1) for t in aucs[n].values()]) for n in (name, "Nano")
        )
        return "" if name == "Nano" else f"{(ours > nano).sum()} of {len(ours)}"

    print_table(
        ["AUC (lowest and highest seed)", *sets, "Sequences above Nano"],
        ([name, *map(accuracy, tables.values()), wins(name)] for name, tables in aucs.items()),
    )

    def speeds(name: str) -> list[str]:
        rates = [[report[each]["fps"] for each in (name, "CSRT", "Nano")] for report in reports]
        return [
            c for own, *peers in rates for c in (f"{own:.0f}", *(f"{own / p:.1f}" for p in peers))
        ]

    titles = [
        title for each in sets for title in (f"Frames a second on {each}", "× CSRT", "× Nano")
    ]
    print_table(["Speed", *titles], ([name, *speeds(name)] for name in timed))
    if args.plot:
        shown = {name: aucs[name][sets[0]].mean() for name in timed}
        plot(
            {name: (reports[0][name]["fps"], auc) for name, auc in shown.items()},
            sets[0],
            args.plot,
        )


if __name__ == "__main__":
    main()
