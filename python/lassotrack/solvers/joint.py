"""The lasso with one support shared by several modalities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Reals
from lassotrack.base.checks import check_real, check_threads
from lassotrack.solvers.inputs import check_atoms, check_signals, contiguous


def joint_lasso(
    Xs: Sequence[ArrayLike], Ds: Sequence[ArrayLike], lam: float, threads: int = 1
) -> list[Reals]:
    """For each signal, the codes that minimise Σₖ ½‖xᵏ − cᵏDᵏ‖² + lam·Σⱼ‖(c¹ⱼ … cᴷⱼ)‖₂.

    `Xs` and `Ds` have one array for each modality, ``(n, dimₖ)`` and ``(atoms, dimₖ)``. Row i of
    every X describes the same thing, as does row j of every D. The result has one ``(n, atoms)``
    array for each modality, or ``(atoms,)`` for 1-D signals, and is float32 if every input is.
    """
    for name, arrays in ("Xs", Xs), ("Ds", Ds):
        if not isinstance(arrays, Sequence) and np.ndim(arrays) != 3:
            raise ValueError(f"{name} must be a list with one array for each modality")
    if len(Xs) != len(Ds) or len(Xs) == 0:
        raise ValueError(
            f"Xs and Ds must list the same modalities, at least one, not {len(Xs)} and {len(Ds)}"
        )
    atoms = [check_atoms(D, f"Ds[{k}]") for k, D in enumerate(Ds)]
    signals = [check_signals(X, atoms[k], (f"Xs[{k}]", f"Ds[{k}]")) for k, X in enumerate(Xs)]
    for name, arrays, rows in ("Xs", signals, "signals"), ("Ds", atoms, "atoms"):
        shapes = [np.shape(array) for array in arrays]
        if len({shape[:-1] for shape in shapes}) > 1:
            raise ValueError(f"{name} must all have as many {rows}, but have shapes {shapes}")
    dtype = np.result_type(*{array.dtype for array in signals + atoms})
    codes = _native.joint_lasso(
        [contiguous(np.atleast_2d(X), dtype) for X in signals],
        [contiguous(D, dtype) for D in atoms],
        check_real("lam", lam),
        check_threads(threads),
    )
    return [part[0] for part in codes] if signals[0].ndim == 1 else codes
