"""Sparse coding. Rows are signals and rows are atoms, as in scikit-learn."""

from typing import TYPE_CHECKING, Literal, overload

from numpy.typing import ArrayLike

from lassotrack.base.arrays import Reals
from lassotrack.solvers.coder import Coder

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@overload
def lasso(
    X: ArrayLike,
    D: ArrayLike,
    lam: float,
    positive: bool = ...,
    l2: float = ...,
    threads: int = ...,
    *,
    mask: ArrayLike | None = ...,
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
    mask: ArrayLike | None = ...,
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
    mask: ArrayLike | None = None,
    sparse: bool = False,
) -> "Reals | csr_array":
    """For each row x of `X`, the code c that minimises ½‖x − cD‖² + lam‖c‖₁ + ½·l2‖c‖².

    `X` is ``(n, dim)`` and `D` is ``(atoms, dim)``; the result is ``(n, atoms)``, or ``(atoms,)``
    for one 1-D signal. It is float32 if both inputs are, and otherwise float64. `positive` keeps
    codes non-negative. `sparse` returns a SciPy ``csr_array``.

    `mask` is a boolean array like `X`, true where an entry is observed. The others do not count,
    and may be NaN. Nor do the masked entries count if `X` is a NumPy masked array. A signal with
    nothing observed gets a code of zeros.
    """
    return Coder._borrowing(D, threads).lasso(X, lam, positive, l2, mask=mask, sparse=sparse)


@overload
def omp(
    X: ArrayLike,
    D: ArrayLike,
    n_nonzero: int | None = ...,
    threads: int = ...,
    *,
    tol: float | None = ...,
    mask: ArrayLike | None = ...,
    sparse: Literal[False] = ...,
) -> Reals: ...
@overload
def omp(
    X: ArrayLike,
    D: ArrayLike,
    n_nonzero: int | None = ...,
    threads: int = ...,
    *,
    tol: float | None = ...,
    mask: ArrayLike | None = ...,
    sparse: bool,
) -> "Reals | csr_array": ...
def omp(
    X: ArrayLike,
    D: ArrayLike,
    n_nonzero: int | None = None,
    threads: int = 1,
    *,
    tol: float | None = None,
    mask: ArrayLike | None = None,
    sparse: bool = False,
) -> "Reals | csr_array":
    """Orthogonal matching pursuit: codes grow to `n_nonzero` atoms, or until ‖x − cD‖² ≤ `tol`.

    Give either or both. A code also stops when no atom can shorten its residual. Atoms are chosen
    by angle, so they need not have unit length. With a `mask`, angles and `tol` are over the
    observed entries. Shapes, precision, `mask` and `sparse` are as in :func:`lasso`.
    """
    return Coder._borrowing(D, threads).omp(X, n_nonzero, tol=tol, mask=mask, sparse=sparse)
