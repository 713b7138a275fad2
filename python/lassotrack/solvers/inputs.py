"""Checks on the solvers' arrays. The core checks that their values are finite as it reads them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lassotrack import _native
from lassotrack.base.arrays import Reals, split_masked
from lassotrack.base.checks import check_reals

#: Not zero where an entry is observed.
Mask: TypeAlias = NDArray[np.uint8]


def contiguous(array: NDArray[Any], dtype: DTypeLike | None = None) -> NDArray[Any]:
    """`array` as the core reads it, copied only if need be."""
    return np.require(array, dtype, ["C", "A"])


def check_atoms(D: ArrayLike, name: str = "D") -> Reals:
    atoms = check_reals(name, D)
    if atoms.ndim != 2 or atoms.size == 0:
        raise ValueError(f"{name} must be (atoms, dim) and not empty, but has shape {atoms.shape}")
    if len(atoms) > _native.MAX_ATOMS:
        raise ValueError(f"{name} has {len(atoms)} atoms; the limit is {_native.MAX_ATOMS}")
    return atoms


def check_signals(X: ArrayLike, atoms: Reals, names: tuple[str, str] = ("X", "D")) -> Reals:
    """One signal or a matrix of them, of the atoms' length."""
    signals = check_reals(names[0], X)
    if signals.ndim not in (1, 2) or signals.shape[-1] != atoms.shape[1]:
        raise ValueError(
            f"{names[0]} must be (n, {atoms.shape[1]}) to match {names[1]} of shape {atoms.shape}, "
            f"but has shape {signals.shape}"
        )
    return signals


def check_training_signals(X: ArrayLike) -> Reals:
    signals = contiguous(check_reals("X", X))
    if signals.ndim != 2 or signals.size == 0:
        raise ValueError(f"X must be (n, dim) and not empty, but has shape {signals.shape}")
    return signals


def check_mask(mask: ArrayLike | None, signals: Reals, masked: ArrayLike | None) -> Mask | None:
    """A matrix of bytes, set where `mask` is true and the signals were not `masked` by NumPy."""
    observed = None if mask is None else _observed(mask, signals)
    if masked is not None:
        observed = np.logical_not(masked) if observed is None else np.where(masked, False, observed)
    return None if observed is None else contiguous(np.atleast_2d(observed)).view(np.uint8)


def _observed(mask: ArrayLike, signals: Reals) -> NDArray[np.bool_]:
    """Numbers are refused: they could be weights, or indices. A mask that was computed from a
    masked array is masked itself, and is false there."""
    plain, masked = split_masked(mask)
    try:
        observed = np.asarray(plain)
    except ValueError as error:
        raise ValueError("mask must be a rectangular array of booleans") from error
    if observed.dtype != np.bool_:
        raise ValueError(f"mask must be boolean, true where X is observed, not {observed.dtype}")
    if observed.shape != signals.shape:
        raise ValueError(f"mask must have X's shape, {signals.shape}, not {observed.shape}")
    return observed if masked is None else np.where(masked, False, observed)
