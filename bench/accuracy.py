"""A variant's AUC over several seeds, and each sequence's change from a stored baseline.

    python bench/accuracy.py WILD OTB --cache frames --tune colour_weight=0.7

`--save` makes the run the baseline. One of another length or other weights needs a file of its own.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from variant import add_arguments, aucs, for_each_clip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--baseline", type=Path, default=Path(__file__).with_name("baseline.json"))
    parser.add_argument("--save", action="store_true")
    args = parser.parse_args()
    baseline = json.loads(args.baseline.read_text()) if args.baseline.exists() else {}
    summary = [
        "\n| Dataset | AUC | Lowest and highest seed | Change | Its standard error |",
        "|---" * 5 + "|",
    ]
    for dataset, sequences in for_each_clip(args, aucs).items():
        means = {name: round(float(np.mean(seeds)), 4) for name, seeds in sequences.items()}
        changes = {
            name: mean - baseline.get(dataset, {}).get(name, np.nan) for name, mean in means.items()
        }
        for name in sorted(changes, key=changes.__getitem__):
            print(f"{dataset}/{name:<28} {means[name]:.3f} {changes[name]:+.3f}")
        by_seed, change = (
            np.mean(list(sequences.values()), axis=0),
            np.array(list(changes.values())),
        )
        summary.append(
            f"| {dataset} | {by_seed.mean():.3f} | {by_seed.min():.3f}, {by_seed.max():.3f} "
            f"| {change.mean():+.3f} | {change.std() / np.sqrt(len(change)):.3f} |"
        )
        baseline[dataset] = means
    print(*summary, sep="\n")
    if args.save:
        args.baseline.write_text(json.dumps(baseline, indent=1) + "\n")


if __name__ == "__main__":
    main()
