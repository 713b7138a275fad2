"""The HTML report: one file, with no script and nothing to fetch."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from operator import itemgetter

import numpy as np

from lassotrack.evaluation.datasets.sequence import Boxes, Sequence
from lassotrack.evaluation.reporting.charts import curve_chart, legend_key, overlap_chart, stroke
from lassotrack.evaluation.reporting.curves import KINDS, Style, attributes, panel, styles
from lassotrack.evaluation.reporting.report import Grid, Report
from lassotrack.evaluation.running.experiment import Case, Seed
from lassotrack.evaluation.scoring import failures
from lassotrack.evaluation.scoring.measures import Track, Values, frame_errors, scored_boxes

_MAX_PICTURES = 600  # in all, about 12 kB each
_MAX_PICTURES_A_SEQUENCE = 12


@dataclass(frozen=True)
class _Trace:
    """One tracker's first run on a sequence."""

    name: str
    style: Style
    boxes: Boxes
    overlaps: Values
    failures: list[int]


def render_page(report: Report, cases: list[Case], seeds: dict[str, Seed]) -> str:
    """`seeds` says which seed's run of each tracker is shown over time."""
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    parts = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(report.title)}</title><style>{style}</style></head><body>",
        "<h1>Tracking evaluation</h1>",
        '<div class="problems">',
        *(f'<p class="failed">{escape(line)}</p>' for line in report.failure_lines()),
        "</div>",
        *(f"<p>{escape(note)}</p>" for note in report.notes),
        *map(_table, report.overview()),
        _plots([curve_chart(panel(report, kind)) for kind in KINDS]),
    ]
    if names := attributes(report):
        parts += ["<h2>Attributes</h2>", *map(_table, report.breakdown("attributes"))]
        parts.append(_plots([curve_chart(panel(report, "success", name)) for name in names]))
    parts += [
        "<h2>Sequences</h2>",
        *(_table(grid, linked=True) for grid in report.breakdown("sequences")),
        "<h2>Overlap over time</h2>",
        f"<p>A failure begins where overlap falls under {failures.LOST_BELOW} for "
        f"{failures.LOST_FOR} frames, or to the end, and lasts until it is back at "
        f"{failures.FOUND_AT}. Frames count from 0, at the first one scored. The target is absent "
        "in grey stretches, and is the white box in pictures. Of several seeds or runs, the first "
        "is shown.</p>",
    ]
    allowance = min(max(_MAX_PICTURES // len(cases), 1), _MAX_PICTURES_A_SEQUENCE)
    for number, case in enumerate(cases):
        labels = escape(", ".join(case.entry.attributes))
        parts.append(f'<h3 id="s{number}">{escape(case.entry.name)} <small>{labels}</small></h3>')
        parts.append(_sequence(report, case, seeds, allowance if number < _MAX_PICTURES else 0))
    return "\n".join([*parts, "</body></html>\n"])


def _plots(charts: list[str]) -> str:
    return f'<div class="plots">{"".join(charts)}</div>'


def _table(grid: Grid, linked: bool = False) -> str:
    rows = ["".join(f"<th>{escape(cell)}</th>" for cell in grid.header)]
    for number, row in enumerate(grid.rows):
        name, *cells = map(escape, row)
        name = f'<a href="#s{number}">{name}</a>' if linked else name
        rows.append("".join(f"<td>{cell}</td>" for cell in (name, *cells)))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="scroll"><b>{escape(grid.title)}</b><table>{body}</table></div>'


def _sequence(report: Report, case: Case, seeds: dict[str, Seed], allowance: int) -> str:
    if case.sequence is None:
        return f'<p class="failed">{escape(case.problem)}</p>'
    sequence, trial = case.sequence, case.trials[0]
    traces, lines = [], []
    for name, style in styles(report).items():
        outcome = case.outcomes[name, seeds[name]][0]
        if isinstance(outcome, Track):
            overlaps, _ = frame_errors(sequence, trial, outcome)
            starts = [trial.start + row for row in failures.failure_starts(overlaps)]
            boxes = scored_boxes(sequence, trial, outcome)
            traces.append(_Trace(name, style, boxes, overlaps, starts))
            remark = f"fails at frame {', '.join(map(str, starts))}" if starts else "no failure"
        else:
            remark = f"no result: {outcome}"
        label = f"{name} [{report[name]['sequences'][case.entry.name]['auc']:.3f}]"
        lines.append(f"<li>{legend_key(label, style)}{escape(remark)}</li>")
    series = [(trace.style, trace.overlaps, trace.failures) for trace in traces]
    chart = overlap_chart(trial.start, sequence.absent[trial.start : trial.stop], series)
    figures = "".join(_figures(sequence, trial.start, traces, allowance))
    return f'{chart}<ul>{"".join(lines)}</ul><div class="pictures">{figures}</div>'


def _figures(sequence: Sequence, start: int, traces: list[_Trace], allowance: int) -> Iterator[str]:
    # Every tracker's first failure is chosen before any tracker's second.
    ranked = [(n, frame, trace) for trace in traces for n, frame in enumerate(trace.failures)]
    shown = sorted(sorted(ranked, key=itemgetter(0))[:allowance], key=itemgetter(1))
    wanted = [(f, np.array([sequence.truth[f], trace.boxes[f - start]])) for _, f, trace in shown]
    place = 'x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"'.format
    pictures = failures.pictures(sequence, wanted)
    for picture, (frame, (truth, box)), (_, _, trace) in zip(pictures, wanted, shown, strict=False):
        yield (
            f'<figure><svg viewBox="{" ".join(map(str, picture.view))}">'
            f'<image {place(*picture.view)} href="{picture.uri}"/>'
            f'<rect {place(*truth)} class="truth"/><rect {place(*box)} {stroke(trace.style, 2)}/>'
            f"</svg><figcaption>{escape(trace.name)}, frame {frame}</figcaption></figure>"
        )
