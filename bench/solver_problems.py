"""The problems that solvers.py times, the other libraries' calls, and the checks on an answer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

import lassotrack
from lassotrack.base.arrays import Doubles, Reals

SOLVERS = ("lasso", "omp")
#: The breach allowed: as a share of lam for the lasso, and of the signal's length for OMP.
ALLOWED = {"lasso": {"float32": 1e-2, "float64": 1e-6}, "omp": {"float32": 1e-4, "float64": 1e-9}}


class Case(NamedTuple):
    side: int
    atoms: int
    signals: int
    lam: float
    n_nonzero: int | None = 10
    tol: float | None = None
    masked: bool = False  # half of each signal is missing


CASES = Case(8, 256, 5000, 0.15), Case(16, 512, 2000, 0.1), Case(22, 200, 600, 0.075)
#: Each is a name, its solvers, and the case.
VARIANTS = (
    ("half masked", SOLVERS, Case(8, 256, 5000, 0.075, masked=True)),
    ("half masked", SOLVERS, Case(16, 512, 500, 0.05, masked=True)),
    ("`tol` 0.1", ("omp",), Case(8, 256, 5000, 0, None, 0.1)),
    ("`tol` 0.1", ("omp",), Case(16, 512, 1000, 0, None, 0.1)),
    ("dense codes", SOLVERS, Case(16, 512, 100, 0.002, 128)),
    ("tall signals", SOLVERS, Case(64, 64, 1000, 0.05)),
)
ONE_SIGNAL = Case(8, 16_000, 1, 0.15)


class Check(NamedTuple):
    objective: float
    wrong: int


def windows(gray: Doubles, side: int, count: int) -> Doubles:
    """Random square patches, with one gray level of noise."""
    random, view = np.random.default_rng(0), sliding_window_view(gray, (side, side))
    rows, columns = random.integers(view.shape[:2], size=(count, 2)).T
    return view[rows, columns] + random.standard_normal((count, side, side))


def standardised(patches: Doubles, dtype: str) -> Reals:
    """As rows, less their means, at unit length."""
    rows = patches.reshape(len(patches), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(dtype)


class Problem(NamedTuple):
    solver: str
    signals: Reals
    atoms: Reals
    case: Case
    mask: NDArray[np.bool_] | None = None

    @classmethod
    def cut(cls, gray: Doubles, solver: str, case: Case, dtype: str, share: float) -> Self:
        count = case.atoms + max(1, round(share * case.signals))
        patches = standardised(windows(gray, case.side, count), dtype)
        signals, mask = patches[case.atoms :], None
        if case.masked:
            halves = np.indices(signals.shape)[1] % 2 == 0
            mask = np.random.default_rng(1).permuted(halves, axis=1)
        return cls(solver, signals, patches[: case.atoms], case, mask)

    def __str__(self) -> str:
        return f"{self.atoms.shape[1]}×{len(self.atoms)}×{len(self.signals)}"

    def solve(self, **keywords: Any) -> Any:
        X, D, case = self.signals, self.atoms, self.case
        if self.solver == "lasso":
            return lassotrack.lasso(X, D, case.lam, mask=self.mask, **keywords)
        return lassotrack.omp(X, D, case.n_nonzero, tol=case.tol, mask=self.mask, **keywords)

    def check(self, answer: Any) -> Check:
        """The lasso's optimality conditions; for OMP, its limit, and least squares on its support.

        OMP's supports are not compared, since SPAMS picks atoms by another rule (it is the
        order-recursive variant). The mean objective shows how good each library's choices are.
        """
        codes = np.float64(answer if isinstance(answer, np.ndarray) else answer.toarray())
        atoms, active, case = np.float64(self.atoms), codes != 0, self.case
        residuals = (self.signals - codes @ atoms) * (1 if self.mask is None else self.mask)
        slopes, objective = residuals @ atoms.T, np.sum(residuals**2, axis=1) / 2
        allowed = ALLOWED[self.solver][self.atoms.dtype.name]
        if self.solver == "lasso":
            objective += case.lam * np.abs(codes).sum(axis=1)
            slopes /= case.lam
            breaches = np.where(active, np.abs(slopes - np.sign(codes)), np.abs(slopes) - 1)
        else:
            breaches = np.abs(slopes) * active
        right = breaches.max(axis=1) <= allowed
        if self.solver == "omp" and case.tol is None:
            right &= active.sum(axis=1) == case.n_nonzero
        elif self.solver == "omp":
            right &= 2 * objective <= case.tol * (1 + allowed)
        return Check(objective.mean(), np.sum(~right))


def extra_megabytes(problem: Problem, sparse: bool) -> float:
    """How far one call raises the process's peak memory, beyond its result. Linux only."""

    def peak() -> int:
        status = Path("/proc/self/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])

    few = problem._replace(signals=problem.signals[:1], atoms=problem.atoms[:16])
    few.solve(sparse=sparse)  # loads the code
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak()
    codes = problem.solve(sparse=sparse)
    parts = [codes.data, codes.indices, codes.indptr] if sparse else [codes]
    return (peak() - before - sum(part.nbytes for part in parts)) / 1e6


def spams_calls(problem: Problem) -> dict[str, Callable[[], Any]]:
    """SPAMS takes columns, so it reads our rows in place. Its sparse result is left sparse."""
    import spams

    X, D, case = problem.signals.T, problem.atoms.T, problem.case
    # Without `eps`, its float32 OMP can return nothing but zeros.
    limits = {"L": case.n_nonzero or len(D), "eps": case.tol or 0.0, "lambda1": 0.0}
    if problem.mask is not None:
        masked = X, D, np.asfortranarray(problem.mask.T)
        if problem.solver == "omp":
            return {"": lambda: spams.ompMask(*masked, **limits, numThreads=1).T}
        lam = case.lam / problem.mask.mean()  # it multiplies this by the share observed
        return {"": lambda: spams.lassoMask(*masked, lambda1=lam, numThreads=1).T}
    if problem.solver == "omp":
        return {"": lambda: spams.omp(X, D, **limits, numThreads=1).T}
    lasso = partial(spams.lasso, X, D=D, lambda1=case.lam, numThreads=1)
    return {"": lambda: lasso(cholesky=False).T, "cholesky": lambda: lasso(cholesky=True).T}


def sklearn_calls(problem: Problem) -> dict[str, Callable[[], Any]]:
    from sklearn.decomposition import sparse_encode
    from sklearn.linear_model import orthogonal_mp

    X, D, case = problem.signals, problem.atoms, problem.case
    if problem.mask is not None:
        return {}
    if problem.solver == "omp":
        limits = {"n_nonzero_coefs": case.n_nonzero, "tol": case.tol, "precompute": len(X) > 1}
        return {"": lambda: np.atleast_2d(orthogonal_mp(D.T, X.T, **limits).T)}
    return {
        mode: partial(sparse_encode, X, D, algorithm=f"lasso_{mode}", alpha=case.lam)
        for mode in ("lars", "cd")
    }


#: Each library's ways to solve a problem. The fastest is the one reported.
PEERS = {"SPAMS": spams_calls, "scikit-learn": sklearn_calls}
