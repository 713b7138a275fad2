"""The HTML report: one file, with no script and nothing to fetch."""

from dataclasses import dataclass, field
from operator import itemgetter

import jinja2
import numpy as np

from lassotrack.evaluation.datasets.benchmark import Boxes, has_box
from lassotrack.evaluation.datasets.sequence import Sequence
from lassotrack.evaluation.reporting import charts
from lassotrack.evaluation.reporting.pictures import Picture, pictures
from lassotrack.evaluation.reporting.report import Report
from lassotrack.evaluation.running.experiment import Case
from lassotrack.evaluation.running.results import Seed
from lassotrack.evaluation.running.runs import Track, Values
from lassotrack.evaluation.scoring import failures
from lassotrack.evaluation.scoring.measures import frame_overlaps, scored_boxes

_MAX_PICTURES = 600  # in all, about 12 kB each
_MAX_PICTURES_A_SEQUENCE = 12


@dataclass(frozen=True)
class _Trace:
    """One tracker's first run on a sequence, or the reason why there is none."""

    name: str
    style: charts.Style
    problem: str = ""
    failures: dict[int, Boxes] = field(default_factory=dict)  # its box, by each one's first frame


@dataclass(frozen=True)
class _Figure:
    picture: Picture
    frame: int
    trace: _Trace
    truth: list[float]
    box: list[float] | None


@dataclass(frozen=True)
class _Timeline:
    chart: charts.Chart
    absences: list[list[float]]
    traces: list[_Trace]
    figures: list[_Figure]


def render_page(report: Report, cases: list[Case], seeds: dict[str, Seed]) -> str:
    """`seeds` says which seed's run of each tracker is shown over time."""
    allowance = min(max(_MAX_PICTURES // len(cases), 1), _MAX_PICTURES_A_SEQUENCE)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["path"] = _path
    return environment.get_template("page.html").render(
        report=report,
        overall=[chart for kind in charts.KINDS for chart in charts.curve_charts(report, kind)],
        by_attribute=charts.curve_charts(report, "success", by_attribute=True),
        failures=failures,
        timelines=(
            (case, _timeline(report, case, seeds, allowance if number < _MAX_PICTURES else 0))
            for number, case in enumerate(cases)
        ),
    )


def _timeline(
    report: Report, case: Case, seeds: dict[str, Seed], allowance: int
) -> _Timeline | None:
    if case.sequence is None:
        return None
    sequence, trial = case.sequence, case.trials[0]
    traces, series = [], []
    for name, style in charts.styles(report).items():
        _, outcome = case.outcomes[name, seeds[name]][0]
        if not isinstance(outcome, Track):
            traces.append(_Trace(name, style, problem=outcome))
            continue
        boxes = scored_boxes(sequence, trial, outcome)
        overlaps = frame_overlaps(sequence, trial, boxes)
        starts = {trial.start + row: boxes[row] for row in failures.failure_starts(overlaps)}
        traces.append(_Trace(name, style, failures=starts))
        series.append((style, overlaps))
    chart = charts.overlap_chart(trial.start, trial.stop - trial.start, series)
    absences = charts.spans(chart, trial.start, sequence.absent[trial.frames])
    return _Timeline(chart, absences, traces, _figures(sequence, traces, allowance))


def _figures(sequence: Sequence, traces: list[_Trace], allowance: int) -> list[_Figure]:
    # Every tracker's first failure is chosen before any tracker's second.
    ranked = [(n, frame, trace) for trace in traces for n, frame in enumerate(trace.failures)]
    shown = sorted(sorted(ranked, key=itemgetter(0))[:allowance], key=itemgetter(1))
    wanted = [(f, np.array([sequence.truth[f], trace.failures[f]])) for _, f, trace in shown]
    found = zip(pictures(sequence, wanted), wanted, shown, strict=False)
    return [
        _Figure(
            picture, frame, trace, pair[0].tolist(), pair[1].tolist() if has_box(pair)[1] else None
        )
        for picture, (frame, pair), (_, _, trace) in found
    ]


def _path(points: Values) -> str:
    """SVG path data. A NaN leaves a gap."""
    steps, pen = [], "M"
    for x, y in points.round(1).tolist():
        if y == y:
            steps.append(f"{pen}{x:g} {y:g}")
        pen = " " if y == y else "M"
    return "".join(steps)
