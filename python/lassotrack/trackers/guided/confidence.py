"""The probability that the box is on the target, from a small recurrent network.

The models soon learn whatever the box is on, so one frame's evidence forgets a mistake. The
network's memory keeps the doubt until later evidence clears it.
"""

import math
from dataclasses import dataclass, field
from statistics import fmean

from lassotrack._native import Candidate, Fit, Perceptron
from lassotrack.trackers.guided.crossing import Crossing
from lassotrack.trackers.guided.memory import LEAST_ODDS, Memory
from lassotrack.trackers.guided.presence import Decision, State

MEMORY = 6  # values
#: In the place of `fit_evidence`, where the template gave the box: what the network says at best.
ALIGNED = 1.0, 3.0, 0.3, 0.0


def fit_evidence(fit: Fit) -> list[float]:
    return [1, fit.presence / 3, 10 * fmean(fit.spreads), 10 * fmean(map(abs, fit.steps))]


def frame_evidence(
    decision: Decision[Candidate],
    others: list[Candidate],
    fit: list[float],
    memory: Memory,
    crossing: Crossing,
) -> list[float]:
    """The network's inputs: the best candidate's evidence, its lead, and how its box was fitted."""
    second = max([LEAST_ODDS, *(other.odds for other in others)])
    best = decision.best
    return [
        *best.evidence,
        max(best.odds, LEAST_ODDS) / 4,
        second / 4,
        decision.jump,
        *(fit if decision.state is State.HELD else [0, 0, 0, 0]),
        min(memory.doubted_for, 1),
        math.log1p(min(memory.doubted_for, 200)) / 2,
        min(memory.missed_for, 20) / 10,
        *(_second_opinion(memory) if memory.odds else [0] * 9),
        2 * crossing.merged,
        4 * crossing.ambiguity,
    ]


def _second_opinion(memory: Memory) -> list[float]:
    """What the earlier models have made of the thing that is followed, and of all that came before
    it in this doubt. The few frames just before it was taken may have shown the same thing."""
    own = memory.followed_odds
    passed = memory.odds[: -len(own) - 5] or [max(own)]
    odds = own[-1], own[0], fmean(own), max(own)
    leads = max(own) - max(passed), fmean(own) - fmean(passed), max(own) - max(passed[5:] or passed)
    times = (math.log1p(min(frames, 200)) for frames in (memory.missed_for, memory.followed_for))
    return [value / 2 for value in (*times, *odds, *leads)]


@dataclass
class Belief:
    memory: list[float] = field(default_factory=lambda: [0.0] * MEMORY)

    def __post_init__(self) -> None:
        if len(self.memory) != MEMORY:
            raise ValueError(f"the confidence remembers {MEMORY} values, not {len(self.memory)}")

    def advance(self, network: Perceptron, evidence: list[float]) -> float:
        confidence, self.memory = network.recur(evidence, self.memory)
        return confidence
