"""The earlier models, for when the present ones have been led astray.

A tracker must keep learning through doubt, since most doubt is the target changing. But sometimes
it has learned an occluder instead. So while the track is in doubt, copies from before the doubt
keep up a second hypothesis: that the target has been lost since then, and has gone on its course.
"""

from dataclasses import dataclass

from lassotrack._native import Candidate, Look, Observer
from lassotrack.base.checks import check_integer
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.models import Models
from lassotrack.trackers.guided.presence import Decision, Presence, State
from lassotrack.trackers.guided.search import Search, centred
from lassotrack.trackers.guided.tuning import TUNING


@dataclass
class Memory:
    #: The filter's pose when the track was last beyond doubt, and the frames since.
    pose: Pose
    doubted_for: int = 0
    #: Of those, the frames on which the target was lost.
    missed_for: int = 0
    #: Frames on which it was held, since the earlier detector was copied or a long loss ended.
    age: int = 0

    def __post_init__(self) -> None:
        check_integer("doubted_for", self.doubted_for, 0)

    def observer(self, present: Observer, models: Models) -> Observer | None:
        """The frame under the second hypothesis, while there is one."""
        if not self.doubted_for:
            return None
        return present.recalling(models.earlier_identity, self.pose, self.doubted_for)

    def recall(
        self,
        observer: Observer,
        search: Search | None,
        decision: Decision[Candidate],
        candidates: list[Candidate],
    ) -> Candidate | None:
        """The target as the earlier models find it, if that is not what is being followed."""

        def at(pose: Pose) -> Candidate:
            return observer.look(observer.expected.at(pose.x, pose.y), Look.CENTRE)[0]

        followed, held = decision.best, decision.state is State.HELD
        liked = max(candidates, key=lambda candidate: candidate.recalled_response)
        enough = max(followed.recalled_response + TUNING.recalled_lead, TUNING.recall_look)
        turn, waiting = divmod(self.doubted_for, TUNING.doubted_patrol)
        if liked.recalled_response > enough and liked.pose.apart(followed.pose):
            other = at(liked.pose)
        elif search and not waiting:
            found = observer.look(search.for_recall(turn, followed.pose), Look.ANYWHERE)
            found = [each for each in found if not held or each.pose.apart(followed.pose)]
            if not found or found[0].odds < TUNING.recall_odds - 2:
                return None
            other = centred(observer, found)[0]
        else:
            return None
        if other.odds < TUNING.recall_odds or other.response < TUNING.recall_response:
            return None
        if held and not (
            other.pose.apart(followed.pose)
            and other.response > TUNING.ousting_response
            and other.odds > at(followed.pose).odds + TUNING.recall_lead
        ):
            return None
        return other

    def go_back(self, models: Models, presence: Presence) -> None:
        """Take up the second hypothesis, and drop what the detector has learned since."""
        models.detector, models.identity = models.earlier.copy(), models.earlier_identity.copy()
        presence.lost_for = self.doubted_for

    def is_sure(self, decision: Decision[Candidate], others: list[Candidate]) -> bool:
        """Whether the earlier detector agrees, or has disagreed for so long that the target
        must have changed."""
        presence, target, _ = decision
        rivalled = (other.recalled_response - TUNING.recalled_lead for other in others)
        returned = self.missed_for > TUNING.long_loss
        enough = TUNING.returned_response if returned else TUNING.doubted_response
        agreed = target.recalled_response > max([enough, *rivalled])
        likely = presence is State.HELD and target.odds > TUNING.renew_odds
        return likely and (agreed or self.doubted_for - self.missed_for > TUNING.oldest)

    def renew(self, models: Models, pose: Pose, decision: Decision[Candidate]) -> None:
        """End a frame that is beyond doubt."""
        agreed = decision.best.recalled_response > TUNING.agreed_response
        self.age = 0 if self.missed_for > TUNING.long_loss else self.age + 1
        if self.age > (TUNING.youngest if agreed else TUNING.oldest) and not decision.jump:
            models.earlier, self.age = models.detector.copy(), 0
        models.earlier_identity = models.identity.copy()
        self.settle(pose)

    def settle(self, pose: Pose) -> None:
        self.pose, self.doubted_for, self.missed_for = pose, 0, 0

    def doubt(self, models: Models, observer: Observer, held: bool) -> None:
        """End a frame that is not. `observer` is that of the second hypothesis, if it has begun."""
        models.earlier_identity.lose(observer)
        self.doubted_for += 1
        self.missed_for += not held
        self.age += held
