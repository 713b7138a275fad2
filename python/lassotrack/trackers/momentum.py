"""Where the target will be next, if it keeps moving, growing and turning as it has."""

import math
from dataclasses import dataclass, field

from lassotrack.geometry.poses import Pose

# Of the running means, for each part of a pose. Size and angle are the noisier, so theirs are long.
_RATES = (0.5, 0.5, 0.15, 0, 0.22, 0)


@dataclass
class Momentum:
    """Running means of each frame's change of pose, and of its square."""

    mean: Pose = field(default_factory=Pose)
    square: Pose = field(default_factory=Pose)

    def expected(self) -> Pose:
        """All of the mean change if it is steady, so there is no lag, and little if it is shake."""
        x, y, size, _, angle, _ = self.mean.values
        xx, yy, sizes, _, angles, _ = self.square.values
        steady = _share(x * x + y * y, xx + yy)
        return Pose(
            x * steady,
            y * steady,
            size * _share(size * size, sizes),
            0,
            angle * _share(angle * angle, angles),
        )

    def shake(self) -> float:
        """By how many pixels the target's steps have lately varied."""
        mean, square = self.mean, self.square
        return math.sqrt(max(square.x + square.y - mean.x**2 - mean.y**2, 0))

    def record(self, change: Pose) -> None:
        parts = list(zip(_RATES, change.values, self.mean.values, self.square.values, strict=True))
        self.mean = Pose(*[mean + rate * (step - mean) for rate, step, mean, _ in parts])
        self.square = Pose(
            *[square + rate * (step * step - square) for rate, step, _, square in parts]
        )

    def fade(self) -> None:
        """For a frame on which the target was not followed from the last."""
        self.mean *= 0.5

    def leap(self, change: Pose) -> None:
        """For a step far beyond the expected one, after which the earlier steps mean nothing."""
        self.mean, self.square = Pose(change.x, change.y), Pose(change.x**2, change.y**2)


def _share(part: float, whole: float) -> float:
    return part / max(whole, part, 1e-12)
