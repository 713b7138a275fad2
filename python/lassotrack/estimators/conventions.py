"""scikit-learn's conventions for input and seeds, in the package's terms."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from lassotrack.base.checks import check_unmasked

RandomState: TypeAlias = int | np.random.RandomState | None

#: float32 is kept, and anything else becomes float64.
PRECISIONS = np.float64, np.float32


def validated(estimator: BaseEstimator, X: ArrayLike, **settings: Any) -> Any:
    """scikit-learn's `validate_data`, which by itself would drop a NumPy mask."""
    check_unmasked("X", X)
    return validate_data(estimator, X, dtype=PRECISIONS, **settings)


def draw_seed(random_state: RandomState) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))
