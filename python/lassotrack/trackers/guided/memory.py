"""An earlier copy of the models, for when the present ones have been led astray.

A tracker must keep learning through doubt, since most doubt is the target changing. But sometimes
it has learned an occluder instead. So a copy is kept from when the track was last beyond doubt. If
it does not recognise what is being followed, and recognises something else, the tracker goes back.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lassotrack import _native
from lassotrack.base.arrays import Doubles
from lassotrack.trackers.guided.correlation import Proposal
from lassotrack.trackers.guided.models import Models

_YOUNGEST, _OLDEST = 10, 80  # frames of learning after which the copy may, and must, be renewed
_AGREES, _DOUBTS = 0.75, 0.6  # the copy's response to what is followed, as a share of the usual
_SURE = 4.0  # the score that the present models must give for the copy to be renewed
_ELSEWHERE = 0.2  # target sizes


class Opinion(NamedTuple):
    """What the copy's filter makes of the present models' proposal."""

    agreement: float
    #: A place in the same window that it likes better.
    preferred: Doubles | None

    @property
    def doubts(self) -> bool:
        return self.agreement < _DOUBTS or self.preferred is not None


@dataclass
class Memory:
    models: Models
    pose: Doubles
    age: int = 0

    def opinion(self, proposal: Proposal) -> Opinion:
        proposer, (x, y) = self.models.proposer, proposal.point
        response = _native.filter_response(proposer.filter, proposal.view.spectrum)
        response /= proposer.usual_response
        best_x, best_y, height = _native.find_peaks(response, 1, 0)[0].tolist()
        if math.hypot(best_x - x, best_y - y) < _ELSEWHERE * proposer.window.box_size:
            return Opinion(height, None)
        place = proposer.window.moved(proposal.view.pose, best_x, best_y)
        return Opinion(_native.refine_peak(response, x, y)[2], place if height > _DOUBTS else None)

    def grow_older(self, models: Models, pose: Doubles, score: float, opinion: Opinion) -> None:
        agreed = self.age >= _YOUNGEST and opinion.agreement > _AGREES and not opinion.doubts
        self.age += 1
        if score > _SURE and (agreed or self.age > _OLDEST):
            self.models, self.pose, self.age = models.copy(), pose, 0
