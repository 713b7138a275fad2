"""One tracker's entry in `summary.json`: its scores averaged over sequences and seeds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lassotrack.evaluation.datasets.sequence import GOT10K
from lassotrack.evaluation.running.experiment import Case, Seed
from lassotrack.evaluation.scoring.measures import PRECISION_PIXELS, Score

Summary = dict[str, Any]

SUMMARY_FORMAT = 1
MEANS = ("auc", "precision", "success_rate", "mean_overlap", "center_error")

_HALF, _THREE_QUARTERS = 10, 15  # places in the success curve


def summarise(cases: list[Case], tracker: str, seeds: Sequence[Seed]) -> Summary:
    """A sequence that failed scores 0. `completed` then holds the means without it."""
    scores: dict[str, list[Score]] = {}
    failed: dict[str, str] = {}
    for case in cases:
        row = scores[case.entry.name] = []
        for seed in seeds:
            found = case.score(tracker, seed)
            row.append(Score() if isinstance(found, str) else found)
            if isinstance(found, str):
                failed.setdefault(case.entry.name, f"seed {seed}: " * (len(seeds) > 1) + found)
    rows = list(scores.values())
    summary = {**_measures(rows), **_curves(rows), "failed": failed}
    if {case.sequence.benchmark for case in cases if case.sequence} == {GOT10K}:
        summary |= _got10k_measures(cases, rows)
    if failed and (whole := [row for name, row in scores.items() if name not in failed]):
        summary["completed"] = _measures(whole)
    if len(seeds) > 1:
        summary["per_seed"] = {
            str(seed): _measures([[row[place]] for row in rows]) for place, seed in enumerate(seeds)
        }
    summary["attributes"] = {}
    for attribute in sorted({name for case in cases for name in case.entry.attributes}):
        chosen = [scores[case.entry.name] for case in cases if attribute in case.entry.attributes]
        summary["attributes"][attribute] = _measures(chosen) | _curves(chosen)
    summary["sequences"] = {name: _measures([row]) for name, row in scores.items()}
    return summary


def _measures(rows: list[list[Score]]) -> Summary:
    """`rows` holds a row a sequence and a column a seed."""
    per_seed = np.array([[_means(score) for score in row] for row in rows]).mean(axis=0)
    scores = [score for row in rows for score in row]
    frames, seconds = sum(s.frames for s in scores), sum(s.seconds for s in scores)
    measures = {
        **_named(per_seed.mean(axis=0)),
        "fps": frames / seconds if seconds else None,
        "frames": frames,
        "sequence_count": len(rows),
    }
    if len(per_seed) > 1:
        with np.errstate(invalid="ignore"):
            measures["std"] = _named(per_seed.std(axis=0, ddof=1))
    counts = np.sum([score.visibility for score in scores], axis=0)
    (found_absent, false_visible), (missed, found) = counts
    if found_absent + false_visible:
        measures["visible"] = {
            "precision": _ratio(found, found + false_visible),
            "recall": _ratio(found, found + missed),
            "f_score": _ratio(2 * found, 2 * found + false_visible + missed),
            "absent_recall": _ratio(found_absent, found_absent + false_visible),
        }
    return measures


def _means(score: Score) -> list[float]:
    auc, precision = score.success.mean(), score.precision[PRECISION_PIXELS]
    return [auc, precision, score.success[_HALF], score.mean_overlap, score.center_error]


def _named(values: Any) -> Summary:
    """JSON has no NaN, which is the centre error of a sequence that failed."""
    pairs = zip(MEANS, values.tolist(), strict=True)
    return {name: value if math.isfinite(value) else None for name, value in pairs}


def _curves(rows: list[list[Score]]) -> Summary:
    scores = [score for row in rows for score in row]
    return {
        "success_curve": np.mean([score.success for score in scores], axis=0).tolist(),
        "precision_curve": np.mean([score.precision for score in scores], axis=0).tolist(),
    }


def _got10k_measures(cases: list[Case], rows: list[list[Score]]) -> Summary:
    """GOT-10k pools frames where the others average sequences. Failed frames count as 0."""
    totals, frames = np.zeros(3), 0
    for case, row in zip(cases, rows, strict=True):
        if case.sequence is not None:
            valid = case.sequence.valid
            count = sum(int(valid[trial.start + 1 : trial.stop].sum()) for trial in case.trials)
            for score in row:
                values = [score.mean_overlap, *score.success[[_HALF, _THREE_QUARTERS]]]
                totals, frames = totals + count * np.array(values), frames + count
    return dict(zip(("ao", "sr50", "sr75"), (totals / max(frames, 1)).tolist(), strict=True))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
