"""The box that is reported, as four offsets from the filter's pose.

The filter moves precisely, but it learns whatever it is on, and so its size and place drift. The
box network does not drift, since it compares each frame with one that the user boxed, but it is
noisier. So the network moves the edges, and the filter is drawn after them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from lassotrack._native import Fit, inner_box, inscribed
from lassotrack.geometry import Box
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.tuning import TUNING

#: How far the left, right, top and bottom edges lie outside a box's, in shares of its sides.
Edges = list[float]


@dataclass
class Outline:
    #: The filter's pose when the user last gave a box.
    placed: Pose = field(default_factory=Pose)
    #: From the filter's box to that one, which is the box at rest.
    anchor: Edges = field(default_factory=lambda: [0.0] * 4)
    #: From the box at rest to the network's, smoothed; and to the one that is reported.
    offsets: Edges = field(default_factory=lambda: [0.0] * 4)
    shown: Edges = field(default_factory=lambda: [0.0] * 4)
    #: The mean match of the target's pattern, over this many fits or the last few.
    match: float = 0.0
    fits: int = 0

    def __post_init__(self) -> None:
        for edges in (self.anchor, self.offsets, self.shown):
            if len(edges) != 4:
                raise ValueError(f"a box cannot have {len(edges)} edges")
        if self.fits < 0:
            raise ValueError(f"a box cannot have been fitted {self.fits} times")

    def enclosed(self, pose: Pose) -> Pose:
        """The reported pose, which is turned as the filter's is."""
        return inscribed(_grown(self._rest(pose), self.shown), pose)

    def place(self, pose: Pose, inset: Pose, box: Box) -> None:
        """Say that the target fills `box` when the filter is at `pose`."""
        self.anchor, self.offsets, self.shown = [0.0] * 4, [0.0] * 4, [0.0] * 4
        self.anchor, self.placed = _between(self._rest(pose + inset), box), pose

    def fit(
        self, network: Callable[[Box], Fit], pose: Pose, match: float, options: GuidedOptions
    ) -> Fit:
        """Move the edges. The network starts from only a share of the last offsets, so that its
        errors die away, and an edge that it is unsure of goes back to rest."""
        self.fits += 1
        self.match += (match - self.match) * max(TUNING.match_rate, 1 / self.fits)
        rest, steadiness = self._rest(pose), self.steadiness()
        prior = _grown(rest, [TUNING.carry * offset for offset in self.offsets])
        fit = network(prior)
        steps = [_clamped(step, TUNING.longest_step) for step in fit.steps]
        rate = TUNING.edge_rate + (TUNING.steady_edge_rate - TUNING.edge_rate) * steadiness
        self.offsets = [
            offset + rate * (seen / (1 + (spread / TUNING.spread) ** 2) - offset)
            for offset, seen, spread in zip(
                self.offsets, _between(rest, _grown(prior, steps)), fit.spreads, strict=True
            )
        ]
        self.shown = [_beyond(offset, steadiness * TUNING.steady_step) for offset in self.offsets]
        if not (options.scale and options.aspect):
            self.shown = _between(rest, _constrained(_grown(rest, self.shown), rest, options))
        return fit

    def gap(self, pose: Pose) -> Pose:
        """How far the box has left the filter. A turned target may fill the corners of its pose,
        and what that explains is left out."""
        rest = self._rest(pose)
        gap = Pose.of_box(_grown(rest, self.shown)) - Pose.of_box(rest)
        corners = Pose.of_box(pose.box) - Pose.of_box(inner_box(pose))
        gap -= corners * min(max(gap.log_size / (corners.log_size + 1e-9), 0), 1)
        return Pose(gap.x, gap.y, gap.log_size, gap.log_aspect * math.cos(2 * pose.angle))

    def lead(self, pose: Pose) -> Pose:
        """The gap, less some slack. Without that, a bias of the network would add up for ever."""
        gap = self.gap(pose)
        size = _beyond(gap.log_size, TUNING.size_slack)
        return Pose(
            _beyond(gap.x, TUNING.position_slack * pose.width),
            _beyond(gap.y, TUNING.position_slack * pose.height),
            size + TUNING.slack_share * (gap.log_size - size),
            _beyond(gap.log_aspect, TUNING.aspect_slack),
        )

    def settle(self, pose: Pose) -> None:
        """Say that the filter's pose is exact. Such a target is taken to fill the corners of its
        pose, and the anchor holds those only as they were turned when it was placed."""
        poses = pose, pose + Pose(angle=self.placed.angle - pose.angle)
        now, then = (_between(inner_box(each), each.box) for each in poses)
        self.offsets = self.shown = [(a - b) / (1 + 2 * b) for a, b in zip(now, then, strict=True)]
        self.match, self.fits = 1.0, self.fits + 1

    def follow(self, pose: Pose, rate: float) -> Pose:
        """The filter's pose, after a step towards the box's shape, and a smaller one back to the
        aspect that the user gave. The box stays where it is."""
        lead = self.lead(pose)
        back = TUNING.aspect_return * (self.placed.log_aspect - pose.log_aspect)
        moved = pose + Pose(log_size=lead.log_size, log_aspect=lead.log_aspect + back) * rate
        rest, new = self._rest(pose), self._rest(moved)
        self.offsets = _between(new, _grown(rest, self.offsets))
        self.shown = _between(new, _grown(rest, self.shown))
        return moved

    def steadiness(self) -> float:
        """From 0 to 1, for a target that matches its pattern almost exactly."""
        return min(max((self.match - TUNING.steady_match) / TUNING.steady_width, 0), 1)

    def _rest(self, pose: Pose) -> Box:
        return _grown(inner_box(pose), self.anchor)


def _between(box: Box, other: Box) -> Edges:
    (x, y, w, h), (left, top, width, height) = box, other
    return [(x - left) / w, (left + width - x - w) / w, (y - top) / h, (top + height - y - h) / h]


def _grown(box: Box, edges: Edges) -> Box:
    """The inverse of `_between`. Edges that would cross leave a sliver."""
    (x, y, w, h), (left, right, top, bottom) = box, edges
    width, height = w * max(1 + left + right, 0.02), h * max(1 + top + bottom, 0.02)
    x, y = x + w * (1 + right - left) / 2, y + h * (1 + bottom - top) / 2
    return x - width / 2, y - height / 2, width, height


def _constrained(box: Box, rest: Box, options: GuidedOptions) -> Box:
    """With the size or the aspect of `rest`, where the options fix that."""
    pose, fixed = Pose.of_box(box), Pose.of_box(rest)
    log_size = (pose if options.scale else fixed).log_size
    return Pose(pose.x, pose.y, log_size, (pose if options.aspect else fixed).log_aspect).box


def _clamped(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _beyond(value: float, slack: float) -> float:
    return value - _clamped(value, slack)
