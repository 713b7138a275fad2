"""What an evaluation found, as data and as tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lassotrack.evaluation.scoring.comparison import Difference, paired_bootstrap
from lassotrack.evaluation.scoring.summary import Summary

_MEASURES = {
    "AUC": "auc",
    "precision": "precision",
    "normalized": "normalized_precision",
    "success": "success_rate",
    "overlap": "mean_overlap",
    "error px": "center_error",
    "AO": "ao",
    "SR 0.5": "sr50",
    "SR 0.75": "sr75",
    "fps": "fps",
}
_VISIBLE = {
    "precision": "precision",
    "recall": "recall",
    "absent recall": "absent_recall",
    "tracking precision": "tracking_precision",
    "tracking recall": "tracking_recall",
    "F-score": "f_score",
}


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        )
        return "\n".join([self.title, *lines])


class Report(Mapping[str, Summary]):
    """The content of `summary.json`, by tracker: `report["mjdl"]["auc"]`. Prints as a table."""

    def __init__(self, title: str, summary: dict[str, Summary], notes: list[str]) -> None:
        self.title, self.summary, self.notes = title, summary, notes

    def __getitem__(self, tracker: str) -> Summary:
        return self.summary[tracker]

    def __iter__(self) -> Iterator[str]:
        return iter(self.summary)

    def __len__(self) -> int:
        return len(self.summary)

    def __str__(self) -> str:
        return self.text()

    @property
    def failures(self) -> list[tuple[str, str, str]]:
        """Tracker, sequence and reason, for each sequence that scores 0 because it failed."""
        return [(name, key, why) for name in self for key, why in self[name]["failed"].items()]

    def compare(self, first: str, second: str, measure: str = "auc") -> Difference:
        """`first` minus `second`, with a paired bootstrap interval over sequences."""
        a, b = ([s[measure] for s in self[name]["sequences"].values()] for name in (first, second))
        return paired_bootstrap(a, b)

    def text(self, per_sequence: bool = False) -> str:
        grids = [*self.overview(), *self.breakdown("attributes")]
        if per_sequence:
            grids += self.breakdown("sequences")
        remarks = "\n".join([*self.failure_lines(), *self.notes])
        return "\n\n".join(filter(None, [*map(str, grids), remarks]))

    def failure_lines(self) -> list[str]:
        trackers: dict[tuple[str, str], list[str]] = {}
        for tracker, sequence, reason in self.failures:
            trackers.setdefault((sequence, reason), []).append(tracker)
        lines = [
            f"FAILED, and scored as 0: {', '.join(names)} on {sequence}: {reason}"
            for (sequence, reason), names in trackers.items()
        ]
        for name in self:
            if rest := self[name].get("completed"):
                count = rest["sequence_count"]
                lines.append(f"{name} on the {count} that did not fail: {_pair(rest)}")
        return lines

    def overview(self) -> list[Grid]:
        ranked = sorted(self, key=lambda name: -self[name]["auc"])
        columns = {
            label: key
            for label, key in _MEASURES.items()
            if any(self[name].get(key) is not None for name in self)
        }
        rows = [[name, *(_cell(self[name], key) for key in columns.values())] for name in ranked]
        grids = [Grid(self.title, ["tracker", *columns], rows)]
        if self.failures:
            grids[0].header.append("failed")
            for name, row in zip(ranked, rows, strict=True):
                row.append(str(len(self[name]["failed"])))
        if seen := [name for name in ranked if "visible" in self[name]]:
            rows = [[n, *(_cell(self[n]["visible"], k) for k in _VISIBLE.values())] for n in seen]
            grids.append(Grid("Telling when the target is visible", ["tracker", *_VISIBLE], rows))
        first, *others = self
        if others:
            rows = [
                [other, *(str(self.compare(first, other, key)) for key in ("auc", "precision"))]
                for other in others
            ]
            title = f"{first} minus each other tracker, with a 95% interval over sequences"
            grids.append(Grid(title, ["tracker", "AUC", "precision"], rows))
        return grids

    def breakdown(self, part: str) -> list[Grid]:
        """AUC and precision for each of the "attributes" or "sequences", if there are any."""
        rows = []
        for key, measures in next(iter(self.values()))[part].items():
            label = f"{key} ({measures['sequence_count']})" if part == "attributes" else key
            rows.append([label, *(_pair(self[name][part][key]) for name in self)])
        kind = part.removesuffix("s")
        return [Grid(f"AUC / precision by {kind}", [kind, *self], rows)] if rows else []


def _pair(measures: Summary) -> str:
    return f"{measures['auc']:.3f} / {measures['precision']:.3f}"


def _cell(measures: Mapping[str, Any], key: str) -> str:
    if measures.get(key) is None:
        return "-"
    digits = 1 if key in ("fps", "center_error") else 3
    spread = measures.get("std", {}).get(key)
    return f"{measures[key]:.{digits}f}" + ("" if spread is None else f" ± {spread:.{digits}f}")
