"""The layout of every chart, as lines and text that the page draws in SVG and `plots` on paper.

Lengths are in pixels, from the top left.
"""

import itertools
import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from lassotrack.evaluation.datasets.annotations import ATTRIBUTE_NAMES
from lassotrack.evaluation.datasets.benchmark import Flags
from lassotrack.evaluation.reporting.report import Report
from lassotrack.evaluation.running.runs import Values
from lassotrack.evaluation.scoring import measures

# Okabe and Ito's palette, which colour-blind readers can tell apart, less its faint yellow.
_COLORS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5))
_LEFT, _RIGHT = 46, 16  # margins beside the axes
_FONT_SIZE = 12
_LETTER_WIDTH = 0.58  # of the font size, on average
_LEGEND_KEY, _LEGEND_ROW = 30, 16


@dataclass(frozen=True)
class Style:
    color: str
    dashes: tuple[float, ...] = ()  # in line widths


@dataclass(frozen=True)
class Line:
    points: Values  # n×2; a NaN leaves a gap
    style: Style
    width: float


@dataclass(frozen=True)
class Text:
    x: float
    y: float  # of the baseline
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    size: float = _FONT_SIZE
    angle: float = 0  # degrees anticlockwise


@dataclass
class Chart:
    """Values from 0 to 1 against 0 to `x_max`, between the heights `top` and `bottom`."""

    title: str
    width: int
    height: int
    top: int
    bottom: int
    x_max: float
    lines: list[Line] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    def x(self, value: ArrayLike) -> Values:
        return _LEFT + np.asarray(value, np.float64) / self.x_max * (self.width - _LEFT - _RIGHT)

    def y(self, value: ArrayLike) -> Values:
        return self.bottom - np.asarray(value, np.float64) * (self.bottom - self.top)

    def plot(self, xs: ArrayLike, ys: ArrayLike, style: Style, width: float) -> None:
        self.lines.append(Line(np.column_stack([self.x(xs), self.y(ys)]), style, width))

    def draw_axes(self, x_label: str, y_label: str, y_steps: int) -> None:
        grid = Style("#dcdcdc")
        for value in np.linspace(0, 1, y_steps + 1).tolist():
            self.plot([0, self.x_max], [value, value], grid, 1)
            self.texts.append(Text(_LEFT - 6, float(self.y(value)) + 4, f"{value:.1f}", "end"))
        for value in _ticks(self.x_max):
            self.plot([value, value], [0, 1], grid, 1)
            self.texts.append(Text(float(self.x(value)), self.bottom + 15, f"{value:g}"))
        self.texts.append(Text(float(self.x(self.x_max / 2)), self.bottom + 32, x_label))
        self.texts.append(Text(13, float(self.y(0.5)), y_label, angle=90))

    def draw_legend(self, entries: list[tuple[str, Style]]) -> None:
        """Under the axes, where it hides no curve. The chart grows to hold it."""
        room = self.width - _LEFT
        letters = max(len(label) for label, _ in entries) + 1
        widest = _LEGEND_KEY + letters * _LETTER_WIDTH * _FONT_SIZE
        columns = max(int(room // widest), 1)
        for place, (label, style) in enumerate(entries):
            row, column = divmod(place, columns)
            x, y = _LEFT + column * room / columns, self.height + (row + 0.5) * _LEGEND_ROW
            self.lines.append(Line(np.array([[x, y], [x + _LEGEND_KEY - 6, y]]), style, 2))
            size = _fitted(label, room - _LEGEND_KEY)
            self.texts.append(Text(x + _LEGEND_KEY, y + 4, label, "start", size))
        self.height += math.ceil(len(entries) / columns) * _LEGEND_ROW + 4


@dataclass(frozen=True)
class _Curve:
    measure: str  # quoted in the legend
    thresholds: Values
    x_label: str
    y_label: str


_CURVES = {
    "success": _Curve("auc", measures.OVERLAP_THRESHOLDS, "Overlap threshold", "Success rate"),
    "precision": _Curve(
        "precision", measures.ERROR_THRESHOLDS, "Location error threshold (px)", "Precision"
    ),
    "normalized_precision": _Curve(
        "normalized_precision",
        measures.NORMALIZED_THRESHOLDS,
        "Location error threshold (target sizes)",
        "Precision",
    ),
}
KINDS = tuple(_CURVES)


def styles(report: Report) -> dict[str, Style]:
    """A tracker looks the same in every chart."""
    return {
        name: Style(_COLORS[place % len(_COLORS)], _DASHES[place // len(_COLORS) % len(_DASHES)])
        for place, name in enumerate(report)
    }


def curve_charts(report: Report, kind: str, by_attribute: bool = False) -> list[Chart]:
    """The overall chart of one of `KINDS`, or one an attribute; none if it was not measured."""
    first = next(iter(report.values()))
    if f"{kind}_curve" not in first:
        return []
    return [
        _curve_chart(report, kind, name) for name in (first["attributes"] if by_attribute else [""])
    ]


def overlap_chart(start: int, length: int, series: list[tuple[Style, Values]]) -> Chart:
    """Each tracker's overlap on `length` frames from frame `start`."""
    chart = Chart("Overlap against frame", 1000, 160, 10, 122, max(start + length - 1, 1))
    chart.draw_axes("Frame", "Overlap", 2)
    for style, overlaps in series[::-1]:
        # The lowest value in each pixel's worth of frames: no failure is smoothed away.
        places = np.arange(0, length, math.ceil(length / chart.width))
        chart.plot(start + places, np.fmin.reduceat(overlaps, places), style, 1.3)
    return chart


def spans(chart: Chart, start: int, flags: Flags) -> list[list[float]]:
    """The left and right edge of each stretch of flagged frames."""
    edges = start - 0.5 + np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(chart.x(np.clip(edges, 0, chart.x_max)).reshape(-1, 2).tolist())


def _curve_chart(report: Report, kind: str, attribute: str) -> Chart:
    curve, style, first = _CURVES[kind], styles(report), next(iter(report))
    scores = {n: s["attributes"][attribute] if attribute else s for n, s in report.items()}
    protocol = report[first]["settings"]["protocol"].upper()
    title = f"{kind.replace('_', ' ').capitalize()} plots of {protocol}"
    if attribute:
        title += f" – {ATTRIBUTE_NAMES.get(attribute, attribute)}"
    title += f" ({scores[first]['sequence_count']})"
    chart = Chart(title, 420, 316, 26, 278, float(curve.thresholds[-1]))
    chart.texts.append(Text(chart.width / 2, 15, title, size=_fitted(title, chart.width)))
    chart.draw_axes(curve.x_label, curve.y_label, 5)
    ranked = sorted(scores, key=lambda name: -scores[name][curve.measure])
    for name in ranked[::-1]:  # the best on top
        chart.plot(curve.thresholds, scores[name][f"{kind}_curve"], style[name], 2)
    legend = []
    for name in ranked:
        failed = 0 if attribute else len(report[name]["failed"])
        label = f"{name} [{scores[name][curve.measure]:.3f}]" + f", {failed} failed" * (failed > 0)
        legend.append((label, style[name]))
    chart.draw_legend(legend)
    return chart


def _fitted(text: str, room: float) -> float:
    """The font size at which the text is no wider than that."""
    return min(_FONT_SIZE, round(room / (_LETTER_WIDTH * len(text)), 1))


def _ticks(limit: float) -> list[float]:
    steps = (factor * 10.0**power for power in itertools.count(-1) for factor in (1, 2, 5))
    step = next(step for step in steps if limit / step <= 8)
    return [round(step * place, 1) for place in range(int(limit / step + 1e-9) + 1)]
