"""An annotated sequence, before and after its files are read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lassotrack.evaluation.datasets.benchmark import Benchmark, Boxes, Flags, FrameRules
from lassotrack.evaluation.datasets.clips import Clip


@dataclass(frozen=True, eq=False)
class Sequence:
    """The scored frames of one target. Every array has a row a frame, and boxes count from 0."""

    benchmark: Benchmark
    truth: Boxes
    clip: Callable[[], Clip]  # finds the frames, which scoring a tracker's files does not need
    hidden: Flags | None = None  # labelled absent, whatever the row of truth holds
    no_start: Flags | None = None

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def rules(self) -> FrameRules:
        hidden = np.zeros(len(self), bool) if self.hidden is None else self.hidden
        return self.benchmark.frame_rules(self.truth, hidden)

    @property
    def absent(self) -> Flags:
        return self.rules.absent

    @property
    def valid(self) -> Flags:
        return self.rules.valid


@dataclass(frozen=True)
class Entry:
    """A sequence found in a dataset and not yet read. `load` raises if it is broken."""

    name: str
    path: Path
    read_attributes: Callable[[], tuple[str, ...]]
    load: Callable[[], Sequence]

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return self.read_attributes()
