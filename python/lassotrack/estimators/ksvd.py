"""K-SVD as a transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from lassotrack.base.arrays import Reals
from lassotrack.base.checks import check_integer
from lassotrack.estimators.conventions import PRECISIONS, RandomState, draw_seed
from lassotrack.solvers.coding import omp
from lassotrack.solvers.ksvd import ksvd_atoms


class KSVD(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learns unit atoms, `components_`, by :func:`lassotrack.ksvd`, and transforms to OMP codes.

    By default there are as many atoms as features, and a tenth as many non-zeros as features or
    atoms, whichever are fewer. With `sparse_output`, codes come as a SciPy ``csr_array``.
    """

    def __init__(
        self,
        n_atoms: int | None = None,
        n_nonzero: int | None = None,
        *,
        iterations: int = 10,
        sparse_output: bool = False,
        random_state: RandomState = None,
        threads: int = 1,
    ) -> None:
        self.n_atoms = n_atoms
        self.n_nonzero = n_nonzero
        self.iterations = iterations
        self.sparse_output = sparse_output
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        signals = validate_data(self, X, dtype=PRECISIONS)
        dim = signals.shape[1]
        atoms = dim if self.n_atoms is None else check_integer("n_atoms", self.n_atoms, 1)
        nonzeros = max(1, min(dim, atoms) // 10) if self.n_nonzero is None else self.n_nonzero
        seed = draw_seed(self.random_state)
        self.components_ = ksvd_atoms(signals, atoms, nonzeros, self.iterations, seed, self.threads)
        self.n_nonzero_, self._n_features_out = nonzeros, atoms
        return self

    def transform(self, X: ArrayLike) -> Any:
        return self._code(self._signals(X), self.sparse_output)

    def inverse_transform(self, X: ArrayLike) -> Reals:
        """The signals that the codes `X` stand for."""
        check_is_fitted(self)
        codes = check_array(X, accept_sparse=True, dtype=PRECISIONS)
        if codes.shape[1] != len(self.components_):
            raise ValueError(f"X has {codes.shape[1]} columns for {len(self.components_)} atoms")
        return np.asarray(codes @ self.components_)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the mean squared length of what the codes leave of `X`: higher is better."""
        signals = self._signals(X)
        residuals = signals - self._code(signals, sparse=True) @ self.components_
        return -float(np.square(residuals, dtype=np.float64).sum(axis=1).mean())

    def _signals(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=PRECISIONS, reset=False)

    def _code(self, signals: Reals, sparse: bool) -> Any:
        return omp(signals, self.components_, self.n_nonzero_, self.threads, sparse=sparse)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
