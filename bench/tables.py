"""The Markdown tables that every benchmark prints."""

from collections.abc import Iterable, Sequence
from itertools import chain


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in chain([titles, ["---"] * len(titles)], rows):
        print(f"| {' | '.join(row)} |", flush=True)
    print()
