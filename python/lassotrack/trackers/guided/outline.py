"""The box that is reported."""

import math
from dataclasses import dataclass, field

from lassotrack._native import BoxModel, BoxNetwork, Fit, Region, inner_box, inscribed
from lassotrack.geometry import Box
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.tuning import TUNING as T

Edges = list[float]


def edges_between(box, other) -> Edges:
    (x, y, w, h), (left, top, width, height) = box, other
    return [(x - left) / w, (left + width - x - w) / w, (y - top) / h, (top + height - y - h) / h]


def grown(box, edges) -> Box:
    (x, y, w, h), (left, right, top, bottom) = box, edges
    width, height = w * max(1 + left + right, 0.2), h * max(1 + top + bottom, 0.2)
    return x + (w * (1 + right - left) - width) / 2, y + (h * (1 + bottom - top) - height) / 2, width, height


def beyond(v, slack):
    return v - min(max(v, -slack), slack)


@dataclass
class Outline:
    offsets: Edges = field(default_factory=lambda: [0.0] * 4)
    shown: Edges = field(default_factory=lambda: [0.0] * 4)
    bias: Edges = field(default_factory=lambda: [0.0] * 4)
    mean_match: float = 1.0
    age: int = 0

    def enclosed(self, pose):
        return inscribed(grown(inner_box(pose), self.shown), pose)

    def place(self, model, network, region, pose, box):
        model.learn(network, region, box)
        self.bias = model.fit(network, region, box).steps
        self.offsets = self.shown = edges_between(inner_box(pose), box)

    def lead(self, pose):
        rest = inner_box(pose)
        base = Pose.of_box(rest)
        gap, corners = Pose.of_box(grown(rest, self.shown)) - base, Pose.of_box(pose.box) - base
        gap -= corners * min(max(gap.log_size / (corners.log_size + 1e-6), 0), 1)
        return Pose(gap.x, gap.y, beyond(gap.log_size, T.slack), beyond(gap.log_aspect, 2 * T.slack) * math.cos(2 * pose.angle))

    def fit(self, model, network, region, pose, match, deformation, trust, options):
        self.age += 1
        self.mean_match += (match - self.mean_match) * max(0.1, 1 / self.age)
        steady = min(max((self.mean_match - T.steady_match) / T.steady_width, 0), 1)
        rest = inner_box(pose)
        prior = grown(rest, [T.carry * o for o in self.offsets])
        fit = model.fit(network, region, prior)
        share = T.bias_share + (1 - T.bias_share) * steady
        steps = [min(max(s - share * b, -0.4), 0.4) for s, b in zip(fit.steps, self.bias)]
        seen = edges_between(rest, grown(prior, steps))
        there = 1 / (1 + math.exp(-min(max(fit.presence - T.presence_odds, -20), 20)))
        rate = T.smoothing + (T.steady_smoothing - T.smoothing) * steady
        self.offsets = [
            o + rate * (s * there / (1 + (spread / T.spread) ** 2) - o)
            for o, s, spread in zip(self.offsets, seen, fit.spreads)
        ]
        self.shown = [beyond(o, steady * T.steady_step) for o in self.offsets]
        if T.adapt_share:
            model.adapt(region, grown(rest, self.shown), T.adapt_rate * trust, T.adapt_share)
        gap = self.lead(pose)
        move = Pose(T.position_feedback * gap.x, T.position_feedback * gap.y, T.size_feedback * gap.log_size, T.aspect_feedback * gap.log_aspect) * trust
        moved = inner_box(pose + move)
        self.offsets, self.shown = (edges_between(moved, grown(rest, e)) for e in (self.offsets, self.shown))
        return fit, move
