"""All that the tracker has learned about the target, and an earlier copy to go back to."""

import copy
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.geometry.poses import ANGLE, LOG_SIZE
from lassotrack.trackers.guided.colour import rim_and_core
from lassotrack.trackers.guided.correlation import Proposal, Proposer
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.shape import ShapeFilters
from lassotrack.trackers.guided.verifier import Verifier

_LEAST_TRUST, _TRUSTED = 0.5, 0.0  # learning slows down to the first as the score falls below this
_WORTH_LEARNING = -1.0  # the score that the dictionaries ask for
# What a deforming target gets each frame: a pull upright, and towards the size of its colours.
_UPRIGHT, _COLOUR_SIZE = 0.03, 0.05


@dataclass
class Models:
    proposer: Proposer
    shape: ShapeFilters
    verifier: Verifier | None
    #: How far the target's colours filled the rim of the first box, from 0 to 1.
    rim: float

    @classmethod
    def start(
        cls,
        frame: Image,
        pose: Doubles,
        options: GuidedOptions,
        random: np.random.Generator,
        threads: int,
    ) -> Self:
        proposer = Proposer.start(frame, pose, options, threads)
        probability = proposer.look(frame, pose, options, threads).probability
        rim, core = rim_and_core(proposer.window, probability, 0, 0)
        return cls(
            proposer,
            ShapeFilters.start(frame, pose, threads),
            Verifier.start(frame, pose, options, random, threads) if options.dictionaries else None,
            min(max(rim / max(core, 0.05), 0), 1),
        )

    def copy(self) -> Self:
        window = self.proposer.window  # never changes, so it is shared
        return copy.deepcopy(self, {id(window): window})

    def learn(
        self,
        frame: Image,
        sighting: tuple[Proposal, float, list[Floats]],
        turn: int,
        options: GuidedOptions,
        random: np.random.Generator,
        threads: int,
    ) -> Doubles:
        """Take in a sighting, and return the change in the target's shape."""
        proposal, score, samples = sighting
        trust = min(max(1 + (score - _TRUSTED) / 3, _LEAST_TRUST), 1)
        weight, pose = min(max(proposal.response, 0), 1), proposal.pose
        change = self.shape.follow(frame, pose, turn, weight, trust, options, threads)
        change[ANGLE] -= self.shape.deformation * _UPRIGHT * math.sin(pose[ANGLE])
        if options.colour and options.scale:
            window, probability = self.proposer.window, proposal.view.probability
            rim, core = rim_and_core(window, probability, *proposal.point)
            spill = (rim - self.rim * core) * core
            change[LOG_SIZE] += self.shape.deformation * _COLOUR_SIZE * spill
        self.proposer.learn(proposal, trust, options)
        if self.verifier and score > _WORTH_LEARNING:
            self.verifier.learn(samples, options, random)
        return change
