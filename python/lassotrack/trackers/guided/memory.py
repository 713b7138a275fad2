"""The earlier models, for when the present ones have been led astray.

A tracker must keep learning through doubt, since most doubt is the target changing. But sometimes
it has learned an occluder instead. So while the track is in doubt, copies from before the doubt
keep up a second hypothesis: that the target has been lost since then, and has gone on its course.
"""

from dataclasses import dataclass, field
from statistics import fmean

from lassotrack._native import Candidate, Look, Observer
from lassotrack.base.checks import check_integer
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.models import Models
from lassotrack.trackers.guided.presence import Decision, Presence, State
from lassotrack.trackers.guided.search import Search, centred
from lassotrack.trackers.guided.tuning import TUNING

LEAST_ODDS = -12.0  # lower ones say no more


@dataclass
class Memory:
    #: The filter's pose when the track was last beyond doubt, and the frames since.
    pose: Pose
    doubted_for: int = 0
    #: Of those, the frames on which the target was lost.
    missed_for: int = 0
    #: Frames on which it was held, since the earlier detector was copied or a long loss ended.
    age: int = 0
    #: The earlier models' odds for the best candidate of each frame of the doubt, the latest last,
    #: and how many of those frames have held one thing.
    odds: list[float] = field(default_factory=list)
    followed_for: int = 0

    def __post_init__(self) -> None:
        check_integer("doubted_for", self.doubted_for, 0)
        check_integer("missed_for", self.missed_for, 0)
        check_integer("followed_for", self.followed_for, 0)

    @property
    def long_lost(self) -> bool:
        """Whether the target has been lost, in this doubt, for more than a moment."""
        return self.missed_for > TUNING.long_loss

    @property
    def followed_odds(self) -> list[float]:
        """The last of `odds`: those of what is held, or of the latest frame if nothing is."""
        return self.odds[-max(self.followed_for, 1) :]

    def observer(self, present: Observer, models: Models) -> Observer | None:
        """The frame under the second hypothesis, while there is one."""
        if not self.doubted_for:
            return None
        return present.recalling(models.earlier_identity, self.pose, self.doubted_for)

    def recall(
        self,
        search: Search,
        windows: int,
        decision: Decision[Candidate],
        candidates: list[Candidate],
    ) -> Candidate | None:
        """The target as the earlier models find it, if that is not what is being followed."""
        followed, held = decision.best, decision.state is State.HELD
        other = self._alternative(search, windows, decision, candidates)
        if not other or (held and not other.pose.apart(followed.pose)):
            return None
        if held and self.long_lost and self.odds:
            needed = max(fmean(self.followed_odds) + TUNING.recall_lead, TUNING.returned_odds)
            return other if other.odds > needed else None
        if other.odds < TUNING.recall_odds or other.response < TUNING.recall_response:
            return None
        return other if not held or _ousts(search.observer, other, followed) else None

    def _alternative(
        self,
        search: Search,
        windows: int,
        decision: Decision[Candidate],
        candidates: list[Candidate],
    ) -> Candidate | None:
        """Another candidate that the earlier detector prefers, or the best that it finds itself."""
        observer, followed, held = search.observer, decision.best, decision.state is State.HELD
        liked = max(candidates, key=lambda candidate: candidate.recalled_response)
        enough = max(followed.recalled_response + TUNING.recalled_lead, TUNING.recall_look)
        if liked.recalled_response > enough and liked.pose.apart(followed.pose):
            return _seen_at(observer, liked.pose)
        turn, waiting = divmod(self.doubted_for, TUNING.doubted_patrol)
        if windows and held and self.long_lost:
            count = min(windows - 1 or 1, TUNING.returned_windows)
            places = search.for_target(self.doubted_for, count, followed.pose)
        else:
            places = [search.for_recall(turn, followed.pose)] if windows and not waiting else []
        found = [each for place in places for each in observer.look(place, Look.ANYWHERE)]
        found = [each for each in found if not held or each.pose.apart(followed.pose)]
        best = max(found, key=lambda candidate: candidate.odds, default=None)
        return centred(observer, [best])[0] if best and best.odds > TUNING.recall_odds - 2 else None

    def go_back(self, models: Models, presence: Presence) -> None:
        """Take up the second hypothesis, and drop what the detector has learned since."""
        models.detector, models.identity = models.earlier.copy(), models.earlier_identity.copy()
        presence.lost_for = self.doubted_for

    def weigh(self, observer: Observer | None, decision: Decision[Candidate]) -> None:
        """Note what the second hypothesis, if there is one, makes of this frame's best."""
        presence, best, jump = decision
        odds = observer.recalled_odds(best) if observer else best.odds
        self.odds = [*self.odds, max(odds, LEAST_ODDS)][-TUNING.remembered_odds :]
        self.followed_for = 0 if presence is State.LOST else 1 if jump else self.followed_for + 1

    def is_sure(self, decision: Decision[Candidate], others: list[Candidate]) -> bool:
        """Whether the earlier detector agrees, or has disagreed for so long that the target
        must have changed."""
        presence, target, _ = decision
        rivalled = (other.recalled_response - TUNING.recalled_lead for other in others)
        enough = TUNING.returned_response if self.long_lost else TUNING.doubted_response
        agreed = target.recalled_response > max([enough, *rivalled])
        likely = presence is State.HELD and target.odds > TUNING.renew_odds
        return likely and (agreed or self.doubted_for - self.missed_for > TUNING.oldest)

    def renew(self, models: Models, pose: Pose, decision: Decision[Candidate]) -> None:
        """End a frame that is beyond doubt."""
        agreed = decision.best.recalled_response > TUNING.agreed_response
        self.age = 0 if self.long_lost else self.age + 1
        if self.age > (TUNING.youngest if agreed else TUNING.oldest) and not decision.jump:
            models.earlier, self.age = models.detector.copy(), 0
        models.earlier_identity = models.identity.copy()
        self.settle(pose)

    def settle(self, pose: Pose) -> None:
        self.pose, self.doubted_for, self.missed_for = pose, 0, 0
        self.odds, self.followed_for = [], 0

    def doubt(self, models: Models, observer: Observer, held: bool) -> None:
        """End a frame that is not. `observer` is that of the second hypothesis, if it has begun."""
        models.earlier_identity.lose(observer)
        self.doubted_for += 1
        self.missed_for += not held
        self.age += held


def _seen_at(observer: Observer, pose: Pose) -> Candidate:
    return observer.look(observer.expected.at(pose.x, pose.y), Look.CENTRE)[0]


def _ousts(observer: Observer, other: Candidate, followed: Candidate) -> bool:
    """Whether the earlier models' candidate beats one that was followed without a long loss."""
    near = followed.pose.distance(other.pose) < TUNING.ousting_reach
    return (
        (near or followed.recalled_response < TUNING.foreign_response)
        and other.response > max(TUNING.ousting_response, followed.recalled_response)
        and other.odds > _seen_at(observer, followed.pose).odds + TUNING.recall_lead
    )
