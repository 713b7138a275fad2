"""An earlier copy of the models, for when the present ones have been led astray.

A tracker must keep learning through doubt, since most doubt is the target changing. But sometimes
it has learned an occluder instead. So a copy is kept from when the track was last beyond doubt. If
it does not recognise what is being followed, and recognises something else, the tracker goes back.
"""

from dataclasses import dataclass

from lassotrack.arrays import Doubles
from lassotrack.trackers.guided.correlation import Proposal
from lassotrack.trackers.guided.models import Models

_YOUNGEST, _OLDEST = 10, 80  # frames of learning after which the copy may, and must, be renewed
# The copy's response to what is followed, as a share of the usual.
_AGREES, _DOUBTS = 0.75, 0.6
_SURE = 4.0  # the score that the present models must give for the copy to be renewed


@dataclass
class Memory:
    models: Models
    pose: Doubles
    age: int = 0

    def doubts(self, proposal: Proposal) -> bool:
        return self.models.proposer.response_to(proposal) < _DOUBTS

    def aged(self, models: Models, proposal: Proposal, score: float) -> "Memory":
        """The memory after one more frame of learning."""
        if self.age >= _YOUNGEST and score > _SURE:
            if self.age >= _OLDEST or self.models.proposer.response_to(proposal) > _AGREES:
                return Memory(models.copy(), proposal.pose)
        return Memory(self.models, self.pose, self.age + 1)
