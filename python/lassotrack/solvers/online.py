"""Online dictionary learning for the lasso's objective. cpp/learning/online.hpp has the method."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Indices, Reals
from lassotrack.base.checks import check_integer, check_real, check_threads
from lassotrack.solvers.inputs import check_training_signals, contiguous
from lassotrack.solvers.ksvd import first_atoms


def learn_dictionary(
    X: ArrayLike,
    n_atoms: int,
    lam: float,
    *,
    epochs: int = 1,
    seed: int = 0,
    threads: int = 1,
    batch_size: int | None = None,
) -> Reals:
    """`n_atoms` unit atoms that minimise the mean of ½‖x − cD‖² + lam‖c‖₁ over the rows of `X`.

    The atoms start as signals chosen by `seed`, and move after every `batch_size` signals of each
    shuffled pass. By default that is twice `n_atoms`, and at least 64. Atoms
    that go unused are replaced by the worst-represented signals.
    """
    random = np.random.default_rng(check_integer("seed", seed, 0))
    signals = check_training_signals(X)
    return OnlineLearner.fit(signals, n_atoms, lam, epochs, batch_size, random, threads).atoms


@dataclass
class OnlineLearner:
    """The atoms, and all that is remembered of the signals seen."""

    atoms: Reals
    code_sums: Reals
    signal_sums: Reals
    idle: Doubles
    lam: float
    seen: int = 0

    @classmethod
    def fit(
        cls,
        signals: Reals,
        n_atoms: int,
        lam: float,
        epochs: int,
        batch_size: int | None,
        random: np.random.Generator,
        threads: int,
    ) -> Self:
        n_atoms = check_integer("n_atoms", n_atoms, 1, _native.MAX_GRAM_ATOMS)
        if check_real("lam", lam) == 0:
            raise ValueError("lam must be above 0: without a penalty, any basis is as good")
        epochs = check_integer("epochs", epochs, 1)
        sample = signals[random.permutation(len(signals))[: 16 * n_atoms]]
        if not np.isfinite(sample).all():
            raise ValueError("X must be finite")
        _, atoms = first_atoms(sample, n_atoms, random)
        code_sums = np.zeros((n_atoms, n_atoms), atoms.dtype)
        learner = cls(atoms, code_sums, np.zeros_like(atoms), np.zeros(n_atoms), float(lam))
        for _ in range(epochs):
            learner.learn(signals, random.permutation(len(signals)), batch_size, threads)
        return learner

    def learn(self, signals: Reals, order: Indices, batch_size: int | None, threads: int) -> None:
        """Learn from the signals in `order`, in the atoms' precision."""
        if batch_size is None:
            batch_size = max(2 * len(self.atoms), 64)
        _native.learn_online(
            contiguous(signals, self.atoms.dtype),
            order,
            self.atoms,
            self.code_sums,
            self.signal_sums,
            self.idle,
            self.seen,
            self.lam,
            check_integer("batch_size", batch_size, 1),
            check_threads(threads),
        )
        self.seen += len(order)
