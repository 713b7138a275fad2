"""Line charts as inline SVG, so that the HTML report needs no plotting library and no script."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from lassotrack.evaluation.datasets.sequence import Flags
from lassotrack.evaluation.reporting.curves import Panel, Style
from lassotrack.evaluation.scoring.measures import Values

_LEFT, _TOP, _RIGHT, _BOTTOM = 46, 10, 16, 38


@dataclass(frozen=True)
class _Axes:
    """A plot of values from 0 to 1 against 0 to `x_max`."""

    width: int
    height: int
    x_max: float

    def x(self, value: float) -> float:
        return round(_LEFT + value / self.x_max * (self.width - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        return round(self.height - _BOTTOM - value * (self.height - _TOP - _BOTTOM), 1)

    def line(self, xs: ArrayLike, ys: ArrayLike, style: Style, width: float) -> str:
        """A NaN leaves a gap."""
        steps, pen = [], "M"
        for x, y in zip(np.asarray(xs).tolist(), np.asarray(ys).tolist(), strict=True):
            if y == y:
                steps.append(f"{pen}{self.x(x):g} {self.y(y):g}")
            pen = " " if y == y else "M"
        return f'<path d="{"".join(steps)}" {stroke(style, width)}/>'

    def svg(self, body: Iterable[str], x_label: str, y_label: str, y_steps: int) -> str:
        x0, x1, y0, y1 = self.x(0), self.x(self.x_max), self.y(0), self.y(1)
        parts = []
        for value in np.linspace(0, 1, y_steps + 1).tolist():
            y = self.y(value)
            parts.append(f'<path class="grid" d="M{x0} {y}H{x1}"/>')
            parts.append(f'<text class="end" x="{x0 - 6}" y="{y + 4}">{value:.1f}</text>')
        for value in _ticks(self.x_max):
            parts.append(f'<path class="grid" d="M{self.x(value)} {y0}V{y1}"/>')
            parts.append(f'<text x="{self.x(value)}" y="{y0 + 15}">{value:g}</text>')
        parts.append(f'<text x="{(x0 + x1) / 2}" y="{self.height - 6}">{x_label}</text>')
        parts.append(f'<text transform="translate(12 {(y0 + y1) / 2})rotate(-90)">{y_label}</text>')
        label = f'role="img" aria-label="{y_label} against {x_label.lower()}"'
        content = "".join([*parts, *body])
        return f'<svg viewBox="0 0 {self.width} {self.height}" {label}>{content}</svg>'


def stroke(style: Style, width: float) -> str:
    dashes = " ".join(f"{length * width:g}" for length in style.dashes) or "none"
    return f'fill="none" stroke="{style.color}" stroke-width="{width}" stroke-dasharray="{dashes}"'


def legend_key(label: str, style: Style) -> str:
    line = f'<svg class="key" viewBox="0 0 24 8"><path d="M0 4H24" {stroke(style, 2.5)}/></svg>'
    return f'<span class="entry">{line}{escape(label)}</span>'


def curve_chart(panel: Panel) -> str:
    axes = _Axes(420, 300, panel.thresholds[-1])
    lines = [axes.line(panel.thresholds, ys, style, 2) for _, style, ys in panel.curves[::-1]]
    legend = " ".join(legend_key(label, style) for label, style, _ in panel.curves)
    chart = axes.svg(lines, panel.x_label, panel.y_label, 5)
    return f"<figure><b>{escape(panel.title)}</b>{chart}<figcaption>{legend}</figcaption></figure>"


def overlap_chart(start: int, absent: Flags, series: list[tuple[Style, Values, list[int]]]) -> str:
    """Overlap from frame `start` on, with absent frames shaded and a dot at each failure."""
    axes = _Axes(1000, 160, max(start + len(absent) - 1, 1))
    body = []
    edges = start + np.flatnonzero(np.diff(absent, prepend=False, append=False))
    for first, stop in edges.reshape(-1, 2).tolist():
        left, right = axes.x(first - 0.5), axes.x(min(stop - 0.5, axes.x_max))
        body.append(
            f'<path class="absent" d="M{left} {axes.y(0)}V{axes.y(1)}H{right}V{axes.y(0)}"/>'
        )
    for style, overlaps, failures in series[::-1]:
        # The lowest value in each pixel's worth of frames: no failure is smoothed away.
        places = np.arange(0, len(overlaps), -(-len(overlaps) // axes.width))
        body.append(axes.line(start + places, np.fmin.reduceat(overlaps, places), style, 1.3))
        body += [
            f'<circle cx="{axes.x(frame)}" cy="{axes.y(0)}" r="4" fill="{style.color}">'
            f"<title>frame {frame}</title></circle>"
            for frame in failures
        ]
    return axes.svg(body, "Frame", "Overlap", 2)


def _ticks(limit: float) -> list[float]:
    steps = (factor * 10.0**power for power in itertools.count(-1) for factor in (1, 2, 5))
    step = next(step for step in steps if limit / step <= 8)
    return [round(step * place, 1) for place in range(int(limit / step + 1e-9) + 1)]
