"""Where the target will be next, if it keeps moving, growing and turning as it has."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lassotrack.base.arrays import Doubles

# Of the running means, for each part of a pose. Size and angle are the noisier, so theirs are long.
_RATES = np.array([0.5, 0.5, 0.15, 0, 0.22, 0])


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
        steady, total = self.mean**2, self.square + 1e-12
        steady[:2], total[:2] = steady[0] + steady[1], total[0] + total[1]
        return self.mean * steady / total

    def shake(self) -> float:
        """By how many pixels the target's steps have lately varied."""
        return math.sqrt(max(sum(self.square[:2] - self.mean[:2] ** 2), 0))

    def record(self, change: Doubles | None) -> None:
        """None stands for a frame on which the target was lost, or jumped."""
        if change is None:
            self.mean = self.mean / 2
        else:
            self.mean = self.mean + _RATES * (change - self.mean)
            self.square = self.square + _RATES * (change**2 - self.square)
