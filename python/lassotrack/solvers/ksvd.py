"""K-SVD: a dictionary on which every signal has a good code of a few atoms."""

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Reals, split_masked
from lassotrack.base.checks import check_integer, check_threads
from lassotrack.solvers.coding import omp
from lassotrack.solvers.inputs import Mask, check_mask, check_training_signals


def ksvd(
    X: ArrayLike,
    n_atoms: int,
    n_nonzero: int,
    iterations: int = 10,
    seed: int = 0,
    threads: int = 1,
    *,
    mask: ArrayLike | None = None,
) -> tuple[Reals, Reals]:
    """Learn `n_atoms` unit atoms for the rows of `X`; return them and the rows' OMP codes.

    The atoms start as signals chosen by `seed`. Between iterations, unused atoms are replaced by
    the worst-represented signals, and nearly idle ones are moved to where they do more good. With a
    `mask`, as in :func:`lassotrack.lasso`, only the observed entries count.
    """
    atoms = ksvd_atoms(X, n_atoms, n_nonzero, iterations, seed, threads, mask)
    return atoms, omp(X, atoms, n_nonzero, threads, mask=mask)


def ksvd_atoms(
    X: ArrayLike,
    n_atoms: int,
    n_nonzero: int,
    iterations: int,
    seed: int,
    threads: int,
    mask: ArrayLike | None = None,
) -> Reals:
    """:func:`ksvd` without the codes."""
    plain, masked = split_masked(X)
    signals = check_training_signals(plain)
    observed = check_mask(mask, signals, masked)
    if observed is not None:
        signals = np.where(observed, signals, 0)
    if not np.isfinite(signals).all():
        raise ValueError("X must be finite")
    n_atoms = check_integer("n_atoms", n_atoms, 1, _native.MAX_GRAM_ATOMS)
    n_nonzero = check_integer("n_nonzero", n_nonzero, 1, n_atoms)
    iterations = check_integer("iterations", iterations, 0)
    random = np.random.default_rng(check_integer("seed", seed, 0))
    return learn_atoms(
        signals, n_atoms, n_nonzero, iterations, random, check_threads(threads), observed
    )


def learn_atoms(
    signals: Reals,
    count: int,
    nonzeros: int,
    iterations: int,
    random: np.random.Generator,
    threads: int,
    mask: Mask | None = None,
) -> Reals:
    """:func:`ksvd_atoms`, for checked arguments. Missing entries must be zero."""
    signals, atoms = first_atoms(signals, count, random)
    _native.ksvd(signals, atoms, mask, min(nonzeros, count), iterations, threads)
    return atoms


def first_atoms(signals: Reals, n_atoms: int, random: np.random.Generator) -> tuple[Reals, Reals]:
    """The signals scaled to at most 1, and unit atoms drawn from them, or from noise if too few.

    At that scale, the fourth powers in K-SVD's atom update cannot overflow or vanish.
    """
    peaks = np.maximum(signals.max(axis=1), -signals.min(axis=1))
    signals = signals / (peaks.max() or 1)
    chosen = random.permutation(np.flatnonzero(peaks > 1e-6 * peaks.max()))[:n_atoms]
    filler = random.standard_normal((n_atoms - len(chosen), signals.shape[1]))
    atoms = np.concatenate([signals[chosen], filler], dtype=signals.dtype)
    return signals, atoms / np.linalg.norm(atoms, axis=1, keepdims=True)
