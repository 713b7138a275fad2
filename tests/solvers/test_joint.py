import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lassotrack
from coding_problems import KINDS, PROMISED, awkward_problem, precisions, problem, seeds
from reference.coding import joint_optimality_gap


def modalities(dims=(20, 9, 33), dtype=np.float64, **sizes):
    problems = [problem(k, dim=dim, dtype=dtype, **sizes) for k, dim in enumerate(dims)]
    return [X for X, _ in problems], [D for _, D in problems]


@precisions
@given(seeds, st.lists(st.sampled_from(KINDS), min_size=1, max_size=4), st.floats(0.01, 2))
def test_is_optimal_on_awkward_dictionaries(dtype, seed, kinds, lam):
    random = np.random.default_rng(seed)
    problems = [awkward_problem(kind, random) for kind in kinds]
    atoms = min(len(D) for _, D in problems)
    Xs, Ds = [X.astype(dtype) for X, _ in problems], [D[:atoms].astype(dtype) for _, D in problems]
    codes = lassotrack.joint_lasso(Xs, Ds, lam)
    assert [part.dtype for part in codes] == [dtype] * len(kinds)
    assert joint_optimality_gap(Xs, Ds, codes, lam) <= PROMISED[dtype] * lam


@pytest.mark.parametrize("kind", KINDS)
@given(seeds, st.sampled_from([0.01, 0.1, 1.0]))
def test_is_optimal_when_every_modality_is_awkward_in_the_same_way(kind, seed, lam):
    X, D = awkward_problem(kind, np.random.default_rng(seed))
    Xs, Ds = [X[:10], X[10:20], X[:10]], [D, D, -D]
    assert joint_optimality_gap(Xs, Ds, lassotrack.joint_lasso(Xs, Ds, lam), lam) <= 1e-6 * lam


def test_is_optimal_where_nearly_identical_atoms_take_huge_coefficients():
    for seed in range(100):
        random = np.random.default_rng(seed)
        Xs, Ds = modalities((20, 15), n=8, atoms=7)
        Ds = [np.vstack([D, D + 3e-4 * random.standard_normal(D.shape)]) for D in Ds]
        codes = lassotrack.joint_lasso(Xs, Ds, 5e-5)
        assert joint_optimality_gap(Xs, Ds, codes, 5e-5) <= 1e-6 * 5e-5


def test_orthonormal_atoms_shrink_each_group_by_lam():
    codes = lassotrack.joint_lasso([[3, 0.3, 0], [4, 0.4, 2]], [np.eye(3)] * 2, 1)
    np.testing.assert_allclose(codes, [[2.4, 0, 0], [3.2, 0, 1]])


def test_copies_of_one_modality_are_a_lasso():
    X, D = problem()
    for codes in lassotrack.joint_lasso([X] * 4, [D] * 4, 0.2):
        np.testing.assert_allclose(codes, lassotrack.lasso(X, D, 0.1), atol=1e-6)


def test_the_support_is_shared_and_depends_on_neither_threads_nor_the_batch():
    Xs, Ds = modalities(n=120)
    codes = np.array(lassotrack.joint_lasso(Xs, Ds, 0.3))
    assert 0.05 < np.mean(codes != 0) < 0.7
    assert ((codes != 0) == (codes[0] != 0)).all()
    np.testing.assert_array_equal(lassotrack.joint_lasso(Xs, Ds, 0.3, threads=3), codes)
    np.testing.assert_array_equal(lassotrack.joint_lasso([X[7] for X in Xs], Ds, 0.3), codes[:, 7])
    assert lassotrack.joint_lasso([X[:0] for X in Xs], Ds, 0.3)[2].shape == (0, 50)


def test_is_optimal_with_hundreds_of_nonzeros():
    Xs, Ds = modalities((120, 100), n=2, atoms=300)
    codes = lassotrack.joint_lasso(Xs, Ds, 0.004)
    assert np.count_nonzero(codes[0], axis=1).min() > 150
    assert joint_optimality_gap(Xs, Ds, codes, 0.004) <= 1e-6 * 0.004


@pytest.mark.parametrize("lam", [1e-4, 1e-6])
def test_a_tiny_penalty_is_the_one_used(lam):
    Xs, Ds = modalities(n=10)
    assert joint_optimality_gap(Xs, Ds, lassotrack.joint_lasso(Xs, Ds, lam), lam) <= 1e-6 * lam


@pytest.mark.parametrize("lam", [0, 1e-300, 1e-12])
def test_a_penalty_below_rounding_gives_least_squares(lam):
    Xs, Ds = modalities(n=10)
    for X, D, codes in zip(Xs, Ds, lassotrack.joint_lasso(Xs, Ds, lam), strict=True):
        np.testing.assert_allclose(codes @ D, X, atol=1e-6)


@precisions
@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
def test_codes_scale_with_the_signals_and_the_atoms(dtype, scale):
    Xs, Ds = modalities(dtype=dtype, n=10)
    expected = lassotrack.joint_lasso(Xs, Ds, 0.2)
    codes = lassotrack.joint_lasso([X * scale for X in Xs], Ds, 0.2 * scale)
    np.testing.assert_allclose(np.divide(codes, scale), expected, atol=PROMISED[dtype])
    codes = lassotrack.joint_lasso(Xs, [D * scale for D in Ds], 0.2 * scale)
    np.testing.assert_allclose(np.multiply(codes, scale), expected, atol=PROMISED[dtype])


X, D = np.ones((2, 3)), np.eye(3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, D, 1), "Xs must be a list"),
        (([], [], 1), "at least one"),
        (([X, X], [D], 1), "not 2 and 1"),
        (([X, X[:1]], [D, D], 1), "Xs must all have as many signals"),
        (([X, X[0]], [D, D], 1), "Xs must all have as many signals"),
        (([X, X], [D, D[:2]], 1), "Ds must all have as many atoms"),
        (([X, X[:, :2]], [D, D], 1), r"Xs\[1\] must be \(n, 3\) to match Ds\[1\]"),
        (([X, np.nan * X], [D, D], 1), "X must be finite"),
        (([X, X], [D, np.nan * D], 1), "D must be finite"),
        (([X, X], [D, D], -1), "lam"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        lassotrack.joint_lasso(*arguments)
