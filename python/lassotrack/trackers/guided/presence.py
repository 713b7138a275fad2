"""Whether the target is held or lost.

    HELD ── no candidate has log odds of `keep_odds` ──▶ LOST
    LOST ── a candidate has log odds of `regain_odds`, or stands out from the clutter ──▶ HELD

Nothing is learned of the target while it is lost. A candidate far from where it was expected is a
jump, and needs `regain_odds` in either state.
"""

import enum
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

from lassotrack.base.checks import check_integer
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.tuning import TUNING


class State(enum.Enum):
    HELD = "held"
    LOST = "lost"


class Weighed(Protocol):
    @property
    def odds(self) -> float: ...
    @property
    def pose(self) -> Pose: ...


CandidateT = TypeVar("CandidateT", bound=Weighed)


class Decision(NamedTuple, Generic[CandidateT]):
    state: State
    #: The target if it is held, and otherwise the likeliest candidate.
    best: CandidateT
    jump: bool


@dataclass
class Presence:
    #: Frames in a row that the target has been lost.
    lost_for: int = 0
    #: The best odds on each of the latest of those frames.
    passed_over: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_integer("lost_for", self.lost_for, 0)

    @property
    def state(self) -> State:
        return State.LOST if self.lost_for else State.HELD

    def decide(self, candidates: list[CandidateT], expected: Pose) -> Decision[CandidateT]:
        """Take the likeliest candidate that is likely enough. A wrong switch is soon learned, so
        while the target is held, the candidate nearest to its expected place has a start."""
        nearest = min(candidates, key=lambda candidate: expected.distance(candidate.pose))
        favoured = nearest if self.state is State.HELD else None
        ranked = sorted(candidates, key=lambda c: -c.odds - TUNING.switch_odds * (c is favoured))
        for candidate in ranked:
            jump = expected.distance(candidate.pose) > TUNING.jump
            easy = self.state is State.HELD and not jump
            needed = TUNING.keep_odds if easy else TUNING.regain_odds
            if candidate.odds >= needed or (not jump and self._stands_out(candidate.odds)):
                return Decision(State.HELD, candidate, jump)
        return Decision(State.LOST, ranked[0], jump=False)

    def enter(self, decision: Decision[CandidateT]) -> None:
        lost = decision.state is State.LOST
        self.lost_for = self.lost_for + 1 if lost else 0
        self.passed_over = [*self.passed_over, decision.best.odds][-TUNING.clutter_frames :] * lost

    def _stands_out(self, odds: float) -> bool:
        """Whether something has turned up, and stayed, that is far likelier than all that was found
        before. A target that has changed while it was hidden is known by little else."""
        lag = TUNING.clutter_lag
        if len(self.passed_over) < 2 * lag:
            return False
        least = max(max(self.passed_over[:-lag]) + TUNING.newcomer_lead, TUNING.newcomer_odds)
        return min(odds, *self.passed_over[-2:]) > least
