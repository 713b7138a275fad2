"""What the transformers share, once they have a dictionary."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from lassotrack.base.arrays import Reals
from lassotrack.base.checks import check_unmasked
from lassotrack.estimators.conventions import PRECISIONS, validated


class DictionaryTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    components_: Reals
    sparse_output: bool

    def transform(self, X: ArrayLike) -> Any:
        """The codes of the rows of `X`."""
        return self._code(self._signals(X), self.sparse_output)

    def inverse_transform(self, X: ArrayLike) -> Reals:
        """The signals that the codes `X` stand for."""
        check_is_fitted(self)
        check_unmasked("X", X)
        codes = check_array(X, accept_sparse=True, dtype=PRECISIONS)
        if codes.shape[1] != len(self.components_):
            raise ValueError(f"X has {codes.shape[1]} columns for {len(self.components_)} atoms")
        return np.asarray(codes @ self.components_)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the mean, over the rows of `X`, of what fitting minimises: higher is better."""
        signals = self._signals(X)
        codes = self._code(signals, sparse=True)
        error = np.square(signals - codes @ self.components_, dtype=np.float64).sum()
        return -self._objective(float(error), codes) / len(signals)

    def _code(self, signals: Reals, sparse: bool) -> Any:
        raise NotImplementedError

    def _objective(self, squared_error: float, codes: Any) -> float:
        raise NotImplementedError

    def _signals(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validated(self, X, reset=False)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
