"""Each claim of the two papers, and each of our departures from them, beside a paired interval.

    python bench/papers.py WILD OTB --published DIR --cache frames

MJDL is scored on OTB's sequences of 2013, as in its paper, and Fisher on all of OTB's. Both get
`--seeds` seeds there, and one on WILD. DIR holds the boxes of SCM and Struck, in a folder each.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from footage import sequence_folders
from lassotrack.base.arrays import Doubles
from lassotrack.evaluation import evaluate, paired_bootstrap
from tables import print_table
from variant import add_arguments, auc_table

#: Seven of the eight in the Fisher paper. A dataset may put its benchmark's name before them.
FISHERS = "Coupon", "Fish", "Football", "Football1", "Man", "Singer2", "Sylvester"


class Trial(NamedTuple):
    question: str
    #: A method, or the name of a published tracker.
    other: str
    on_wild: bool = True


TRIALS = {
    "mjdl": [
        Trial("It beats SCM", "SCM", on_wild=False),
        Trial("It beats Struck", "Struck", on_wild=False),
        Trial("Joint sparsity helps", "mjdl:joint=off"),
        Trial("A dictionary for each feature beats one for all", "cmf"),
        Trial("Two features beat one", "mjdl:features=hog"),
        Trial("Online learning helps", "mjdl:steps=0,new_atoms=0"),
        Trial("Ours: centring helps", "mjdl:centre_features=off,channel_centring=0"),
        Trial("Ours: rounds and momentum help", "mjdl:rounds=1,momentum=0,best_particles=1"),
        Trial("The paper's: no resized background", "mjdl:resized_background=0.35"),
    ],
    "fisher": [
        Trial("It beats Struck", "Struck", on_wild=False),
        Trial("The scatter term helps", "fisher:lambda2=0"),
        Trial("Learned atoms beat raw templates", "fisher:iterations=0"),
        Trial("Ours: the defaults beat the paper's values", "fisher:preset=paper", on_wild=False),
    ],
}


def verdict(ours: Doubles, other: Doubles) -> list[str]:
    lead = paired_bootstrap(ours, other)
    found = "Holds" if (lead.low or 0) > 0 else "Fails" if (lead.high or 0) < 0 else "Not shown"
    return [f"{other.mean():.3f}", f"{lead}: {found.lower()}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--published", type=Path, required=True, metavar="DIR")
    args = parser.parse_args()
    wild, otb = args.datasets
    everything = [folder.name for folder in sequence_folders(otb)]

    def published(name: str, **choice: object) -> dict[str, float]:
        report = evaluate(otb, [], results={name: args.published / name}, **choice)
        return {sequence: scores["auc"] for sequence, scores in report[name]["sequences"].items()}

    def scores(method: str, dataset: Path, names: list[str] | None = None) -> Doubles:
        if (args.published / method).is_dir():
            return np.array([*map(published(method, sequences=names).get, names)])
        seeds = args.seeds if dataset == otb else 1
        (table,) = auc_table(args, names, method=method, datasets=[dataset], seeds=seeds).values()
        return np.asarray(table.mean(axis=1))

    of_2013 = sorted(published("Struck", subset="otb2013"))
    for method, names in (("mjdl", of_2013), ("fisher", everything)):
        ours, ours_wild = scores(method, otb, names), scores(method, wild)
        rows = [
            ["", f"**`{method}`**", f"**{ours.mean():.3f}**", "", f"**{ours_wild.mean():.3f}**", ""]
        ]
        for question, other, on_wild in TRIALS[method]:
            cells = verdict(ours_wild, scores(other, wild)) if on_wild else ["", ""]
            rows.append([question, f"`{other}`", *verdict(ours, scores(other, otb, names)), *cells])
        titles = (
            f"AUC on {len(names)} of OTB",
            "The default's lead",
            "AUC on WILD",
            "The default's lead",
        )
        print_table(["Claim", "Against", *titles], rows)

    own = {
        f.name
        for d in args.datasets
        for f in sequence_folders(d)
        if f.name.split("-")[-1] in FISHERS
    }
    seven = np.concatenate(list(auc_table(args, own, method="fisher").values()))
    print(f"On {len(seven)} sequences of its paper, `fisher` scores {seven.mean():.3f}.")


if __name__ == "__main__":
    main()
