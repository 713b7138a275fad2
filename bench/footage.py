"""Annotated clips in memory, for the benchmarks that rearrange or time single frames."""

from collections.abc import Iterator
from typing import NamedTuple

from lassotrack.base.arrays import Doubles, Image
from lassotrack.evaluation.datasets import open_dataset


class Clip(NamedTuple):
    name: str
    frames: list[Image]
    truth: Doubles


def read_clips(dataset: str, shortest: int, longest: int) -> Iterator[Clip]:
    """In name order, up to `longest` frames of each sequence that has at least `shortest`."""
    for entry in sorted(open_dataset(dataset).entries, key=lambda entry: entry.name):
        sequence = entry.load()
        if len(sequence) >= shortest:
            truth = sequence.truth[:longest]
            frames = [frame.image for frame in sequence.clip().frames(0, len(truth))]
            yield Clip(entry.name, frames, truth)
