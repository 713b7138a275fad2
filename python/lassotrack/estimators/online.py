"""Online dictionary learning as a transformer."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lassotrack.base.arrays import Reals
from lassotrack.estimators.conventions import RandomState, draw_seed, validated
from lassotrack.estimators.transformer import DictionaryTransformer
from lassotrack.solvers.coding import lasso
from lassotrack.solvers.online import OnlineLearner


class OnlineDictionary(DictionaryTransformer):
    """Learns unit atoms, `components_`, as :func:`lassotrack.learn_dictionary` does.

    It transforms to lasso codes with `lam_`, the penalty of its fit. By default there are as many
    atoms as features. With `sparse_output`, codes come as a SciPy ``csr_array``.
    """

    def __init__(
        self,
        n_atoms: int | None = None,
        lam: float = 0.1,
        *,
        epochs: int = 1,
        batch_size: int | None = None,
        sparse_output: bool = False,
        random_state: RandomState = None,
        threads: int = 1,
    ) -> None:
        self.n_atoms = n_atoms
        self.lam = lam
        self.epochs = epochs
        self.batch_size = batch_size
        self.sparse_output = sparse_output
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the atoms afresh from the rows of `X`."""
        return self._start(X, self.epochs)

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """One shuffled pass over `X`, on top of earlier fits. If it fails, they are kept whole."""
        if not hasattr(self, "components_"):
            return self._start(X, epochs=1)
        signals, learner = self._signals(X), deepcopy(self._learner)
        if self.lam != self.lam_ or self.n_atoms not in (None, len(learner.atoms)):
            raise ValueError(
                f"lam and n_atoms were {self.lam_} and {len(learner.atoms)}, and are now "
                f"{self.lam} and {self.n_atoms}; call fit to start again"
            )
        order = np.random.default_rng([self._seed, learner.seen]).permutation(len(signals))
        learner.learn(signals, order, self.batch_size, self.threads)
        return self._keep(learner)

    def _start(self, X: ArrayLike, epochs: int) -> Self:
        signals = validated(self, X, order="C")
        n_atoms = signals.shape[1] if self.n_atoms is None else self.n_atoms
        self._seed = draw_seed(self.random_state)
        settings = n_atoms, self.lam, epochs, self.batch_size
        random = np.random.default_rng(self._seed)
        return self._keep(OnlineLearner.fit(signals, *settings, random, self.threads))

    def _keep(self, learner: OnlineLearner) -> Self:
        self._learner: OnlineLearner = learner
        self.components_, self.lam_ = learner.atoms, learner.lam
        self.n_samples_seen_ = learner.seen
        return self

    def _code(self, signals: Reals, sparse: bool) -> Any:
        return lasso(signals, self.components_, self.lam_, threads=self.threads, sparse=sparse)

    def _objective(self, squared_error: float, codes: Any) -> float:
        return squared_error / 2 + self.lam_ * float(np.abs(codes.data).sum(dtype=np.float64))
