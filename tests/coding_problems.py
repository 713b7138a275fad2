"""Problems and marks that the solvers' tests share."""

import numpy as np
import pytest
from hypothesis import strategies as st

from reference.coding import unit_rows

PROMISED = {np.float32: 1e-2, np.float64: 1e-6}
precisions = pytest.mark.parametrize("dtype", PROMISED)
seeds = st.integers(0, 2**32 - 1)


def problem(seed=0, n=60, dim=20, atoms=50, dtype=np.float64):
    random = np.random.default_rng(seed)
    return unit_rows(random, n, dim, dtype), unit_rows(random, atoms, dim, dtype)


def awkward_problem(kind, random):
    dim, atoms = random.integers(2, 24), random.integers(2, 40)
    X, D = unit_rows(random, 30, dim), unit_rows(random, atoms, dim)
    if kind == "signs":
        return random.integers(-3, 4, X.shape), random.choice([-1, 1], D.shape)
    if kind == "binary":
        return random.integers(0, 3, X.shape), random.integers(0, 2, D.shape)
    if kind == "parallel":
        return D[0] + 0.1 * X, D[0] + 0.05 * D
    extra = {
        "duplicated": D,
        "negated": -D,
        "near-identical": D + 10.0 ** random.integers(-12, -2) * random.standard_normal(D.shape),
        "zero": 0 * D,
        "non-unit": D * 10 ** random.uniform(-1.5, 1.5, (atoms, 1)),
        "averaged": (D + np.roll(D, 1, axis=0)) / 2,
    }[kind]
    return X, random.permutation(np.vstack([D, extra]))


KINDS = [
    "signs",
    "binary",
    "parallel",
    "duplicated",
    "negated",
    "near-identical",
    "zero",
    "non-unit",
    "averaged",
]


def planted(seed, dtype=np.float64, n=1500):
    """Signals of three atoms each, and the 50 atoms."""
    random = np.random.default_rng(seed)
    atoms, codes = unit_rows(random, 50, 20), np.zeros((n, 50))
    for code in codes:
        code[random.choice(50, 3, replace=False)] = random.standard_normal(3)
    return (codes @ atoms + 0.01 * random.standard_normal((n, 20))).astype(dtype), atoms


def recovered(truth, atoms):
    return np.mean(np.abs(truth @ atoms.T).max(axis=1) > 0.99)
