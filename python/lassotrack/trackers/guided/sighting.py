"""Choosing among a window's peaks, and gathering the evidence that one is the target."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.geometry.poses import sides_of, size_of
from lassotrack.trackers.guided.correlation import Proposal, View
from lassotrack.trackers.guided.models import Models
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.presence import score
from lassotrack.trackers.guided.verifier import background

_CLOSE_RIVAL, _MARGIN_IN_CHOICE = 0.15, 0.3  # in units of merit
_LEAP, _STEP = 0.2, 0.4  # the most merit that a leap costs, and the target sizes that cost half
_OFF_CENTRE = 1.0  # cells; further out, the taper has bent the peak, so the window is moved


class Sighting(NamedTuple):
    proposal: Proposal
    score: float
    #: For the dictionaries: the proposal's features, and then those of some background.
    samples: list[Floats]


@dataclass(frozen=True)
class Observer:
    """The models at work on one frame. Nothing here changes them."""

    frame: Image
    models: Models
    options: GuidedOptions
    random: np.random.Generator
    threads: int

    def look(self, pose: Doubles, flat: bool = False) -> View:
        return self.models.proposer.look(self.frame, pose, self.options, self.threads, flat)

    def near(self, pose: Doubles, shake: float) -> Sighting:
        """The best peak of the window around `pose`. The dictionaries settle a close contest.

        A peak further away than the target's `shake`, in pixels, would explain pays for the leap.
        """
        view, window = self.look(pose), self.models.proposer.window
        peaks = view.peaks(3)
        places = np.array([window.moved(pose, x, y) for x, y, _ in peaks.tolist()])
        leaps = (peaks[:, :2] ** 2).sum(axis=1) / window.box_size**2
        merits = peaks[:, 2] - _LEAP * leaps / (leaps + (_STEP + 2 * shake / size_of(pose)) ** 2)
        best, verifier = int(merits.argmax()), self.models.verifier
        if verifier and (merits > merits[best] - _CLOSE_RIVAL).sum() > 1:
            margins = verifier.judge(self.frame, places, self.options, self.threads).margins
            best = int(np.argmax(merits + _MARGIN_IN_CHOICE * margins))
        rivals = [place for place in places if apart(place, places[best])][:1]
        x, y, _ = peaks[best].tolist()
        if math.hypot(x, y) > _OFF_CENTRE:
            return self.at(places[best], *rivals)
        return self._weigh(view, x, y, *rivals)

    def at(self, pose: Doubles, *rivals: Doubles) -> Sighting:
        """The peak nearest to `pose`."""
        view = self.look(pose)
        x, y, _ = _native.refine_peak(view.merit, 0, 0)
        return self._weigh(view, x, y, *rivals)

    def _weigh(self, view: View, x: float, y: float, *rivals: Doubles) -> Sighting:
        deformation = self.models.shape.deformation
        proposal = self.models.proposer.propose(view, x, y, deformation)
        samples: list[Floats] = []
        margin = None
        if verifier := self.models.verifier:
            poses = np.vstack([proposal.pose, *rivals, background(proposal.pose, 2, self.random)])
            samples, margins = verifier.judge(self.frame, poses, self.options, self.threads)
            margin = float(margins[0])
        likeness = proposal.likeness if self.options.colour else None
        return Sighting(proposal, score(proposal.response, likeness, margin, deformation), samples)


def apart(first: Doubles, second: Doubles) -> bool:
    """Whether two poses are too far from each other to be the same thing."""
    width, height = sides_of(first)
    return math.hypot((first[0] - second[0]) / width, (first[1] - second[1]) / height) > 0.5
