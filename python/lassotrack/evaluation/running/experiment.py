"""The grid of sequences, trackers, seeds and trials, and filling it in."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from lassotrack.evaluation.datasets.sequence import Entry, Sequence
from lassotrack.evaluation.running.installation import release
from lassotrack.evaluation.running.methods import Method
from lassotrack.evaluation.running.protocols import Trial, plan_trials
from lassotrack.evaluation.running.results import ResultFolder, Seed
from lassotrack.evaluation.running.runs import Outcome, Run, Track
from lassotrack.evaluation.running.store import RunStore
from lassotrack.evaluation.running.workers import Finished

Outcomes = list[tuple[Trial, Outcome]]  # a trial comes once for each repetition


@dataclass
class Case:
    """One sequence, and every tracker's outcome on each of its trials."""

    entry: Entry
    sequence: Sequence | None = None
    problem: str = ""  # why there is no sequence
    trials: list[Trial] = field(default_factory=list)
    outcomes: dict[tuple[str, Seed], Outcomes] = field(default_factory=dict)


def load_case(entry: Entry, protocol: str, max_frames: int | None) -> Case:
    try:
        sequence = entry.load()
        return Case(entry, sequence, trials=plan_trials(sequence, protocol, max_frames))
    except (ValueError, OSError) as error:
        return Case(entry, problem=str(error))


def find_results(
    cases: list[Case], name: str | None, path: Path, notes: list[str]
) -> list[tuple[str, dict[Seed, ResultFolder]]]:
    """Each tracker's folder for each seed. `path` is one tracker's, or holds several, as boxes/."""
    runs = [(case.entry.name, trial) for case in cases for trial in case.trials]
    own_name = Path(os.path.abspath(path)).name if name is None else name

    def seeds(place: Path) -> dict[Seed, ResultFolder]:
        folder = ResultFolder(place)
        by_seed = folder.seed_folders(runs)
        if not folder.holds_any(runs):
            return by_seed
        if by_seed:
            notes.append(f"Read the files directly in {place}, and not its seed-N folders.")
        return {None: folder}

    if found := seeds(path):
        return [(own_name, found)]
    children = sorted(filter(Path.is_dir, path.iterdir()))
    inner = [(child.name, found) for child in children if (found := seeds(child))]
    if name is not None:
        inner = [(name if len(inner) == 1 else f"{name}/{child}", f) for child, f in inner]
    return inner or [(own_name, {None: ResultFolder(path)})]


def read_results(cases: Iterable[Case], tracker: str, seed: Seed, folder: ResultFolder) -> None:
    for case in cases:
        if case.sequence is not None:
            case.outcomes[tracker, seed] = [
                (trial, outcome)
                for trial in case.trials
                for outcome in folder.read(case.entry.name, case.sequence, trial)
            ]


def run_methods(
    cases: Iterable[Case],
    methods: list[Method],
    seeds: list[int],
    store: RunStore,
    carry_out: Callable[[list[Run]], Finished],
    progress: bool,
) -> int:
    """Fill in the methods' outcomes, storing each as it arrives. Returns how many were reused.

    The trackers take turns on each sequence, so a change in the machine's load meets them alike.
    """
    runs: list[Run] = []
    slots: list[tuple[Outcomes, int]] = []
    reused = 0
    for case in cases:
        if case.sequence is None:
            continue
        grid = [(method, seed) for seed in seeds for method in methods]
        try:
            clip = case.sequence.clip()
        except (ValueError, OSError) as error:
            for method, seed in grid:
                case.outcomes[method.name, seed] = [(trial, str(error)) for trial in case.trials]
            continue
        for method, seed in grid:
            outcomes = case.outcomes[method.name, seed] = [(t, "not run") for t in case.trials]
            for index, trial in enumerate(case.trials):
                run = Run(method, seed, clip, trial, release())
                if track := store.load(run):
                    outcomes[index], reused = (trial, track), reused + 1
                else:
                    runs.append(run)
                    slots.append((outcomes, index))
    lengths = [run.trial.stop - run.trial.start for run in runs]
    bar = tqdm(total=sum(lengths), unit="frame", leave=False, disable=None if progress else True)
    with bar, closing(carry_out(runs)) as finished:
        for position, outcome in finished:
            outcomes, index = slots[position]
            outcomes[index] = runs[position].trial, outcome
            if isinstance(outcome, Track):
                store.save(runs[position], outcome)
            bar.update(lengths[position])
    return reused
