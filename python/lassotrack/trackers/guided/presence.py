"""Whether the target is held or lost, and how sure that is."""

import math
from dataclasses import dataclass

from lassotrack.base.arrays import Doubles
from lassotrack.geometry.poses import box_of, size_of

_RESPONSE, _LIKENESS, _MARGIN, _OFFSET = 4.0, 6.5, 6.0, -7.9
_MOST_OF_USUAL = 1.2
_WEAK, _STRONG = 0.5, 0.8  # responses
_RELIT = 0.7  # the likeness granted to a strong response, whatever its colours
_RIGID_RESPONSE, _RIGID_PENALTY = 0.7, 18.0
_USUAL_SCORE, _FIRST_SCORE, _SCORE_RATE = 8.0, 4.0, 0.25
# The scores needed to keep the target, to regain it where it was, and to regain it far away.
_KEEP, _REGAIN_NEAR, _REGAIN_FAR = -0.8, 0.5, 2.0
_FAR = 2.0  # target sizes
# A target that vanishes takes the score down at once, while one that changes wears it down. So the
# first two thresholds fall by this share of what the score has lately lost.
_YIELDING = 0.4
_LEAST_IN_FRAME = 0.3  # of the share of the first box that was
_CONFIDENCE_SCALE = 2.0


def score(
    response: float, likeness: float | None, margin: float | None, deformation: float
) -> float:
    """About 8 for a target that looks as it usually does, and below −2 for most other things.

    None stands for a part that is switched off. It is given its typical value at this response.
    """
    response = min(response, _MOST_OF_USUAL)
    likeness = min(1.3 * response, 1) if likeness is None else min(likeness, _MOST_OF_USUAL)
    margin = 1.7 * response - 0.85 if margin is None else margin
    # The right form in other colours is the target in another light.
    likeness = max(likeness, _RELIT * min((response - _WEAK) / (_STRONG - _WEAK), 1))
    # The right colours in another form are not a target that has always kept its form.
    shortfall = (1 - deformation) * max(_RIGID_RESPONSE - response, 0)
    evidence = _RESPONSE * response + _LIKENESS * likeness + _MARGIN * margin
    return evidence - _RIGID_PENALTY * shortfall + _OFFSET


@dataclass
class Presence:
    last_seen: Doubles
    #: The share of the first box that was in the frame.
    first_share: float
    recent_score: float = _FIRST_SCORE
    #: Frames in a row that the target has been lost.
    lost_for: int = 0

    def surplus(
        self, score: float, pose: Doubles, frame_size: tuple[int, int], jumped: bool
    ) -> float:
        """By how much a sighting's score is more than enough. Above zero, it is the target."""
        needed = _YIELDING * (self.recent_score - _USUAL_SCORE)
        if self.lost_for or jumped:
            needed += _REGAIN_NEAR
            distance = math.dist(pose[:2], self.last_seen[:2]) / size_of(pose)
            needed += (_REGAIN_FAR - needed) * min(distance / _FAR, 1)
        else:
            needed += _KEEP
        inside = share_in_frame(pose, frame_size) / self.first_share
        return min(score - needed, 4 * _USUAL_SCORE * (inside - _LEAST_IN_FRAME))

    def hold(self, score: float, pose: Doubles) -> None:
        self.recent_score += _SCORE_RATE * (score - self.recent_score)
        self.last_seen, self.lost_for = pose, 0


def confidence(surplus: float) -> float:
    return (1 + math.tanh(surplus / _CONFIDENCE_SCALE / 2)) / 2


def share_in_frame(pose: Doubles, frame_size: tuple[int, int]) -> float:
    """Of the box, or of the frame where that is the smaller."""
    x, y, w, h = box_of(pose)
    height, width = frame_size
    across = max(min(x + w, width) - max(x, 0), 1e-9) / min(w, width)
    return across * max(min(y + h, height) - max(y, 0), 1e-9) / min(h, height)
