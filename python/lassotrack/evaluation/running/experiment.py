"""The grid of sequences, trackers, seeds and trials, and filling it in."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field

from tqdm import tqdm

from lassotrack.evaluation.datasets.sequence import Entry, Sequence
from lassotrack.evaluation.running.methods import Method
from lassotrack.evaluation.running.protocols import Trial, plan_trials
from lassotrack.evaluation.running.results import ResultFolder
from lassotrack.evaluation.running.runs import Outcome, Run, release
from lassotrack.evaluation.running.store import RunStore
from lassotrack.evaluation.running.workers import Finished
from lassotrack.evaluation.scoring.measures import Score, Track, score

Seed = int | None  # None for a folder of results


@dataclass
class Case:
    """One sequence, and every tracker's outcome on each of its trials."""

    entry: Entry
    sequence: Sequence | None = None
    problem: str = ""  # why there is no sequence
    trials: list[Trial] = field(default_factory=list)
    outcomes: dict[tuple[str, Seed], list[Outcome]] = field(default_factory=dict)

    def score(self, tracker: str, seed: Seed) -> Score | str:
        """The score, or the reason why there is none."""
        if self.sequence is None:
            return self.problem
        runs: list[tuple[Trial, Track]] = []
        for trial, outcome in zip(self.trials, self.outcomes[tracker, seed], strict=True):
            if isinstance(outcome, str):
                return f"{trial.label}: {outcome}" if trial.label else outcome
            runs.append((trial, outcome))
        try:
            return score(self.sequence, runs)
        except ValueError as error:
            return str(error)


def load_case(entry: Entry, protocol: str, max_frames: int | None) -> Case:
    try:
        sequence = entry.load()
        return Case(entry, sequence, trials=plan_trials(sequence, protocol, max_frames))
    except (ValueError, OSError) as error:
        return Case(entry, problem=str(error))


def read_results(cases: Iterable[Case], tracker: str, folder: ResultFolder) -> None:
    for case in cases:
        if case.sequence is not None:
            case.outcomes[tracker, None] = [
                folder.read(case.entry.name, case.sequence, trial) for trial in case.trials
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
    slots: list[tuple[list[Outcome], int]] = []
    reused = 0
    for case in cases:
        if case.sequence is None:
            continue
        grid = [(method, seed) for seed in seeds for method in methods]
        try:
            clip = case.sequence.clip()
        except (ValueError, OSError) as error:
            for method, seed in grid:
                case.outcomes[method.name, seed] = [str(error)] * len(case.trials)
            continue
        for method, seed in grid:
            outcomes = case.outcomes[method.name, seed] = ["not run"] * len(case.trials)
            for index, trial in enumerate(case.trials):
                run = Run(method, seed, clip, trial, release())
                if track := store.load(run):
                    outcomes[index], reused = track, reused + 1
                else:
                    runs.append(run)
                    slots.append((outcomes, index))
    lengths = [run.trial.stop - run.trial.start for run in runs]
    bar = tqdm(total=sum(lengths), unit="frame", leave=False, disable=None if progress else True)
    with bar, closing(carry_out(runs)) as finished:
        for position, outcome in finished:
            outcomes, index = slots[position]
            outcomes[index] = outcome
            if isinstance(outcome, Track):
                store.save(runs[position], outcome)
            bar.update(lengths[position])
    return reused
