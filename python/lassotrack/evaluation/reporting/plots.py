"""The charts as PNG and PDF files. Needs matplotlib."""

import io
import math
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from lassotrack.evaluation.files import write_file
from lassotrack.evaluation.reporting.charts import KINDS, Chart, curve_charts
from lassotrack.evaluation.reporting.report import Report

_COLUMNS = 3
_MAX_CHARTS = 60
_POINTS_AN_INCH = 72  # a chart's pixel is a point, matplotlib's unit for fonts and lines
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def write_plots(report: Report, folder: Path) -> None:
    for kind in KINDS:
        stem = kind.replace("_", "-")
        _save(curve_charts(report, kind), folder / stem)
        charts = curve_charts(report, kind, by_attribute=True)
        _save(charts[:_MAX_CHARTS], folder / f"{stem}-by-attribute")


def _save(charts: list[Chart], stem: Path) -> None:
    paths = [stem.with_suffix(suffix) for suffix in (".png", ".pdf")]
    if not charts:
        for path in paths:  # an earlier evaluation's would pass for this one's
            path.unlink(missing_ok=True)
        return
    figure = _figure(charts)
    for path in paths:
        buffer = io.BytesIO()
        figure.savefig(buffer, format=path.suffix[1:], dpi=180 if len(charts) == 1 else 100)
        write_file(path, buffer.getvalue())


def _figure(charts: list[Chart]) -> Figure:
    columns = min(len(charts), _COLUMNS)
    cell_width, cell_height = charts[0].width, max(chart.height for chart in charts)
    width, height = columns * cell_width, math.ceil(len(charts) / columns) * cell_height
    figure = Figure(figsize=(width / _POINTS_AN_INCH, height / _POINTS_AN_INCH))
    for place, chart in enumerate(charts):
        row, column = divmod(place, columns)
        shift = Affine2D().translate(column * cell_width, row * cell_height - height)
        to_figure = shift.scale(1 / width, -1 / height) + figure.transFigure
        for line in chart.lines:
            xs, ys = line.points.T
            dashes = (0, line.style.dashes) if line.style.dashes else "-"
            color = line.style.color
            figure.add_artist(
                Line2D(xs, ys, color=color, lw=line.width, ls=dashes, transform=to_figure)
            )
        for text in chart.texts:
            figure.text(
                text.x,
                text.y,
                text.text,
                size=text.size,
                ha=_ALIGNMENTS[text.anchor],
                rotation=text.angle,
                rotation_mode="anchor",
                parse_math=False,
                transform=to_figure,
            )
    return figure
