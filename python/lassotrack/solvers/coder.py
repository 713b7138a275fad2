"""A dictionary made ready for coding, call after call."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Reals, split_masked
from lassotrack.base.checks import check_integer, check_real, check_threads
from lassotrack.solvers.inputs import Mask, check_atoms, check_mask, check_signals, contiguous

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# With sparse output, the core holds the codes of only this many signals at a time.
_CHUNK = 4800


class Coder:
    """Codes signals against a copy of `D`, and keeps the Gram matrix between calls.

    The codes are exactly those of :func:`lassotrack.lasso` and :func:`lassotrack.omp`. Threads may
    share a coder, and a pickle holds only the atoms.
    """

    def __init__(self, D: ArrayLike, threads: int = 1) -> None:
        self._adopt(check_atoms(D).copy(), threads)
        self._core(self._atoms.dtype)  # checks the values now

    @classmethod
    def _borrowing(cls, D: ArrayLike, threads: int) -> Self:
        """A coder for one call, in which `D` cannot change and so need not be copied."""
        coder = cls.__new__(cls)
        coder._adopt(check_atoms(D).view(), threads)
        return coder

    def _adopt(self, atoms: Reals, threads: int) -> None:
        atoms.flags.writeable = False
        self._atoms, self.threads = atoms, check_threads(threads)
        self._cores: dict[np.dtype[Any], Any] = {}

    def __reduce__(self) -> tuple[type[Self], tuple[Reals, int]]:
        return type(self), (self._atoms, self.threads)

    @property
    def atoms(self) -> Reals:
        """The dictionary, read-only."""
        return self._atoms

    @overload
    def lasso(
        self,
        X: ArrayLike,
        lam: float,
        positive: bool = ...,
        l2: float = ...,
        *,
        mask: ArrayLike | None = ...,
        sparse: Literal[False] = ...,
    ) -> Reals: ...
    @overload
    def lasso(
        self,
        X: ArrayLike,
        lam: float,
        positive: bool = ...,
        l2: float = ...,
        *,
        mask: ArrayLike | None = ...,
        sparse: bool,
    ) -> "Reals | csr_array": ...
    def lasso(
        self,
        X: ArrayLike,
        lam: float,
        positive: bool = False,
        l2: float = 0.0,
        *,
        mask: ArrayLike | None = None,
        sparse: bool = False,
    ) -> "Reals | csr_array":
        """See :func:`lassotrack.lasso`."""
        penalty = check_real("lam", lam), bool(positive), check_real("l2", l2)
        return self._code(_native.lasso, X, mask, sparse, penalty)

    @overload
    def omp(
        self,
        X: ArrayLike,
        n_nonzero: int | None = ...,
        *,
        tol: float | None = ...,
        mask: ArrayLike | None = ...,
        sparse: Literal[False] = ...,
    ) -> Reals: ...
    @overload
    def omp(
        self,
        X: ArrayLike,
        n_nonzero: int | None = ...,
        *,
        tol: float | None = ...,
        mask: ArrayLike | None = ...,
        sparse: bool,
    ) -> "Reals | csr_array": ...
    def omp(
        self,
        X: ArrayLike,
        n_nonzero: int | None = None,
        *,
        tol: float | None = None,
        mask: ArrayLike | None = None,
        sparse: bool = False,
    ) -> "Reals | csr_array":
        """See :func:`lassotrack.omp`."""
        if n_nonzero is None and tol is None:
            raise ValueError("omp needs n_nonzero, tol or both, to know when to stop")
        most = len(self._atoms)
        limits = (
            most if n_nonzero is None else check_integer("n_nonzero", n_nonzero, 1, most),
            None if tol is None else check_real("tol", tol),
        )
        return self._code(_native.omp, X, mask, sparse, limits)

    def _core(self, dtype: np.dtype[Any]) -> Any:
        if dtype not in self._cores:
            kind = _native.Coder32 if dtype == np.float32 else _native.Coder64
            self._cores[dtype] = kind(contiguous(self._atoms, dtype))
        return self._cores[dtype]

    def _code(
        self,
        solver: Callable[..., Any],
        X: ArrayLike,
        mask: ArrayLike | None,
        sparse: bool,
        settings: tuple[Any, ...],
    ) -> Any:
        plain, masked = split_masked(X)
        signals = check_signals(plain, self._atoms)
        observed, threads = check_mask(mask, signals, masked), check_threads(self.threads)
        rows = contiguous(np.atleast_2d(signals), np.result_type(signals, self._atoms))
        core, n_atoms = self._core(rows.dtype), len(self._atoms)

        def solve(rows: Reals, observed: Mask | None) -> Any:
            return solver(rows, core, observed, bool(sparse), *settings, threads)

        if sparse:
            return _sparse_codes(solve, rows, observed, n_atoms)
        return solve(rows, observed).reshape(*signals.shape[:-1], n_atoms)


def _sparse_codes(
    solve: Callable[[Reals, Mask | None], Any], rows: Reals, mask: Mask | None, n_atoms: int
) -> "csr_array":
    from scipy.sparse import csr_array

    values, columns = np.empty(0, rows.dtype), np.empty(0, np.int32)
    ends = np.zeros(len(rows) + 1, np.int64)
    for start in range(0, len(rows), _CHUNK):
        chunk, filled = slice(start, start + _CHUNK), len(values)
        *parts, chunk_ends = solve(rows[chunk], None if mask is None else mask[chunk])
        ends[1:][chunk] = filled + chunk_ends
        for whole, part in zip((values, columns), parts, strict=True):
            whole.resize(filled + len(part), refcheck=False)  # in place: joining would double it
            whole[filled:] = part
    narrowest = np.int32 if len(values) < 2**31 else np.int64
    codes = csr_array((values, columns, ends.astype(narrowest)), shape=(len(rows), n_atoms))
    codes.eliminate_zeros()
    codes.sort_indices()
    return codes
