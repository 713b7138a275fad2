"""What the success and precision plots show, whichever library draws them."""

from dataclasses import dataclass

from lassotrack.evaluation.datasets.sequence import ATTRIBUTE_NAMES
from lassotrack.evaluation.reporting.report import Report
from lassotrack.evaluation.scoring.measures import ERROR_THRESHOLDS, OVERLAP_THRESHOLDS

KINDS = ("success", "precision")

# Okabe and Ito's palette, which colour-blind readers can tell apart, less its faint yellow.
_COLORS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5))


@dataclass(frozen=True)
class Style:
    color: str
    dashes: tuple[float, ...]  # in line widths


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    thresholds: list[float]
    curves: list[tuple[str, Style, list[float]]]  # with their legend entries, best first


def styles(report: Report) -> dict[str, Style]:
    """A tracker looks the same in every plot."""
    return {
        name: Style(_COLORS[place % len(_COLORS)], _DASHES[place // len(_COLORS) % len(_DASHES)])
        for place, name in enumerate(report)
    }


def attributes(report: Report) -> list[str]:
    return list(next(iter(report.values()))["attributes"])


def panel(report: Report, kind: str, attribute: str | None = None) -> Panel:
    scores = {n: s["attributes"][attribute] if attribute else s for n, s in report.items()}
    first = next(iter(report))
    title = f"{kind.capitalize()} plots of {report[first]['settings']['protocol'].upper()}"
    if attribute:
        title += f" – {ATTRIBUTE_NAMES.get(attribute, attribute)}"
    title += f" ({scores[first]['sequence_count']})"
    key, style, curves = "auc" if kind == "success" else "precision", styles(report), []
    for name in sorted(scores, key=lambda name: -scores[name][key]):
        failed = f", {count} failed" if (count := len(report[name]["failed"])) else ""
        label = f"{name} [{scores[name][key]:.3f}]{'' if attribute else failed}"
        curves.append((label, style[name], scores[name][f"{kind}_curve"]))
    if kind == "success":
        return Panel(title, "Overlap threshold", "Success rate", [*OVERLAP_THRESHOLDS], curves)
    return Panel(title, "Location error threshold (px)", "Precision", [*ERROR_THRESHOLDS], curves)
