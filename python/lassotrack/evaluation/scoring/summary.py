"""One tracker's entry in `summary.json`: its scores averaged over sequences and seeds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lassotrack.evaluation.running.experiment import Case
from lassotrack.evaluation.running.results import Seed
from lassotrack.evaluation.scoring.measures import PRECISION_PLACE, Score, counted_frames, score
from lassotrack.evaluation.scoring.visibility import visibility_measures

Summary = dict[str, Any]

SUMMARY_FORMAT = 1

_HALF, _THREE_QUARTERS = 10, 15  # places in the success curve


def summarise(cases: list[Case], tracker: str, seeds: Sequence[Seed]) -> Summary:
    """A sequence that failed scores 0. `completed` then holds the means without it."""
    scores: dict[str, list[Score]] = {}
    failed: dict[str, str] = {}
    for case in cases:
        row = scores[case.entry.name] = []
        for seed in seeds:
            found = _score(case, tracker, seed)
            row.append(_failure(case) if isinstance(found, str) else found)
            if isinstance(found, str):
                failed.setdefault(case.entry.name, f"seed {seed}: " * (len(seeds) > 1) + found)
    benchmarks = [case.sequence.benchmark for case in cases if case.sequence]
    normalized = all(benchmark.reports_normalized_precision for benchmark in benchmarks)

    def measures(rows: list[list[Score]], curves: bool = False) -> Summary:
        return _measures(rows, normalized) | (_curves(rows, normalized) if curves else {})

    rows = list(scores.values())
    summary = {**measures(rows, curves=True), "failed": failed}
    if all(benchmark.reports_pooled_frames for benchmark in benchmarks):
        summary |= _pooled([found for row in rows for found in row])
    if failed and (whole := [row for name, row in scores.items() if name not in failed]):
        summary["completed"] = measures(whole)
    if len(seeds) > 1:
        summary["per_seed"] = {
            str(seed): measures([[row[place]] for row in rows]) for place, seed in enumerate(seeds)
        }
    summary["attributes"] = {}
    for attribute in sorted({name for case in cases for name in case.entry.attributes}):
        chosen = [scores[case.entry.name] for case in cases if attribute in case.entry.attributes]
        summary["attributes"][attribute] = measures(chosen, curves=True)
    summary["sequences"] = {name: measures([row]) for name, row in scores.items()}
    return summary


def _score(case: Case, tracker: str, seed: Seed) -> Score | str:
    """The score, or the reason why there is none."""
    if case.sequence is None:
        return case.problem
    runs = []
    for trial, outcome in case.outcomes[tracker, seed]:
        if isinstance(outcome, str):
            return f"{trial.label}: {outcome}" if trial.label else outcome
        runs.append((trial, outcome))
    try:
        return score(case.sequence, runs)
    except ValueError as error:
        return str(error)


def _failure(case: Case) -> Score:
    """Its frames keep their weight where frames are pooled."""
    if case.sequence is None:
        return Score()
    return Score(counted=sum(int(counted_frames(case.sequence, t).sum()) for t in case.trials))


def _measures(rows: list[list[Score]], normalized: bool) -> Summary:
    """`rows` holds a row a sequence and a column a seed."""
    means = [[_means(found, normalized) for found in row] for row in rows]
    per_seed = np.array([[[*named.values()] for named in row] for row in means]).mean(axis=0)
    scores = [found for row in rows for found in row]
    frames, seconds = sum(s.frames for s in scores), sum(s.seconds for s in scores)
    measures = {
        **_named(list(means[0][0]), per_seed.mean(axis=0)),
        "fps": frames / seconds if seconds else None,
        "frames": frames,
        "sequence_count": len(rows),
    }
    if len(per_seed) > 1:
        with np.errstate(invalid="ignore"):
            measures["std"] = _named(list(means[0][0]), per_seed.std(axis=0, ddof=1))
    if visible := visibility_measures([s.visibility for s in scores]):
        measures["visible"] = visible
    return measures


def _means(found: Score, normalized: bool) -> dict[str, float]:
    means = {
        "auc": found.success.mean(),
        "precision": found.precision[PRECISION_PLACE],
        "success_rate": found.success[_HALF],
        "mean_overlap": found.mean_overlap,
        "center_error": found.center_error,
    }
    if normalized:
        means["normalized_precision"] = found.normalized_precision[PRECISION_PLACE]
    return means


def _named(names: list[str], values: Any) -> Summary:
    """JSON has no NaN, which is the centre error of a sequence that failed."""
    pairs = zip(names, values.tolist(), strict=True)
    return {name: value if math.isfinite(value) else None for name, value in pairs}


def _curves(rows: list[list[Score]], normalized: bool) -> Summary:
    return {
        f"{kind}_curve": np.mean([getattr(s, kind) for row in rows for s in row], axis=0).tolist()
        for kind in ("success", "precision", *["normalized_precision"] * normalized)
    }


def _pooled(scores: list[Score]) -> Summary:
    """Means over the frames of all sequences and repetitions, not over sequences."""
    sums = [[s.overlap_sum, *s.counted * s.success[[_HALF, _THREE_QUARTERS]]] for s in scores]
    means = np.sum(sums, axis=0) / max(sum(s.counted for s in scores), 1)
    return _named(["ao", "sr50", "sr75"], means)
