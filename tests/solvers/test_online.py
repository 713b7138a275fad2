import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lassotrack
from coding_problems import planted, precisions, problem, recovered, seeds
from lassotrack.solvers.online import OnlineLearner
from reference.coding import lasso_objective


def objective(X, D, lam):
    return lasso_objective(X, D, lassotrack.lasso(X, D, lam), lam).mean()


@precisions
@pytest.mark.parametrize("seed", range(2))
def test_recovers_a_planted_dictionary(seed, dtype):
    X, truth = planted(seed, dtype, n=4000)
    atoms = lassotrack.learn_dictionary(X, 50, 0.2, epochs=5, seed=seed)
    assert atoms.dtype == dtype
    assert recovered(truth, atoms) >= 0.9
    assert objective(X, atoms, 0.2) < 1.05 * objective(X, truth, 0.2)


@given(seeds, st.integers(2, 40), st.integers(1, 40))
def test_a_batch_is_the_papers_update_and_lowers_its_objective(seed, dim, n_atoms):
    X, D = problem(seed, 30, dim, n_atoms)
    learner = OnlineLearner(
        D.copy(), np.zeros((n_atoms, n_atoms)), 0 * D, np.full(n_atoms, -99.0), 0.1
    )
    learner.learn(X, np.arange(30), 30, 1)
    codes, before = lassotrack.lasso(X, D, 0.1), objective(X, D, 0.1)
    for j in np.flatnonzero(codes.any(axis=0)):
        D[j] = 0
        D[j] = codes[:, j] @ (X - codes @ D)
        D[j] /= np.linalg.norm(D[j])
    np.testing.assert_allclose(learner.atoms, D, atol=1e-8)
    assert objective(X, learner.atoms, 0.1) <= before + 1e-12


def test_unused_atoms_are_replaced():
    # Nearly every signal is the same, so the first atoms are copies of which one is used.
    X = np.vstack([np.tile(np.eye(6)[0], (2000, 1)), np.tile(np.eye(6)[1:], (10, 1))])
    assert recovered(np.eye(6), lassotrack.learn_dictionary(X, 6, 0.1, batch_size=200)) == 1


def test_the_seed_decides_the_result_and_threads_and_scale_do_not():
    X, _ = planted(0, np.float32)

    def learn(scale=1.0, **keywords):
        return lassotrack.learn_dictionary(X * scale, 20, 0.2 * scale, batch_size=200, **keywords)

    np.testing.assert_array_equal(learn(threads=3), learn())
    np.testing.assert_array_equal(learn(2.0**40), learn())
    np.testing.assert_array_equal(learn(2.0**-40), learn())
    assert not np.allclose(learn(seed=1), learn())


@pytest.mark.parametrize("X", [np.zeros((50, 4)), np.ones((50, 4)), np.eye(4)[:1], np.eye(4) / 99])
def test_too_few_distinct_or_large_signals_still_give_unit_atoms(X):
    atoms = lassotrack.learn_dictionary(X, 8, 0.1, epochs=3)
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), np.ones(8))


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"X": np.full((4, 3), np.nan)}, "X must be finite"),
        ({"X": np.vstack([np.ones((9999, 1)), [[np.inf]]])}, "X must be finite"),
        ({"X": np.ones(3)}, "X must be"),
        ({"n_atoms": 0}, "n_atoms"),
        ({"n_atoms": 20_000}, "n_atoms must be at most 16384"),
        ({"lam": 0}, "lam"),
        ({"epochs": 0}, "epochs"),
        ({"batch_size": 0}, "batch_size"),
    ],
)
def test_bad_arguments_are_named(changes, name):
    with pytest.raises(ValueError, match=name):
        lassotrack.learn_dictionary(**{"X": np.eye(3), "n_atoms": 2, "lam": 0.1} | changes)
