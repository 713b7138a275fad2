"""Where the target will be next, if it keeps moving and turning as it has."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lassotrack.arrays import Doubles
from lassotrack.poses import ANGLE, X, Y

# Of the running means. The angle is read on every other frame, so its means are the longer.
_RATES = np.array([0.5, 0.5, 0, 0, 0.22, 0])


@dataclass
class Momentum:
    """Running means of each frame's change of pose, and of its square."""

    mean: Doubles
    square: Doubles

    @classmethod
    def still(cls) -> Self:
        return cls(np.zeros(6), np.zeros(6))

    def expected(self) -> Doubles:
        """All of the mean change if it is steady, so there is no lag, and little if it is shake."""
        change = self.mean.copy()
        for part in (slice(X, Y + 1), slice(ANGLE, ANGLE + 1)):
            change[part] *= sum(change[part] ** 2) / (sum(self.square[part]) + 1e-12)
        return change

    def shake(self) -> float:
        """By how many pixels the target's steps have lately varied."""
        return math.sqrt(max(sum(self.square[: Y + 1] - self.mean[: Y + 1] ** 2), 0))

    def record(self, change: Doubles | None) -> None:
        """None stands for a frame on which the target was lost, or jumped."""
        if change is None:
            self.mean = self.mean / 2
        else:
            self.mean = self.mean + _RATES * (change - self.mean)
            self.square = self.square + _RATES * (change**2 - self.square)
