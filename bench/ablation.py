"""What each part of the box's fit is worth: the change in AUC when it is left out.

python bench/ablation.py VARIED --cache frames
"""

import argparse

import numpy as np

from tables import print_table
from variant import add_arguments, auc_table

WITHOUT = {
    "The network's edges": {"edge_rate": 0, "steady_edge_rate": 0},
    "The filter's following of the box": {"shape_feedback": 0, "position_lead": 0, "size_lead": 0},
    "The carried offsets": {"carry": 0},
    "The discount of an unsure edge": {"spread": 100},
    "The damping of a steady target": {"steady_match": 100},
    "The alignment to the first picture": {"aligned_spread": 0},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    args = parser.parse_args()
    whole = auc_table(args)

    def changes(tuning: dict[str, float]) -> list[str]:
        tables = auc_table(args, tune=[f"{name}={value}" for name, value in tuning.items()])
        each = [(tables[name] - whole[name]).mean(axis=1) for name in whole]
        return [f"{c.mean():+.3f} ± {c.std() / np.sqrt(len(c)):.3f}" for c in each]

    print_table(
        ["Without", *(f"Change on {name}, and its standard error" for name in whole)],
        ([part, *changes(tuning)] for part, tuning in WITHOUT.items()),
    )


if __name__ == "__main__":
    main()
