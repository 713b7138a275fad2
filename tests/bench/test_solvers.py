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
    sections = "--only peers --only one-signal --only threads"
    options = f"--peer scikit-learn {sections} --repeats 1 --share 0.005"
    command = [sys.executable, "-Xutf8", BENCH / "solvers.py", tmp_path, *options.split()]
    lines = subprocess.check_output(command, encoding="utf-8").splitlines()
    objectives = [line.split(" | ")[4] for line in lines if line.startswith(("| lasso", "| omp"))]
    ours, theirs = np.array([cell.split(" / ") for cell in objectives], float).T
    assert len(ours) == 14
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_the_sections_without_their_peers_pass_their_checks(tmp_path):
    cv2.imwrite(tmp_path / "1.png", GRAY.astype(np.uint8))
    sections = "--only variants --only joint --only learning"
    options = f"--peer none {sections} --dtype float32 --repeats 1 --share 0.005"
    command = [sys.executable, "-Xutf8", BENCH / "solvers.py", tmp_path, *options.split()]
    output = subprocess.check_output(command, encoding="utf-8")
    assert output.count("float32") == 13


def test_the_joint_and_learning_checks_count_wrong_answers(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    from solver_joint import JOINT_CASES, JointProblem
    from solver_learning import LearningProblem

    joint = JointProblem.cut(GRAY, JOINT_CASES[0], "float64", 0.02)
    codes = np.array(joint.solve())
    assert joint.check(codes).wrong == 0
    codes[1, 0] *= 1.01
    codes[:, 1] = 0
    assert joint.check(codes).wrong == 2

    learning = LearningProblem.cut(GRAY, "float32", 0.01)
    atoms = learning.solve()
    assert learning.check(atoms)[0].wrong == 0
    atoms[0] *= 1.01
    assert learning.check(atoms)[0].wrong == 1


@pytest.mark.parametrize("solver", ["lasso", "omp"])
@pytest.mark.parametrize("changes", [{}, {"masked": True}, {"n_nonzero": None, "tol": 0.1}])
def test_the_check_counts_wrong_codes(solver, changes, monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    from solver_problems import CASES, Problem

    problem = Problem.cut(GRAY, solver, CASES[0]._replace(**changes), "float32", 0.002)
    codes = problem.solve()
    assert problem.check(codes).wrong == 0
    codes[0] *= 1.01
    codes[1] = 0
    assert problem.check(codes).wrong == 2
