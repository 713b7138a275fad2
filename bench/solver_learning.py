"""The dictionary that solvers.py has each library learn, and the check on it."""

from typing import NamedTuple, Self

import numpy as np

import lassotrack
from lassotrack.base.arrays import Doubles, Reals
from solver_problems import Case, Check, Problem, standardised, windows

CASE = Case(8, 256, 51_200, 0.15)


class LearningProblem(NamedTuple):
    signals: Reals
    unseen: Reals

    @classmethod
    def cut(cls, gray: Doubles, dtype: str, share: float) -> Self:
        count = max(5, round(share * CASE.signals))
        patches = standardised(windows(gray, CASE.side, count + count // 5), dtype)
        return cls(patches[:count], patches[count:])

    def solve(self) -> Reals:
        return lassotrack.learn_dictionary(self.signals, CASE.atoms, CASE.lam)

    def solve_by_spams(self) -> Reals:
        import spams

        one_pass = {"batchsize": 512, "iter": -(-len(self.signals) // 512)}
        settings = {"K": CASE.atoms, "lambda1": CASE.lam, "numThreads": 1, "verbose": False}
        return spams.trainDL(self.signals.T, **one_pass, **settings).T

    def check(self, atoms: Reals) -> list[Check]:
        """The objective on the signals and on unseen ones, by codes that are themselves checked.

        An atom longer than 1 would lower it unfairly, and counts as wrong.
        """
        too_long = np.sum(np.linalg.norm(atoms, axis=1) > 1 + 1e-5)
        problems = [Problem("lasso", signals, atoms, CASE) for signals in self]
        checks = [problem.check(problem.solve()) for problem in problems]
        return [check._replace(wrong=check.wrong + too_long) for check in checks]
