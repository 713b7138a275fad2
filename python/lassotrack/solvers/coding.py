"""Sparse coding. Rows are signals and rows are atoms, as in scikit-learn."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Reals
from lassotrack.base.checks import check_integer, check_real, check_reals, check_threads

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: The Gram matrix of this many atoms takes 2 GiB in float64.
MAX_ATOMS = 16384
# With sparse output, dense codes exist only this many values at a time.
_CHUNK_VALUES = 1 << 20


@overload
def lasso(
    X: ArrayLike,
    D: ArrayLike,
    lam: float,
    positive: bool = ...,
    l2: float = ...,
    threads: int = ...,
    *,
    sparse: Literal[False] = ...,
) -> Reals: ...
@overload
def lasso(
    X: ArrayLike,
    D: ArrayLike,
    lam: float,
    positive: bool = ...,
    l2: float = ...,
    threads: int = ...,
    *,
    sparse: bool,
) -> "Reals | csr_array": ...
def lasso(
    X: ArrayLike,
    D: ArrayLike,
    lam: float,
    positive: bool = False,
    l2: float = 0.0,
    threads: int = 1,
    *,
    sparse: bool = False,
) -> "Reals | csr_array":
    """For each row x of `X`, the code c that minimises ½‖x − cD‖² + lam‖c‖₁ + ½·l2‖c‖².

    `X` is ``(n, dim)`` and `D` is ``(atoms, dim)``; the result is ``(n, atoms)``, or ``(atoms,)``
    for one 1-D signal. It is float32 if both inputs are, and otherwise float64. `positive` keeps
    codes non-negative. `sparse` returns a SciPy ``csr_array``, coding a chunk at a time.
    """
    signals, atoms = _check_problem(X, D)
    lam, l2, threads = check_real("lam", lam), check_real("l2", l2), check_threads(threads)
    return _code(
        signals,
        len(atoms),
        sparse,
        lambda x: _native.lasso(x, atoms, lam, bool(positive), l2, threads),
    )


@overload
def omp(
    X: ArrayLike, D: ArrayLike, n_nonzero: int, threads: int = ..., *, sparse: Literal[False] = ...
) -> Reals: ...
@overload
def omp(
    X: ArrayLike, D: ArrayLike, n_nonzero: int, threads: int = ..., *, sparse: bool
) -> "Reals | csr_array": ...
def omp(
    X: ArrayLike, D: ArrayLike, n_nonzero: int, threads: int = 1, *, sparse: bool = False
) -> "Reals | csr_array":
    """Orthogonal matching pursuit: codes with at most `n_nonzero` atoms each.

    Atoms are chosen by angle, so they need not have unit length. Shapes, precision and `sparse` are
    as in :func:`lasso`.
    """
    signals, atoms = _check_problem(X, D)
    n_nonzero = check_integer("n_nonzero", n_nonzero, 1, len(atoms))
    threads = check_threads(threads)
    return _code(signals, len(atoms), sparse, lambda x: _native.omp(x, atoms, n_nonzero, threads))


def _check_problem(X: ArrayLike, D: ArrayLike) -> tuple[Reals, Reals]:
    signals, atoms = check_reals("X", X), check_reals("D", D)
    if atoms.ndim != 2 or atoms.size == 0:
        raise ValueError(f"D must be (atoms, dim) and not empty, but has shape {atoms.shape}")
    if len(atoms) > MAX_ATOMS:
        raise ValueError(f"D has {len(atoms)} atoms; the limit is {MAX_ATOMS}")
    if signals.ndim not in (1, 2) or signals.shape[-1] != atoms.shape[1]:
        raise ValueError(
            f"X must be (n, {atoms.shape[1]}) to match D of shape {atoms.shape}, "
            f"but has shape {signals.shape}"
        )
    dtype = np.result_type(signals, atoms)
    return np.require(signals, dtype, ["C", "A"]), np.require(atoms, dtype, ["C", "A"])


def _code(
    signals: Reals, atoms: int, sparse: bool, solve: Callable[[Reals], Reals]
) -> "Reals | csr_array":
    rows = np.atleast_2d(signals)
    if not sparse:
        return solve(rows).reshape(*signals.shape[:-1], atoms)
    from scipy.sparse import csr_array

    values, columns = np.empty(0, rows.dtype), np.empty(0, np.int32)
    ends = np.zeros(len(rows) + 1, np.int32 if len(rows) * atoms < 2**31 else np.int64)
    # Each chunk rebuilds the Gram matrix, so it has at least as many signals as there are atoms.
    chunk = max(_CHUNK_VALUES // atoms, atoms)
    for start in range(0, max(len(rows), 1), chunk):
        codes = solve(rows[start : start + chunk])
        found, filled = np.flatnonzero(codes != 0), len(values)
        row_ends = np.searchsorted(found, atoms * np.arange(1, len(codes) + 1))
        ends[start + 1 : start + 1 + len(codes)] = filled + row_ends
        for whole, part in (values, codes.take(found)), (columns, found % atoms):
            whole.resize(filled + len(found), refcheck=False)  # in place: joining would double it
            whole[filled:] = part
        del codes  # before the next chunk is made
    return csr_array((values, columns, ends), shape=(len(rows), atoms))
