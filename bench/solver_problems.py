"""The problems that solvers.py times, the other libraries' calls, and the checks on an answer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import lassotrack
from lassotrack.base.arrays import Doubles, Reals

SOLVERS = ("lasso", "omp")
NONZEROS = 10
#: The breach allowed: as a share of lam for the lasso, and of the signal's length for OMP.
ALLOWED = {"lasso": {"float32": 1e-2, "float64": 1e-6}, "omp": {"float32": 1e-4, "float64": 1e-9}}


class Case(NamedTuple):
    side: int
    atoms: int
    signals: int
    lam: float


CASES = Case(8, 256, 5000, 0.15), Case(16, 512, 2000, 0.1), Case(22, 200, 600, 0.075)


class Check(NamedTuple):
    objective: float
    wrong: int


class Problem(NamedTuple):
    solver: str
    signals: Reals
    atoms: Reals
    lam: float

    @classmethod
    def cut(cls, gray: Doubles, solver: str, case: Case, dtype: str, share: float) -> Self:
        """Random patches with one gray level of noise, less their means, at unit length."""
        random = np.random.default_rng(0)
        windows = sliding_window_view(gray, (case.side, case.side))
        count = case.atoms + max(1, round(share * case.signals))
        rows, columns = random.integers(windows.shape[:2], size=(count, 2)).T
        patches = windows[rows, columns].reshape(count, -1)
        patches += random.standard_normal(patches.shape)
        patches -= patches.mean(axis=1, keepdims=True)
        patches = (patches / np.linalg.norm(patches, axis=1, keepdims=True)).astype(dtype)
        return cls(solver, patches[case.atoms :], patches[: case.atoms], case.lam)

    def __str__(self) -> str:
        return f"{self.atoms.shape[1]}×{len(self.atoms)}×{len(self.signals)}"

    def solve(self, **keywords: Any) -> Any:
        if self.solver == "lasso":
            return lassotrack.lasso(self.signals, self.atoms, self.lam, **keywords)
        return lassotrack.omp(self.signals, self.atoms, NONZEROS, **keywords)

    def check(self, answer: Any) -> Check:
        """The lasso's optimality conditions; for OMP, a full support and least squares on it.

        OMP's supports are not compared, since SPAMS picks atoms by another rule (it is the
        order-recursive variant). The mean objective shows how good each library's choices are.
        """
        codes = np.float64(answer if isinstance(answer, np.ndarray) else answer.toarray())
        atoms, active = np.float64(self.atoms), codes != 0
        residuals = self.signals - codes @ atoms
        slopes, objective = residuals @ atoms.T, np.sum(residuals**2, axis=1) / 2
        if self.solver == "lasso":
            objective += self.lam * np.abs(codes).sum(axis=1)
            slopes /= self.lam
            breaches = np.where(active, np.abs(slopes - np.sign(codes)), np.abs(slopes) - 1)
        else:
            breaches = np.abs(slopes) * active
        right = breaches.max(axis=1) <= ALLOWED[self.solver][self.atoms.dtype.name]
        if self.solver == "omp":
            right &= active.sum(axis=1) == NONZEROS
        return Check(objective.mean(), np.sum(~right))


def extra_megabytes(problem: Problem, sparse: bool) -> float:
    """How far one call raises the process's peak memory, beyond its result. Linux only."""

    def peak() -> int:
        status = Path("/proc/self/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])

    problem._replace(signals=problem.signals[:1]).solve(sparse=sparse)  # loads the code
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak()
    codes = problem.solve(sparse=sparse)
    parts = [codes.data, codes.indices, codes.indptr] if sparse else [codes]
    return (peak() - before - sum(part.nbytes for part in parts)) / 1e6


def spams_calls(problem: Problem) -> dict[str, Callable[[], Any]]:
    """SPAMS takes columns, so it reads our rows in place. Its sparse result is left sparse."""
    import spams

    X, D = problem.signals.T, problem.atoms.T
    if problem.solver == "omp":
        # Without `eps`, its float32 OMP can return nothing but zeros.
        return {"": lambda: spams.omp(X, D, L=NONZEROS, eps=0.0, lambda1=0.0, numThreads=1).T}
    lasso = partial(spams.lasso, X, D=D, lambda1=problem.lam, numThreads=1)
    return {"": lambda: lasso(cholesky=False).T, "cholesky": lambda: lasso(cholesky=True).T}


def sklearn_calls(problem: Problem) -> dict[str, Callable[[], Any]]:
    from sklearn.decomposition import sparse_encode

    encode = partial(sparse_encode, problem.signals, problem.atoms)
    if problem.solver == "omp":
        return {"": partial(encode, algorithm="omp", n_nonzero_coefs=NONZEROS)}
    return {
        mode: partial(encode, algorithm=f"lasso_{mode}", alpha=problem.lam)
        for mode in ("lars", "cd")
    }


#: Each library's ways to solve a problem. The fastest is the one reported.
PEERS = {"SPAMS": spams_calls, "scikit-learn": sklearn_calls}
