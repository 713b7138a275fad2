"""Runs the tracker on a clip, and records each network's inputs beside what it should have said.

The tracker runs as it would for a user, on the weights of the round before, so the networks are
fitted on their own mistakes (Ross, Gordon and Bagnell, 2011).
"""

from collections import defaultdict
from typing import Any

import numpy as np

from footage import Clip
from lassotrack._native import Candidate, Look, Observer, Pose
from lassotrack.base.arrays import Doubles
from lassotrack.geometry import iou
from lassotrack.trackers.guided import GuidedTracker
from lassotrack.trackers.guided.fitted import Fitted

#: Arrays by name, each with a row for each example.
Examples = dict[str, np.ndarray]

_MOST_CANDIDATES = 10
_PATIENCE = 25  # frames on the wrong thing, before a restart


class _Witness:
    """An observer that keeps every candidate, including those that a second look replaces."""

    def __init__(self, observer: Observer) -> None:
        self.observer, self.weighed = observer, []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.observer, name)

    def near(self) -> list[Candidate]:
        self.weighed += (candidates := self.observer.near())
        return candidates

    def look(self, pose: Pose, look: Look) -> list[Candidate]:
        self.weighed += (candidates := self.observer.look(pose, look))
        return candidates


class Recorder(GuidedTracker):
    def __init__(self, fitted: Fitted, random: np.random.Generator) -> None:
        super().__init__({}, seed=int(random.integers(2**31)))
        self.fitted = fitted
        self.rows: dict[str, list[Any]] = defaultdict(list)

    def run(self, clip: Clip, restarts: bool) -> Doubles:
        """Returns each frame's box and confidence."""
        self._weight = min(1, 100 / len(clip.truth))
        results, fresh, wrong_for = [], True, 0
        for frame, self._truth in zip(clip.frames, clip.truth, strict=True):
            present = bool(self._truth[2:].min() >= 2)
            inside = present and iou(self._truth, (0, 0, *frame.shape[1::-1])) > 0
            if not results or (restarts and inside and wrong_for > _PATIENCE):
                self.init(frame, self._truth)
                results.append((*self._truth, 1))
                fresh, wrong_for, self._astray = True, 0, 0
                continue
            result = self.update(frame)
            results.append((*result.box, result.confidence))
            overlap = float(np.nan_to_num(iou(result.box, self._truth)))
            held = not self.state.policy.presence.lost_for
            wrong_for = 0 if overlap > 0.1 else wrong_for + (1 if held else 0.4 * present)
            self._astray = (0 if overlap > 0.1 else self._astray + 1) if held else self._astray
            self._add(overlap=overlap, fresh=fresh, weight=self._weight, whole=not restarts)
            fresh = False
        return np.array(results)

    def examples(self) -> Examples:
        return {name: np.array(rows) for name, rows in self.rows.items()}

    def _add(self, **values: Any) -> None:
        for name, value in values.items():
            self.rows[name].append(value)

    def _detect(self, state: Any, observer: Observer, frame: Any) -> list[Candidate]:
        candidates = super()._detect(state, witness := _Witness(observer), frame)
        self._record(witness.weighed, self._astray > 3)
        return candidates

    def _reconsider(self, state: Any, recall: Observer, *arguments: Any) -> Candidate | None:
        recalled = super()._reconsider(state, witness := _Witness(recall), *arguments)
        if witness.weighed:
            self._record(witness.weighed, self._astray > state.policy.memory.doubted_for + 3)
        return recalled

    def _record(self, candidates: list[Candidate], astray: bool) -> None:
        candidates = sorted(candidates, key=lambda c: -c.odds)[:_MOST_CANDIDATES]
        boxes = np.array([self.state.policy.outline.enclosed(c.pose).box for c in candidates])
        # A box of the wrong size may still be on the target, so its centre alone is judged too.
        sides = np.tile(self._truth[2:], (len(boxes), 1))
        centred = np.hstack([boxes[:, :2] + (boxes[:, 2:] - sides) / 2, sides])
        overlaps = np.full(_MOST_CANDIDATES, -1, np.float32)
        overlaps[: len(boxes)] = np.nan_to_num(
            np.maximum(iou(boxes, self._truth), iou(centred, self._truth))
        )
        evidence = np.zeros((_MOST_CANDIDATES, len(candidates[0].evidence)), np.float16)
        evidence[: len(boxes)] = [c.evidence for c in candidates]
        self._add(
            sightings=evidence, overlaps=overlaps, astray=astray, sighting_weight=self._weight
        )

    def _believe(self, policy: Any, evidence: list[float]) -> float:
        confidence = super()._believe(policy, evidence)
        self._add(frames=np.float16(evidence), confidence=confidence)
        return confidence
