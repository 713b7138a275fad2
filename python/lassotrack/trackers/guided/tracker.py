"""The default tracker: a correlation filter proposes, and the MJDL dictionaries verify."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lassotrack.base.arrays import Doubles, Image
from lassotrack.geometry.poses import LOG_SIZE, pose_of, sides_of, size_of
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.guided import search
from lassotrack.trackers.guided.memory import Memory
from lassotrack.trackers.guided.models import Models
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.presence import Presence, confidence, share_in_frame
from lassotrack.trackers.guided.sighting import Observer, Sighting
from lassotrack.trackers.momentum import Momentum
from lassotrack.trackers.motion import confine

# A box that is tiny, or a mere line, is followed with some of its surroundings.
_LEAST_SIDE, _MOST_ELONGATED = 8.0, 25.0
_WORTH_THREADS = 150.0  # px of target; only resampling a larger one takes long enough to share
_CARRIED = np.array([1, 1, 0, 0, 1, 0])  # by momentum; the size filter does better without it
_INEXPERIENCE = 1.5  # added to the score of a model that has seen only one frame
_HOPELESS = -5.0  # a surplus at which the last guess is better than the best peak
_NEIGHBOURS = 4  # windows
# To take over from a target that is held, the memory must give a sighting this score, and this much
# more than it gives that target.
_RECALLED, _BETTER = 3.0, 3.5


@dataclass
class GuidedState:
    first_pose: Doubles
    pose: Doubles
    #: Added to `pose` to give the caller's box, where that is smaller than the one followed.
    inset: Doubles
    momentum: Momentum
    presence: Presence
    models: Models
    memory: Memory


class GuidedTracker(Tracker[GuidedOptions, GuidedState]):
    method = "guided"
    Options = GuidedOptions
    State = GuidedState

    def _start(self, frame: Image, given: Doubles, random: np.random.Generator) -> GuidedState:
        width, height = sides_of(given)
        least = max(_LEAST_SIDE, max(width, height) / _MOST_ELONGATED)
        pose = pose_of((0, 0, max(width, least), max(height, least)))
        pose[:2] = given[:2]
        models = Models.start(frame, pose, self.options, random, self.threads)
        presence = Presence(pose, share_in_frame(pose, frame.shape[:2]))
        memory = Memory(models.copy(), pose)
        return GuidedState(pose, pose, given - pose, Momentum.still(), presence, models, memory)

    def _advance(self, state: GuidedState, frame: Image, random: np.random.Generator) -> Result:
        options, presence, models = self.options, state.presence, state.models
        threads = self.threads if size_of(state.pose) > _WORTH_THREADS else 1
        observer = Observer(frame, models, options, random, threads)
        expected = state.pose + state.momentum.expected() * _CARRIED
        seen = nearby = observer.near(expected, state.momentum.shake())
        opinion = state.memory.opinion(seen.proposal)
        if self._surplus(state, seen, jumped=False) < 0:
            seen = self._search(state, observer, seen)
        elif options.memory and opinion.doubts:
            seen, models = self._reconsider(state, observer, seen, opinion.preferred)

        surplus, pose = self._surplus(state, seen, seen is not nearby), seen.proposal.pose
        held = surplus >= 0
        if held:
            pose = pose + models.learn(frame, seen, self.updates, options, random, threads)
        elif surplus < _HOPELESS:
            pose = state.pose
        pose = confine(pose, state.first_pose, self.frame_size, outside=max(sides_of(pose)) / 2)
        smooth = held and seen is nearby and not presence.lost_for
        state.momentum.record(pose - state.pose if smooth else None)
        state.pose, state.models = pose, models
        if held:
            presence.hold(seen.score, pose)
            state.memory.grow_older(models, pose, seen.score if smooth else -math.inf, opinion)
        else:
            presence.lost_for += 1
        return Result.at(pose + state.inset, confidence(surplus), visible=held)

    def _surplus(self, state: GuidedState, seen: Sighting, jumped: bool = True) -> float:
        score = seen.score + (0 if jumped else _INEXPERIENCE * state.models.proposer.youth)
        return state.presence.surplus(score, seen.proposal.pose, self.frame_size, jumped)

    def _search(self, state: GuidedState, observer: Observer, seen: Sighting) -> Sighting:
        """Look for a lost target in the next few windows of the frame."""
        count, last = self.options.search_windows, state.presence.last_seen
        places = search.everywhere(observer, last, state.presence.lost_for, count)
        place = search.best_place(observer, places, besides=seen.proposal.pose)
        if place is None or self._surplus(state, other := observer.at(place)) < 0:
            return seen
        if place[LOG_SIZE] != last[LOG_SIZE]:  # a wrong size is often near enough to be recognised
            place[LOG_SIZE] = last[LOG_SIZE]
            other = max(other, observer.at(place), key=lambda sighting: sighting.score)
        return other

    def _reconsider(
        self, state: GuidedState, observer: Observer, seen: Sighting, place: Doubles | None
    ) -> tuple[Sighting, Models]:
        """Let the memory look at `place`, or else in one window nearby, for a better target."""
        recall, held = replace(observer, models=state.memory.models), seen.proposal.pose
        if place is None:
            around = np.concatenate([held[:2], state.memory.pose[2:]])
            turn, own = divmod(self.updates, 2)
            places = [around] if own else search.sweep(recall, around, turn % _NEIGHBOURS, 1)
            place = search.best_place(recall, places, besides=held)
        if (
            place is not None
            and (other := recall.at(place)).score > _RECALLED
            and other.score > recall.at(held).score + _BETTER
            and self._surplus(state, other) >= 0
        ):
            return other, state.memory.models.copy()
        return seen, state.models
