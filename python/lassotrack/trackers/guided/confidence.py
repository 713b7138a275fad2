"""The probability that the box is on the target, from a small recurrent network.

The models soon learn whatever the box is on, so one frame's evidence forgets a mistake. The
network's memory keeps the doubt until later evidence clears it.
"""

import math
from dataclasses import dataclass, field

from lassotrack._native import Candidate, Fit, Perceptron
from lassotrack.trackers.guided.memory import Memory
from lassotrack.trackers.guided.presence import Decision, State

MEMORY = 6  # values
_LEAST_ODDS = -12.0


def fit_evidence(fit: Fit) -> list[float]:
    return [1, fit.presence / 3, 10 * fit.spread, 10 * fit.step]


def frame_evidence(
    decision: Decision[Candidate], others: list[Candidate], fit: list[float], memory: Memory
) -> list[float]:
    """The network's inputs: the best candidate's evidence, its lead, and how its box was fitted."""
    second = max([_LEAST_ODDS, *(other.odds for other in others)])
    best = decision.best
    return [
        *best.evidence,
        max(best.odds, _LEAST_ODDS) / 4,
        second / 4,
        decision.jump,
        *(fit if decision.state is State.HELD else [0, 0, 0, 0]),
        min(memory.doubted_for, 1),
        math.log1p(min(memory.doubted_for, 200)) / 2,
        min(memory.missed_for, 20) / 10,
    ]


@dataclass
class Belief:
    memory: list[float] = field(default_factory=lambda: [0.0] * MEMORY)

    def __post_init__(self) -> None:
        if len(self.memory) != MEMORY:
            raise ValueError(f"the confidence remembers {MEMORY} values, not {len(self.memory)}")

    def advance(self, network: Perceptron, evidence: list[float]) -> float:
        confidence, self.memory = network.recur(evidence, self.memory)
        return confidence
