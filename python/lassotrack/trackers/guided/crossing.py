"""Tells the target from a lookalike after the two have passed through each other.

While they overlap there is one peak, which follows whichever is on top, and the target's course
bends with it. But the offset between the two changed steadily before, and says on which side of the
other each should come out. An offset needs no knowledge of how the camera has moved.
"""

from dataclasses import dataclass

from lassotrack._native import Candidate, Look, Observer
from lassotrack.base.checks import check_integer
from lassotrack.trackers.guided.tuning import TUNING


@dataclass
class Crossing:
    #: From the target to the nearest lookalike, and its change in a frame; in sizes of the target.
    x: float = 0
    y: float = 0
    dx: float = 0
    dy: float = 0
    #: Frames over which it was measured, and frames since the last of those.
    sightings: int = 0
    unseen: int = 0
    #: Whether the two should have overlapped since then.
    merged: bool = False
    #: On the frame on which they part: from 0, if they do so as they should, to 1.
    ambiguity: float = 0

    def __post_init__(self) -> None:
        check_integer("sightings", self.sightings, 0)
        check_integer("unseen", self.unseen, 0)

    def advance(
        self, observer: Observer, followed: Candidate, candidates: list[Candidate]
    ) -> Candidate | None:
        """Take in a frame. Returns the target, if what is followed has become the lookalike."""
        expected = self._predict()
        others = [(_offset(followed, each), each) for each in candidates if _alike(followed, each)]
        nearest, farthest = TUNING.overlapping, 2.0
        if self.merged:  # anything further off has come from elsewhere
            nearest, farthest = TUNING.parted, max(abs(expected), TUNING.parted) + 0.5
        others = [(seen, other) for seen, other in others if nearest < abs(seen) < farthest]
        if not others:
            return None
        seen, other = min(others, key=lambda pair: abs(pair[0]))
        if not self.merged:
            self._measure(seen, expected)
            return None
        if abs(expected) < TUNING.least_progress * abs(seen):
            return None
        agreement = (seen * expected.conjugate()).real / abs(seen * expected)
        swapped = None
        if agreement < TUNING.swapped_agreement and self.unseen >= TUNING.shortest_crossing:
            swapped = observer.look(followed.pose.at(other.pose.x, other.pose.y), Look.CENTRE)[0]
            if swapped.response < TUNING.twin_response or swapped.likeness < TUNING.twin_likeness:
                if abs(seen) < 1:  # it may still be partly covered
                    return None
                swapped = None
        self.sightings, self.merged, self.ambiguity = 0, False, 1 - abs(agreement)
        return swapped

    def _predict(self) -> complex:
        """The offset in the new frame."""
        if self.sightings:
            self.x, self.y, self.unseen = self.x + self.dx, self.y + self.dy, self.unseen + 1
        expected, self.ambiguity = complex(self.x, self.y), 0
        self.merged |= self.sightings > 2 and abs(expected) < TUNING.overlapping
        gone = self.unseen > 3 and abs(expected) > (3 if self.merged else 1)
        if gone or self.unseen > TUNING.longest_crossing:
            self.sightings, self.merged = 0, False
        return expected

    def _measure(self, seen: complex, expected: complex) -> None:
        step = complex(self.dx, self.dy)
        if self.sightings and abs(seen - expected) < TUNING.rival_reach:
            step += (seen - expected) / self.unseen * max(1 / self.sightings, TUNING.offset_rate)
            self.sightings += self.unseen
        elif self.sightings > 1 and abs(expected) < abs(seen):
            return  # the one that is known is nearer
        else:
            step, self.sightings = 0, 1
        self.x, self.y, self.dx, self.dy = seen.real, seen.imag, step.real, step.imag
        self.unseen = 0


def _offset(followed: Candidate, other: Candidate) -> complex:
    origin, pose = followed.pose, other.pose
    return complex(pose.x - origin.x, pose.y - origin.y) / origin.size


def _alike(followed: Candidate, other: Candidate) -> bool:
    alike = other.response > TUNING.alike_response and other.likeness > TUNING.alike_likeness
    return alike and followed.pose.apart(other.pose)
