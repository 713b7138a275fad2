"""`evaluate`: from a dataset's folder to a report."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import asdict
from functools import partial
from pathlib import Path

import lassotrack
from lassotrack.evaluation.datasets import open_dataset
from lassotrack.evaluation.files import folder_name
from lassotrack.evaluation.reporting.output import check_output, write_output
from lassotrack.evaluation.reporting.report import Report
from lassotrack.evaluation.running import workers
from lassotrack.evaluation.running.experiment import (
    Case,
    find_results,
    load_case,
    read_results,
    run_methods,
)
from lassotrack.evaluation.running.methods import Methods, as_methods
from lassotrack.evaluation.running.protocols import PROTOCOLS
from lassotrack.evaluation.running.results import Seed
from lassotrack.evaluation.running.runs import Run
from lassotrack.evaluation.running.store import RunStore
from lassotrack.evaluation.scoring.summary import SUMMARY_FORMAT, summarise
from lassotrack.media.source import StrPath
from lassotrack.trackers import DEFAULT_METHOD

Results = StrPath | Iterable[StrPath | tuple[str, StrPath]] | Mapping[str, StrPath]


def evaluate(
    dataset: StrPath,
    methods: Methods = (),
    *,
    results: Results = (),
    out: StrPath | None = None,
    subset: str | None = None,
    sequences: str | Iterable[str] = (),
    protocol: str = "ope",
    seeds: Iterable[int] = (0,),
    max_frames: int | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Report:
    """Run `methods` on the dataset in a folder, and score them beside the folders in `results`.

    A method is text such as `"mjdl:learning_rate=0"`, a `Method`, or a class or function that
    makes a tracker; a mapping gives each a name. With neither methods nor results, the default
    method runs. With `out`, the summary, boxes, plots and HTML report are written there, and runs
    that finished there earlier are reused. At most one of `jobs`, `executor` and `scheduler` says
    where the runs take place.

    A sequence that fails scores 0 and is listed in the report's `failures`. If all do, this raises
    a ValueError.
    """
    protocol, seed_list = protocol.lower(), list(dict.fromkeys(map(operator.index, seeds)))
    _check_settings(protocol, seed_list, max_frames)
    carry_out = _choose_workers(jobs, executor, scheduler)
    paths = _result_paths(results)
    chosen = as_methods(methods) or ([] if paths else as_methods(DEFAULT_METHOD))
    ran = [method.name for method in chosen]
    data = open_dataset(dataset, subset, [sequences] if isinstance(sequences, str) else sequences)
    cases = [load_case(entry, protocol, max_frames) for entry in data.entries]
    notes = [*data.notes, *_mixed_rules(cases)]
    given = [found for name, path in paths for found in find_results(cases, name, path, notes)]
    _check_names(ran + [name for name, _ in given])
    folders = [(name, seed, folder) for name, found in given for seed, folder in found.items()]
    target = None if out is None else Path(out)
    if target:
        check_output(target, ran, [folder.folder for _, _, folder in folders])

    for name, seed, folder in folders:
        read_results(cases, name, seed, folder)
    if chosen:
        store = RunStore(target and target / "runs")
        if reused := run_methods(cases, chosen, seed_list, store, carry_out, progress):
            notes.append(f"Reused {reused} finished runs, and their times, from {out}.")

    trackers: dict[str, list[Seed]] = {name: [*seed_list] for name in ran}
    trackers |= {name: list(found) for name, found in given}
    scope = [data.root.name, subset and Path(subset).name, protocol.upper()]
    scope.append(f"{len(cases)} sequence" + "s" * (len(cases) > 1))
    scope.append(f"first {max_frames} frames" if max_frames else None)
    summary = {name: summarise(cases, name, used) for name, used in trackers.items()}
    report = Report(", ".join(filter(None, scope)), summary, notes)
    if not any(entry["frames"] for entry in summary.values()):
        tracker, sequence, reason = report.failures[0]
        raise ValueError(f"nothing could be scored; {tracker} on {sequence}: {reason}")
    versions = {method.name: method.version for method in chosen}
    for name, entry in summary.items():
        entry["versus"] = {
            other: {key: asdict(report.compare(name, other, key)) for key in ("auc", "precision")}
            for other in summary
            if other != name
        }
        entry["format"] = SUMMARY_FORMAT
        entry["settings"] = {
            "lassotrack": lassotrack.__version__,
            "dataset": data.root.name,
            "subset": subset,
            "protocol": protocol,
            "max_frames": max_frames,
            "method": versions.get(name),
            "seeds": None if None in trackers[name] else trackers[name],
        }
    if target:
        write_output(target, report, cases, trackers, ran)
    return report


def _check_settings(protocol: str, seeds: list[int], max_frames: int | None) -> None:
    if protocol not in PROTOCOLS:
        raise ValueError(f"protocol must be one of {', '.join(PROTOCOLS)}, not {protocol!r}")
    if not seeds or min(seeds) < 0:
        raise ValueError(f"seeds must be one or more whole numbers from 0, not {seeds}")
    if max_frames is not None and max_frames < 2:
        raise ValueError(f"max_frames must be at least 2, not {max_frames}")


def _check_names(names: list[str]) -> None:
    seen = set()
    for name in names:
        if not name or (key := folder_name(name).casefold()) in seen:
            raise ValueError(f"each tracker needs its own name, not {name!r}: put NAME= before it")
        seen.add(key)


def _choose_workers(
    jobs: int, executor: Executor | None, scheduler: str | None
) -> Callable[[list[Run]], workers.Finished]:
    if jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    if (jobs > 1) + (executor is not None) + (scheduler is not None) > 1:
        raise ValueError("give only one of jobs, an executor and a scheduler")
    if executor is not None:
        return partial(workers.on_executor, executor=executor)
    if scheduler is not None:
        return partial(workers.on_dask, address=scheduler)
    return partial(workers.on_processes, jobs=jobs) if jobs > 1 else workers.in_this_process


def _result_paths(results: Results) -> list[tuple[str | None, Path]]:
    if isinstance(results, str | os.PathLike):
        results = [results]
    items = results.items() if isinstance(results, Mapping) else results
    return [(i[0], Path(i[1])) if isinstance(i, tuple) else (None, Path(i)) for i in items]


def _mixed_rules(cases: list[Case]) -> list[str]:
    """A note if the rules differ between sequences, as when one of OTB's has been cut short."""
    groups: dict[str, list[str]] = {}
    for case in cases:
        if case.sequence is not None:
            groups.setdefault(case.sequence.benchmark.name, []).append(case.entry.name)
    parts = [
        f"{rules} rules for {', '.join(names) if len(names) <= 5 else f'{len(names)} sequences'}"
        for rules, names in groups.items()
    ]
    return [f"Scored by {'; '.join(parts)}."] if len(parts) > 1 else []
