"""The joint lasso that solvers.py times, the other libraries' calls, and the check on an answer.

The peers solve it as a group lasso on a block-diagonal design, which is built before the clock
starts. Their tolerances are no tighter than ours, and SPAMS stops after 300 iterations.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

import lassotrack
from lassotrack.base.arrays import Doubles, Reals
from solver_problems import ALLOWED, Case, Check, standardised, windows

JOINT_CASES = Case(8, 256, 600, 0.2), Case(22, 200, 600, 0.1)


class JointProblem(NamedTuple):
    signals: list[Reals]
    atoms: list[Reals]
    lam: float
    solver: str = "joint lasso"

    @classmethod
    def cut(cls, gray: Doubles, case: Case, dtype: str, share: float) -> Self:
        """The two modalities are a patch's gray levels and the size of its gradient."""
        patches = windows(gray, case.side, case.atoms + max(1, round(share * case.signals)))
        edges = np.hypot(*np.gradient(patches, axis=(1, 2)))
        both = standardised(patches, dtype), standardised(edges, dtype)
        return cls([a[case.atoms :] for a in both], [a[: case.atoms] for a in both], case.lam)

    def __str__(self) -> str:
        count, dim = self.signals[0].shape
        return f"{len(self.atoms)} of {dim}×{len(self.atoms[0])}×{count}"

    def solve(self) -> list[Reals]:
        return lassotrack.joint_lasso(self.signals, self.atoms, self.lam)

    def check(self, answer: Any) -> Check:
        codes, atoms = np.array(answer, np.float64), np.array(self.atoms, np.float64)
        residuals = self.signals - codes @ atoms
        slopes, lengths = residuals @ atoms.transpose(0, 2, 1), np.linalg.norm(codes, axis=0)
        directions = codes / np.where(lengths > 0, lengths, 1)
        breaches = np.linalg.norm(slopes / self.lam - directions, axis=0) - (lengths == 0)
        right = breaches.max(axis=1) <= ALLOWED["lasso"][self.atoms[0].dtype.name]
        objective = np.sum(residuals**2, axis=(0, 2)) / 2 + self.lam * lengths.sum(axis=1)
        return Check(objective.mean(), np.sum(~right))

    def stacked(self) -> tuple[Reals, Reals, float]:
        """The signals side by side, a design with an atom's columns together, and our accuracy."""
        atoms, count = np.array(self.atoms), len(self.atoms)
        design = np.einsum("kjd,kl->kdjl", atoms, np.eye(count, dtype=atoms.dtype))
        design = np.asfortranarray(design.reshape(count * atoms.shape[2], -1))
        return np.hstack(self.signals), design, ALLOWED["lasso"][atoms.dtype.name]

    def unstacked(self, codes: Any) -> Reals:
        return np.reshape(codes, (len(self.signals[0]), -1, len(self.atoms))).transpose(2, 0, 1)


def spams_calls(problem: JointProblem) -> dict[str, Callable[[], Any]]:
    import spams

    X, design, accuracy = problem.stacked()
    start = np.zeros((design.shape[1], len(X)), X.dtype, order="F")
    model = {"loss": "square", "regul": "group-lasso-l2", "size_group": len(problem.atoms)}
    method = {"compute_gram": True, "tol": accuracy, "it0": 10, "max_it": 300, "numThreads": 1}
    return {
        "": lambda: problem.unstacked(
            spams.fistaFlat(X.T, design, start, lambda1=problem.lam, **model, **method).T
        )
    }


def skglm_calls(problem: JointProblem) -> dict[str, Callable[[], Any]]:
    from skglm import GroupLasso

    X, design, accuracy = problem.stacked()
    X, design = np.float64(X), np.asfortranarray(design, np.float64)  # its only precision here
    alpha = problem.lam / len(design)
    model = GroupLasso(len(problem.atoms), alpha, tol=accuracy * alpha, fit_intercept=False)
    model.fit(design, X[0])  # compiles it
    return {"": lambda: problem.unstacked([model.fit(design, x).coef_ for x in X])}


def adelie_calls(problem: JointProblem) -> dict[str, Callable[[], Any]]:
    import adelie

    X, design, accuracy = problem.stacked()
    groups = np.arange(0, design.shape[1], len(problem.atoms))
    settings = {"groups": groups, "penalty": np.ones(len(groups), X.dtype), "early_exit": False}
    settings |= {"tol": max((accuracy * problem.lam) ** 2, 1e-14), "progress_bar": False}
    settings |= {"newton_tol": max(100 * np.finfo(X.dtype).eps, 1e-12)}
    matrix = adelie.matrix.dense(design)

    def by_gram() -> Any:
        gram = adelie.matrix.dense(np.asfortranarray(design.T @ design), method="cov")
        solve, path = adelie.solver.gaussian_cov, np.array([problem.lam], X.dtype)
        return codes([solve(gram, b, lmda_path=path, **settings) for b in X @ design])

    def by_design() -> Any:
        options = settings | {"intercept": False, "lmda_path": [problem.lam / len(design)]}
        return codes([adelie.grpnet(matrix, adelie.glm.gaussian(x), **options) for x in X])

    def codes(states: list[Any]) -> Any:
        return problem.unstacked([state.betas[-1].toarray() for state in states])

    return {"gram": by_gram, "design": by_design}


JOINT_PEERS = {"SPAMS": spams_calls, "skglm": skglm_calls, "adelie": adelie_calls}
