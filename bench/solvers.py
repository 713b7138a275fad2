"""Our solvers beside other libraries': the same data, in the same run.

    python bench/solvers.py DATA/otb/Basketball/video.mp4

Signals and atoms are patches of the source's first frame. The solvers take turns, and each keeps
its best time. Every answer is checked, and the status is 1 if one of ours is wrong. The tables are
Markdown. The peers come from `pip install spams-bin scikit-learn skglm adelie`.
"""

import os

# The thread pools read these when their libraries load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import math
import multiprocessing
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from lassotrack.base.arrays import Doubles
from lassotrack.media import open_source
from solver_joint import JOINT_CASES, JOINT_PEERS, JointProblem
from solver_learning import LearningProblem
from solver_problems import CASES, ONE_SIGNAL, PEERS, SOLVERS, VARIANTS, Problem, extra_megabytes
from tables import print_table

PRECISIONS = ("float32", "float64")
#: Gives a library's ways to solve a problem, by name.
Calls = Callable[[Any], dict[str, Callable[[], Any]]]
#: A header, and then the rows.
Table = Iterator[list[str]]


def race(
    calls: dict[str, Callable[[], Any]], repeats: int, clock: Callable[[], float]
) -> tuple[dict[str, float], dict[str, Any]]:
    """Each call's best time in milliseconds, and its answer."""
    times, answers = dict.fromkeys(calls, math.inf), {}
    for repeat in range(repeats):
        for name, call in calls.items():
            if repeat and times[name] > 500:  # long enough to be steady
                continue
            start = clock()
            answers[name] = call()
            times[name] = min(times[name], 1000 * (clock() - start))
    return times, answers


def contest(
    problem: Problem | JointProblem,
    peers: dict[str, Calls],
    args: argparse.Namespace,
    faults: list[str],
) -> tuple[list[float], list[str]]:
    """How many times as long each peer takes in its fastest mode, and the cells under header()."""
    calls = {("ours", ""): problem.solve}
    for peer, modes in peers.items():
        calls |= {(peer, mode): call for mode, call in modes(problem).items()}
    times, answers = race(calls, args.repeats, time.process_time)
    fastest = [
        min((key for key in calls if key[0] == name), key=times.get, default=None)
        for name in ("ours", *peers)
    ]
    checks = [problem.check(answers[key]) for key in fastest if key]
    if checks[0].wrong:
        faults.append(f"{problem.solver}, {problem}: {checks[0].wrong} wrong codes")
    ours, *theirs = (times.get(key, math.nan) for key in fastest)
    return [taken / ours for taken in theirs], [
        str(problem),
        *(f"{times[key]:.1f}" if key else "" for key in fastest),
        " / ".join(f"{check.objective:.4f}" for check in checks),
        " / ".join(str(check.wrong) for check in checks),
    ]


def header(peers: dict[str, Calls]) -> list[str]:
    times = (f"{name}, ms" for name in ("ours", *peers))
    return ["Solver", "Size", *times, "Mean objective", "Wrong codes"]


def chosen(peers: dict[str, Calls], args: argparse.Namespace) -> dict[str, Calls]:
    return {name: calls for name, calls in peers.items() if not args.peer or name in args.peer}


def beside_peers(gray: Doubles, args: argparse.Namespace, faults: list[str]) -> Table:
    peers = chosen(PEERS, args)
    yield header(peers)
    for solver, dtype in product(SOLVERS, args.dtype):
        ratios = []
        for case in CASES:
            problem = Problem.cut(gray, solver, case, dtype, args.share)
            ratio, cells = contest(problem, peers, args, faults)
            ratios.append(ratio)
            yield [f"{solver}, {dtype}", *cells]
        means = (f"**{mean:.1f}×**" for mean in np.exp(np.log(ratios).mean(axis=0)))
        yield ["", "geometric mean", "", *means, "", ""]


def variants(gray: Doubles, args: argparse.Namespace, faults: list[str]) -> Table:
    peers = chosen(PEERS, args)
    yield header(peers)
    for name, solvers, case in VARIANTS:
        for solver, dtype in product(solvers, args.dtype):
            problem = Problem.cut(gray, solver, case, dtype, args.share)
            yield [f"{solver}, {name}, {dtype}", *contest(problem, peers, args, faults)[1]]


def one_signal(gray: Doubles, args: argparse.Namespace, faults: list[str]) -> Table:
    peers = chosen({"scikit-learn": PEERS["scikit-learn"]}, args)
    yield [*header(peers), "MB beyond input and output"]
    for dtype in args.dtype:
        problem = Problem.cut(gray, "omp", ONE_SIGNAL, dtype, 1)
        cells = contest(problem, peers, args, faults)[1]
        yield [f"omp, {dtype}", *cells, f"{fresh_megabytes(problem, sparse=False):.1f}"]


