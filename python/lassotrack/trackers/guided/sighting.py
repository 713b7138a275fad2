"""Choosing among a window's peaks, and weighing the evidence that one is the target."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lassotrack import _native
from lassotrack.arrays import Doubles, Floats, Image
from lassotrack.poses import sides_of, size_of
from lassotrack.trackers.guided.correlation import Proposal, View
from lassotrack.trackers.guided.models import Models
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.verifier import background

# The score is a weighted sum. It is about 8 for a target that looks as it usually does, and below
# −2 for most other things.
_RESPONSE, _LIKENESS, _MARGIN, _OFFSET = 4.0, 6.5, 6.0, -7.9
_MOST_OF_USUAL = 1.2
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
        view = self.look(pose)
        peaks = view.peaks(3)
        places = np.array(
            [self.models.proposer.window.moved(pose, x, y) for x, y, _ in peaks.tolist()]
        )
        leaps = (peaks[:, :2] ** 2).sum(axis=1) / self.models.proposer.window.box_size**2
        merits = peaks[:, 2] - _LEAP * leaps / (leaps + (_STEP + 2 * shake / size_of(pose)) ** 2)
        best = int(merits.argmax())
        if self.models.verifier and (merits > merits[best] - _CLOSE_RIVAL).sum() > 1:
            margins = self.models.verifier.judge(
                self.frame, places, self.options, self.threads
            ).margins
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
        proposal = self.models.proposer.propose(view, x, y, self.models.shape.deformation)
        response = min(proposal.response, _MOST_OF_USUAL)
        # A part that is switched off is replaced by what it typically says at this response.
        likeness = proposal.likeness if self.options.colour else min(1.3 * response, 1)
        samples, margin = [], 1.7 * response - 0.85
        if self.models.verifier:
            poses = np.vstack([proposal.pose, *rivals, background(proposal.pose, 2, self.random)])
            samples, margins = self.models.verifier.judge(
                self.frame, poses, self.options, self.threads
            )
            margin = float(margins[0])
        score = _RESPONSE * response + _LIKENESS * min(likeness, _MOST_OF_USUAL) + _MARGIN * margin
        return Sighting(proposal, score + _OFFSET, samples)


def apart(first: Doubles, second: Doubles) -> bool:
    """Whether two poses are too far from each other to be the same thing."""
    width, height = sides_of(first)
    return math.hypot((first[0] - second[0]) / width, (first[1] - second[1]) / height) > 0.5
