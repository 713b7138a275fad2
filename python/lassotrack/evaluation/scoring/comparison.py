"""Whether one tracker beats another by more than the choice of sequences explains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 10_000
_BATCH = 500
_FEWEST_SEQUENCES = 5  # resampling fewer gives an interval that is far too narrow


@dataclass(frozen=True)
class Difference:
    """A mean difference and its 95% interval, which needs at least five sequences."""

    mean: float
    low: float | None
    high: float | None

    def __str__(self) -> str:
        interval = "" if self.low is None else f" [{self.low:+.3f}, {self.high:+.3f}]"
        return f"{self.mean:+.3f}{interval}"


def paired_bootstrap(first: ArrayLike, second: ArrayLike, seed: int = 0) -> Difference:
    """`first` minus `second`, which each hold a score a sequence, with a percentile interval."""
    a, b = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    if a.ndim != 1 or a.shape != b.shape or not a.size:
        raise ValueError(f"need two equally long lists of scores, not {a.shape} and {b.shape}")
    differences = a - b
    if a.size < _FEWEST_SEQUENCES:
        return Difference(float(differences.mean()), None, None)
    random = np.random.default_rng(seed)
    batches = range(_RESAMPLES // _BATCH)
    means = [random.choice(differences, (_BATCH, a.size)).mean(axis=1) for _ in batches]
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return Difference(float(differences.mean()), low, high)
