"""The default tracker: a correlation filter proposes, and the MJDL dictionaries verify."""

import math
from dataclasses import dataclass

import numpy as np

from lassotrack.arrays import Doubles, Image
from lassotrack.poses import ANGLE, LOG_SIZE, pose_of, sides_of
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.guided import search
from lassotrack.trackers.guided.colour import rim_and_core
from lassotrack.trackers.guided.correlation import Proposer
from lassotrack.trackers.guided.momentum import Momentum
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.presence import Presence, confidence, share_in_frame
from lassotrack.trackers.guided.shape import ShapeFilters
from lassotrack.trackers.guided.sighting import Observer, Sighting
from lassotrack.trackers.guided.verifier import Verifier
from lassotrack.trackers.motion import confine

# A box that is tiny, or a mere line, is followed with some of its surroundings.
_LEAST_SIDE, _MOST_ELONGATED = 8.0, 12.0
_DOUBT = 0.0  # below this score, the neighbourhood is searched though the target is held
_NEIGHBOURS = 6  # windows
_BETTER = 2.0  # by which a sighting elsewhere must outscore one that is held
_WORTH_LEARNING = -1.0  # for the dictionaries
_LEAST_TRUST = 0.5
# What a deforming target gets each frame: a pull upright, and towards the size of its colours.
_UPRIGHT, _COLOUR_SIZE = 0.03, 0.05


@dataclass
class GuidedState:
    first_pose: Doubles
    pose: Doubles
    #: Added to `pose` to give the caller's box, where that is smaller than the one followed.
    inset: Doubles
    momentum: Momentum
    presence: Presence
    proposer: Proposer
    shape: ShapeFilters
    verifier: Verifier | None
    #: How far the target's colours filled the rim of the first box, from 0 to 1.
    rim: float
    #: Frames in a row on which other places were searched.
    searched: int


class GuidedTracker(Tracker[GuidedOptions, GuidedState]):
    method = "guided"
    Options = GuidedOptions
    State = GuidedState

    def _start(self, frame: Image, given: Doubles, random: np.random.Generator) -> GuidedState:
        options, threads = self.options, self.threads
        least = max(_LEAST_SIDE, max(sides_of(given)) / _MOST_ELONGATED)
        pose = pose_of((0, 0, *np.maximum(sides_of(given), least)))
        pose[:2] = given[:2]
        proposer = Proposer.start(frame, pose, options, threads)
        probability = proposer.look(frame, pose, options, threads).probability
        rim, core = rim_and_core(proposer.window, probability, 0, 0)
        wanted = options.dictionaries
        return GuidedState(
            first_pose=pose,
            pose=pose,
            inset=given - pose,
            momentum=Momentum.still(),
            presence=Presence(pose, share_in_frame(pose, frame.shape[:2])),
            proposer=proposer,
            shape=ShapeFilters.start(frame, pose, threads),
            verifier=Verifier.start(frame, pose, options, random, threads) if wanted else None,
            rim=min(max(rim / max(core, 0.05), 0), 1),
            searched=0,
        )

    def _advance(self, state: GuidedState, frame: Image, random: np.random.Generator) -> Result:
        models = state.proposer, state.verifier, state.shape.deformation
        observer = Observer(frame, *models, self.options, random, self.threads)
        seen = nearby = observer.near(state.pose + state.momentum.expected())
        surplus = self._surplus(state, seen)
        places = self._places(state, observer) if surplus < 0 or seen.score < _DOUBT else []
        if other := search.best_of(observer, places, besides=seen.proposal.pose):
            lead = other.score - seen.score - (_BETTER if surplus >= 0 else -math.inf)
            if lead > 0 and self._surplus(state, other) >= 0:
                seen, surplus = other, self._surplus(state, other)

        held, pose = surplus >= 0, seen.proposal.pose
        if held:
            pose = pose + self._learn(state, frame, seen, surplus, random)
        pose = confine(pose, state.first_pose, self.frame_size, outside=max(sides_of(pose)) / 2)
        was_held = not state.presence.lost_for
        state.momentum.record(pose - state.pose if held and was_held and seen is nearby else None)
        state.pose = pose
        state.searched = state.searched + 1 if places else 0
        if held:
            state.presence.hold(seen.score, pose)
        else:
            state.presence.lost_for += 1
        return Result.at(pose + state.inset, confidence(surplus), visible=held)

    def _surplus(self, state: GuidedState, seen: Sighting) -> float:
        return state.presence.surplus(seen.score, seen.proposal.pose, self.frame_size)

    def _places(self, state: GuidedState, observer: Observer) -> list[Doubles]:
        """Where else to look: next door while the target is held, and everywhere once it is lost."""
        count, last = self.options.search_windows, state.presence.last_seen
        if not state.presence.lost_for:
            return search.sweep(observer, last, state.searched % _NEIGHBOURS, min(count, 1))
        return search.everywhere(observer, last, state.presence.lost_for - 1, count)

    def _learn(
        self,
        state: GuidedState,
        frame: Image,
        seen: Sighting,
        surplus: float,
        random: np.random.Generator,
    ) -> Doubles:
        """Update every model from a sighting, and return the change in the target's shape."""
        options, proposal = self.options, seen.proposal
        trust = min(_LEAST_TRUST + max(seen.score + 1.5, 0) / 3, 1)
        weight = min(max(proposal.response, 0), 1)
        pose = proposal.pose
        change = state.shape.follow(frame, pose, self.updates, weight, trust, options, self.threads)
        change[ANGLE] -= state.shape.deformation * _UPRIGHT * math.sin(pose[ANGLE])
        if options.colour and options.scale:
            window, probability = state.proposer.window, proposal.view.probability
            rim, core = rim_and_core(window, probability, *proposal.point)
            change[LOG_SIZE] += (
                state.shape.deformation * _COLOUR_SIZE * (rim - state.rim * core) * core
            )
        state.proposer.learn(proposal, trust, options)
        if state.verifier and seen.score > _WORTH_LEARNING:
            state.verifier.learn(seen.samples, options, random)
        return change