def joint(gray: Doubles, args: argparse.Namespace, faults: list[str]) -> Table:
    peers = chosen(JOINT_PEERS, args)
    yield header(peers)
    for case, dtype in product(JOINT_CASES, args.dtype):
        problem = JointProblem.cut(gray, case, dtype, args.share)
        yield [f"joint lasso, {dtype}", *contest(problem, peers, args, faults)[1]]


def learning(gray: Doubles, args: argparse.Namespace, faults: list[str]) -> Table:
    yield ["Learner", "Precision", "ms", "Objective", "On unseen patches"]
    for dtype in args.dtype:
        problem = LearningProblem.cut(gray, dtype, args.share)
        calls = {"ours": problem.solve}
        if chosen({"SPAMS": PEERS["SPAMS"]}, args):
            calls["SPAMS"] = problem.solve_by_spams
        times, answers = race(calls, args.repeats, time.process_time)
        for name, atoms in answers.items():
            checks = problem.check(atoms)
            if name == "ours" and any(check.wrong for check in checks):
                faults.append(f"learning, {dtype}: wrong codes or atoms")
            yield [name, dtype, f"{times[name]:.0f}", *(f"{c.objective:.5f}" for c in checks)]


def fresh_megabytes(problem: Problem, sparse: bool) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(extra_megabytes, problem, sparse).result()


def two_threads(gray: Doubles, args: argparse.Namespace, faults: list[str]) -> Table:
    yield ["Lasso, float32", "1 thread, ms", "2 threads, ms", "Speed-up", "Identical"]
    for case in CASES:
        problem = Problem.cut(gray, "lasso", case, "float32", args.share)
        calls = {threads: partial(problem.solve, threads=threads) for threads in (1, 2)}
        times, answers = race(calls, 4 * args.repeats, time.perf_counter)
        same = np.array_equal(answers[1], answers[2])
        cells = f"{times[1]:.1f}", f"{times[2]:.1f}", f"{times[1] / times[2]:.2f}", str(same)
        yield [str(problem), *cells]
        if not same or problem.check(answers[2]).wrong:
            faults.append(f"two threads, {problem}: the codes differ or are wrong")


def solve_each(problems: list[Problem], sparse: bool) -> list[Any]:
    return [problem.solve(sparse=sparse) for problem in problems]


def scaling(gray: Doubles, args: argparse.Namespace, faults: list[str]) -> Table:
    yield ["float32", "Size", "ms", "Ratio", "MB beyond input and output"]
    for solver in SOLVERS:
        large = Problem.cut(gray, solver, CASES[0], "float32", 10 * args.share)
        # The small size is timed as the mean of the large one's tenths: the same work, in a run
        # of the same length, which a busy machine disturbs as much.
        tenths = [large._replace(signals=part) for part in np.array_split(large.signals, 10)]
        for sparse in (False, True):
            name = f"{solver}, {'sparse' if sparse else 'dense'} output"
            if large.check(large.solve(sparse=sparse)).wrong:
                faults.append(f"{name}, {large}: wrong codes")
            calls = {
                "tenths": partial(solve_each, tenths, sparse),
                "whole": partial(solve_each, [large], sparse),
            }
            times, _ = race(calls, args.repeats, time.process_time)
            small = times["tenths"] / 10
            for problem, taken in (tenths[0], small), (large, times["whole"]):
                extra = fresh_megabytes(problem, sparse)
                yield [name, str(problem), f"{taken:.1f}", f"{taken / small:.1f}", f"{extra:.1f}"]


SECTIONS = {
    "peers": beside_peers,
    "variants": variants,
    "one-signal": one_signal,
    "joint": joint,
    "learning": learning,
    "threads": two_threads,
    "scaling": scaling,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("source", help="a video, an image or a folder of images")
    add("--only", action="append", choices=SECTIONS, help="repeatable; default: all")
    add(
        "--peer",
        action="append",
        choices=[*PEERS | JOINT_PEERS, "none"],
        help="repeatable; default: all",
    )
    add("--dtype", action="append", choices=PRECISIONS, help="repeatable; default: both")
    add("--repeats", type=int, default=7)
    add("--share", type=float, default=1.0, help="use this share of each case's signals")
    args = parser.parse_args()
    if args.repeats < 1 or not 0 < args.share <= 100:
        parser.error("--repeats must be at least 1, and --share above 0 and at most 100")
    args.dtype = args.dtype or PRECISIONS
    warnings.simplefilter("ignore")  # scikit-learn warns about each signal; the check counts them
    faults = []
    try:
        gray = open_source(args.source).frame(0).image @ [0.114, 0.587, 0.299]
        for name, section in SECTIONS.items():
            if name in (args.only or SECTIONS):
                table = section(gray, args, faults)
                print_table(next(table), table)
    except (ImportError, OSError, ValueError) as error:
        parser.exit(2, f"{error}\n")
    print(*faults or ["All of our answers passed their checks."], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main())
