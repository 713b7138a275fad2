import numpy as np
import pytest

import lassotrack
from coding_problems import planted, precisions, recovered


@pytest.mark.parametrize("seed", range(4))
@precisions
def test_recovers_a_planted_dictionary(seed, dtype):
    X, truth = planted(seed, dtype)
    atoms, codes = lassotrack.ksvd(X, 50, 3, iterations=30, seed=seed)
    assert atoms.dtype == codes.dtype == dtype
    assert recovered(truth, atoms) >= 0.9
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, rtol=1e-5)
    np.testing.assert_array_equal(codes, lassotrack.omp(X, atoms, 3))


@precisions
def test_recovers_a_planted_dictionary_and_the_missing_entries(dtype):
    X, truth = planted(0, dtype, n=3000)
    mask = np.random.default_rng(0).random(X.shape) < 0.75
    atoms, codes = lassotrack.ksvd(np.where(mask, X, np.nan), 50, 3, iterations=40, mask=mask)
    assert atoms.dtype == codes.dtype == dtype
    assert recovered(truth, atoms) >= 0.9
    assert np.median(np.abs(codes @ atoms - X)[~mask]) < 0.1 * np.median(np.abs(X))
    again, _ = lassotrack.ksvd(np.where(mask, X, 7), 50, 3, iterations=40, threads=2, mask=mask)
    np.testing.assert_array_equal(again, atoms)


def test_rows_and_columns_with_nothing_observed_still_give_unit_atoms():
    X, _ = planted(0, n=200)
    mask = np.ones(X.shape, bool)
    mask[:20] = mask[:, 3] = False
    for observed in mask, mask & False:
        atoms, codes = lassotrack.ksvd(np.where(observed, X, np.nan), 10, 2, mask=observed)
        np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1)
        assert not codes[:20].any()


def test_unused_atoms_are_replaced():
    # Nearly every signal is the same, so the first atoms are copies of which one is used.
    X = np.vstack([np.tile(np.eye(6)[0], (500, 1)), np.eye(6)[1:]])
    atoms, codes = lassotrack.ksvd(X, 6, 1)
    np.testing.assert_allclose(codes @ atoms, X, atol=1e-9)


def test_the_seed_decides_the_result_and_threads_and_scale_do_not():
    X, _ = planted(0, np.float32)
    atoms, _ = lassotrack.ksvd(X, 20, 3, seed=1)
    np.testing.assert_array_equal(lassotrack.ksvd(X, 20, 3, seed=1, threads=2)[0], atoms)
    np.testing.assert_array_equal(lassotrack.ksvd(X * 2.0**60, 20, 3, seed=1)[0], atoms)
    assert not np.allclose(lassotrack.ksvd(X, 20, 3, seed=2)[0], atoms)


@pytest.mark.parametrize("X", [np.zeros((5, 4)), np.ones((5, 4)), np.eye(4)[:2]])
def test_too_few_distinct_signals_still_give_unit_atoms(X):
    atoms, codes = lassotrack.ksvd(X, 8, 2)
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1)
    np.testing.assert_allclose(codes @ atoms, X, atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((np.full((4, 3), np.nan), 2, 1), "X"),
        ((np.ones(3), 2, 1), "X"),
        ((np.eye(3), 0, 1), "n_atoms"),
        ((np.eye(3), 2, 3), "n_nonzero"),
        ((np.eye(3), 2, 1, -1), "iterations"),
    ],
)
def test_bad_arguments_are_named(arguments, name):
    with pytest.raises(ValueError, match=name):
        lassotrack.ksvd(*arguments)
