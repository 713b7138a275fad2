"""K-SVD: a dictionary on which every signal has a good code of a few atoms."""

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Reals
from lassotrack.base.checks import check_integer, check_reals, check_threads
from lassotrack.solvers.coding import MAX_ATOMS, omp


def ksvd(
    X: ArrayLike,
    n_atoms: int,
    n_nonzero: int,
    iterations: int = 10,
    seed: int = 0,
    threads: int = 1,
) -> tuple[Reals, Reals]:
    """Learn `n_atoms` unit atoms for the rows of `X`; return them and the rows' OMP codes.

    The atoms start as signals chosen by `seed`. Between iterations, unused atoms are replaced by
    the worst-represented signals, and nearly idle ones are moved to where they do more good.
    """
    atoms = ksvd_atoms(X, n_atoms, n_nonzero, iterations, seed, threads)
    return atoms, omp(X, atoms, n_nonzero, threads)


def ksvd_atoms(
    X: ArrayLike, n_atoms: int, n_nonzero: int, iterations: int, seed: int, threads: int
) -> Reals:
    """:func:`ksvd` without the codes."""
    signals = np.require(check_reals("X", X), requirements=["C", "A"])
    if signals.ndim != 2 or signals.size == 0:
        raise ValueError(f"X must be (n, dim) and not empty, but has shape {signals.shape}")
    if not np.isfinite(signals).all():
        raise ValueError("X must be finite")
    n_atoms = check_integer("n_atoms", n_atoms, 1, MAX_ATOMS)
    n_nonzero = check_integer("n_nonzero", n_nonzero, 1, n_atoms)
    iterations = check_integer("iterations", iterations, 0)
    random = np.random.default_rng(check_integer("seed", seed, 0))
    return learn_atoms(signals, n_atoms, n_nonzero, iterations, random, check_threads(threads))


def learn_atoms(
    signals: Reals,
    count: int,
    nonzeros: int,
    iterations: int,
    random: np.random.Generator,
    threads: int,
) -> Reals:
    """:func:`ksvd_atoms`, for checked arguments."""
    # Scaled to at most 1, so that the fourth powers in the atom update cannot overflow or vanish.
    peaks = np.maximum(signals.max(axis=1), -signals.min(axis=1))
    signals = signals / (peaks.max() or 1)
    chosen = random.permutation(np.flatnonzero(peaks > 1e-6 * peaks.max()))[:count]
    filler = random.standard_normal((count - len(chosen), signals.shape[1]))
    atoms = np.concatenate([signals[chosen], filler], dtype=signals.dtype)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    _native.ksvd(signals, atoms, min(nonzeros, count), iterations, threads)
    return atoms
