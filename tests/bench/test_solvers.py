import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

BENCH = Path(__file__).parents[2] / "bench"
GRAY = cv2.resize(np.random.default_rng(0).uniform(0, 255, (30, 40)), (160, 120))


def test_our_objectives_are_scikit_learns(tmp_path):
    pytest.importorskip("sklearn")
    cv2.imwrite(tmp_path / "1.png", GRAY.astype(np.uint8))
    options = "--peer scikit-learn --only peers --only threads --repeats 1 --share 0.005"
    command = [sys.executable, "-Xutf8", BENCH / "solvers.py", tmp_path, *options.split()]
    lines = subprocess.check_output(command, encoding="utf-8").splitlines()
    objectives = [line.split(" | ")[4] for line in lines if line.startswith(("| lasso", "| omp"))]
    ours, theirs = np.array([cell.split(" / ") for cell in objectives], float).T
    assert len(ours) == 12
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


@pytest.mark.parametrize("solver", ["lasso", "omp"])
def test_the_check_counts_wrong_codes(solver, monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    from solver_problems import CASES, Problem

    problem = Problem.cut(GRAY, solver, CASES[0], "float32", 0.002)
    codes = problem.solve()
    assert problem.check(codes).wrong == 0
    codes[0] *= 1.01
    codes[1] = 0
    assert problem.check(codes).wrong == 2
