"""scikit-learn's conventions for input and seeds, in the package's terms."""

from typing import TypeAlias

import numpy as np
from sklearn.utils import check_random_state

RandomState: TypeAlias = int | np.random.RandomState | None

#: float32 is kept, and anything else becomes float64.
PRECISIONS = np.float64, np.float32


def draw_seed(random_state: RandomState) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))
