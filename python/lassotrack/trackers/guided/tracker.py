"""The default tracker: a correlation filter proposes, and the MJDL dictionaries verify."""

from dataclasses import dataclass, replace

import numpy as np

from lassotrack.arrays import Doubles, Image
from lassotrack.poses import pose_of, sides_of
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.guided import search
from lassotrack.trackers.guided.memory import Memory
from lassotrack.trackers.guided.models import Models
from lassotrack.trackers.guided.momentum import Momentum
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.presence import Presence, confidence, share_in_frame
from lassotrack.trackers.guided.sighting import Observer, Sighting
from lassotrack.trackers.motion import confine

# A box that is tiny, or a mere line, is followed with some of its surroundings.
_LEAST_SIDE, _MOST_ELONGATED = 8.0, 25.0
_INEXPERIENCE = 1.5  # allowed to the score of a model that has seen only one frame
_HOPELESS = -5.0  # a surplus at which the last guess is better than the best peak
_NEIGHBOURS = 4  # windows
# To take over from a target that is held, the memory must give a sighting this score, and this much
# more than it gives that target.
_RECALLED, _BETTER = 3.0, 4.0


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
        least = max(_LEAST_SIDE, max(sides_of(given)) / _MOST_ELONGATED)
        pose = pose_of((0, 0, *np.maximum(sides_of(given), least)))
        pose[:2] = given[:2]
        models = Models.start(frame, pose, self.options, random, self.threads)
        presence = Presence(pose, share_in_frame(pose, frame.shape[:2]))
        memory = Memory(models.copy(), pose)
        return GuidedState(pose, pose, given - pose, Momentum.still(), presence, models, memory)

    def _advance(self, state: GuidedState, frame: Image, random: np.random.Generator) -> Result:
        options, presence, models = self.options, state.presence, state.models
        observer = Observer(frame, models, options, random, self.threads)
        seen = nearby = observer.near(state.pose + state.momentum.expected(), state.momentum.shake())
        if self._surplus(state, seen, jumped=False) < 0:
            seen = self._search(state, observer, seen)
        elif options.search_windows and state.memory.doubts(seen.proposal):
            seen, models = self._reconsider(state, observer, seen)

        surplus, pose = self._surplus(state, seen, seen is not nearby), seen.proposal.pose
        held = surplus >= 0
        if held:
            pose = pose + models.learn(frame, seen, self.updates, options, random, self.threads)
        elif surplus < _HOPELESS:
            pose = state.pose
        pose = confine(pose, state.first_pose, self.frame_size, outside=max(sides_of(pose)) / 2)
        smooth = held and seen is nearby and not presence.lost_for
        state.momentum.record(pose - state.pose if smooth else None)
        state.pose, state.models = pose, models
        if held:
            presence.hold(seen.score, pose)
            state.memory = state.memory.aged(models, seen.proposal, seen.score)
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
        if place is not None and self._surplus(state, other := observer.at(place)) >= 0:
            return other
        return seen

    def _reconsider(
        self, state: GuidedState, observer: Observer, seen: Sighting
    ) -> tuple[Sighting, Models]:
        """Let the memory look, in one window nearby, for something more like the target."""
        recall, held = replace(observer, models=state.memory.models), seen.proposal.pose
        around = np.concatenate([held[:2], state.memory.pose[2:]])
        turn, own = divmod(self.updates, 2)
        places = [around] if own else search.sweep(recall, around, turn % _NEIGHBOURS, 1)
        place = search.best_place(recall, places, besides=held)
        if place is not None and (other := recall.at(place)).score > _RECALLED:
            if other.score > recall.at(held).score + _BETTER and self._surplus(state, other) >= 0:
                return other, state.memory.models.copy()
        return seen, state.models
