"""Whether the target is held or lost.

    HELD ── no candidate has log odds of `keep_odds` ──▶ LOST
    LOST ── a candidate has log odds of `regain_odds` ──▶ HELD

Nothing is learned while it is lost. A candidate far from where the target was expected is a jump,
and needs `regain_odds` in either state.
"""

import enum
from dataclasses import dataclass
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
            if candidate.odds >= (TUNING.keep_odds if easy else TUNING.regain_odds):
                return Decision(State.HELD, candidate, jump)
        return Decision(State.LOST, ranked[0], jump=False)

    def enter(self, state: State) -> None:
        self.lost_for = self.lost_for + 1 if state is State.LOST else 0
