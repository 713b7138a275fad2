"""Success and precision plots in the benchmark's style, as PNG and PDF. Needs matplotlib."""

import io
import math
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lassotrack.evaluation.reporting.curves import KINDS, Panel, attributes, panel
from lassotrack.evaluation.reporting.report import Report
from lassotrack.evaluation.running.store import replace_file

_COLUMNS = 3
_MAX_PANELS = 60


def write_plots(report: Report, folder: Path) -> None:
    for kind in KINDS:
        _save([panel(report, kind)], folder / kind)
        panels = [panel(report, kind, name) for name in attributes(report)[:_MAX_PANELS]]
        _save(panels, folder / f"{kind}-by-attribute")


def _save(panels: list[Panel], stem: Path) -> None:
    paths = [stem.with_suffix(suffix) for suffix in (".png", ".pdf")]
    if not panels:
        for path in paths:  # an earlier evaluation's would pass for this one's
            path.unlink(missing_ok=True)
        return
    columns = min(len(panels), _COLUMNS)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(5 * columns, 4 * rows))
    grid = figure.add_gridspec(
        rows,
        columns,
        left=0.65 / (5 * columns),
        right=1 - 0.2 / (5 * columns),
        bottom=0.55 / (4 * rows),
        top=1 - 0.35 / (4 * rows),
        wspace=0.2,
        hspace=0.3,
    )
    for place, content in enumerate(panels):
        _draw(figure.add_subplot(grid[place]), content)
    for path in paths:
        buffer = io.BytesIO()
        figure.savefig(buffer, format=path.suffix[1:], dpi=200 if len(panels) == 1 else 110)
        replace_file(path, buffer.getvalue())


def _draw(axes: Axes, content: Panel) -> None:
    lines = []
    for rank, (_, style, values) in enumerate(content.curves):
        dashes = (0, style.dashes) if style.dashes else "-"
        order = 2 + 1 / (1 + rank)
        lines += axes.plot(
            content.thresholds, values, color=style.color, linestyle=dashes, lw=2, zorder=order
        )
    axes.set(xlim=(0, content.thresholds[-1]), ylim=(0, 1))
    axes.set(xlabel=content.x_label, ylabel=content.y_label)
    axes.set_title(content.title, fontsize=10, parse_math=False)
    axes.grid(linestyle=":")
    legend = axes.legend(lines, [label for label, _, _ in content.curves], fontsize=8, loc="best")
    for text in legend.get_texts():
        text.set_parse_math(False)
