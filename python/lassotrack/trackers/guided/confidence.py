"""The probability that the box is on the target, from a small recurrent network.

The models soon learn whatever the box is on, so one frame's evidence forgets a mistake. The
network's memory keeps the doubt until later evidence clears it.
"""

import math
from dataclasses import dataclass, field

from lassotrack._native import Candidate, Fit, Perceptron
from lassotrack.trackers.guided.presence import Decision

MEMORY = 6  # values
_LEAST_ODDS = -12.0


def frame_evidence(
    decision: Decision[Candidate], others: list[Candidate], fit: Fit | None, doubted_for: int
) -> list[float]:
    """The network's inputs: the best candidate's evidence, its lead, and how its box was fitted."""
    second = max([_LEAST_ODDS, *(other.odds for other in others)])
    fitted = [1, fit.presence / 3, 10 * fit.spread, 10 * fit.step] if fit else [0, 0, 0, 0]
    best = decision.best
    return [
        *best.evidence,
        max(best.odds, _LEAST_ODDS) / 4,
        second / 4,
        decision.jump,
        *fitted,
        min(doubted_for, 1),
        math.log1p(min(doubted_for, 200)) / 2,
    ]


@dataclass
class Belief:
    memory: list[float] = field(default_factory=lambda: [0.0] * MEMORY)

    def __post_init__(self) -> None:
        if len(self.memory) != MEMORY:
            raise ValueError(f"the confidence remembers {MEMORY} values, not {len(self.memory)}")

    def advance(self, network: Perceptron, evidence: list[float]) -> float:
        """The network gives the log odds, and for each remembered value a rate and a goal."""
        odds, *rest = network.apply([evidence + self.memory])[0]
        self.memory = [
            value + logistic(rate) * (math.tanh(goal) - value)
            for value, rate, goal in zip(self.memory, rest[:MEMORY], rest[MEMORY:], strict=True)
        ]
        return logistic(odds)


def logistic(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
