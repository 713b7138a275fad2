import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lassotrack
from coding_problems import PROMISED, precisions, problem, seeds
from reference import coding as reference


@precisions
@given(seeds, st.integers(1, 40), st.integers(60, 300))
def test_a_code_is_the_same_from_gram_rows_as_from_the_whole_matrix(dtype, seed, dim, atoms):
    X, D = problem(seed, 60, dim, atoms, dtype)
    lasso, omp = lassotrack.lasso(X, D, 0.1, l2=0.01), lassotrack.omp(X, D, 4)
    np.testing.assert_array_equal(lassotrack.lasso(X[0], D, 0.1, l2=0.01), lasso[0])
    coder = lassotrack.Coder(D)
    for i, x in enumerate(X[:20]):  # it builds the matrix on the way
        np.testing.assert_array_equal(coder.omp(x, 4), omp[i])
        np.testing.assert_array_equal(coder.lasso(x, 0.1, l2=0.01), lasso[i])


@precisions
def test_codes_on_more_atoms_than_a_gram_matrix_could_hold(dtype):
    X, D = problem(n=8, dim=12, atoms=200_003, dtype=dtype)  # it would take 160 GB
    codes = lassotrack.lasso(X, D, 0.3, threads=2)
    assert reference.optimality_gap(X, D, codes, 0.3) <= PROMISED[dtype] * 0.3
    np.testing.assert_allclose(lassotrack.omp(X[0], D, 3), reference.omp(X[0], D, 3), atol=1e-4)


def test_a_coder_keeps_its_own_atoms_also_through_a_pickle():
    X, D = problem()
    expected, coder = lassotrack.omp(X, D, 3), lassotrack.Coder(D, threads=2)
    D[:] = 0
    for each in coder, pickle.loads(pickle.dumps(coder)):
        np.testing.assert_array_equal(each.omp(X, 3), expected)
        assert each.threads == 2
        assert not each.atoms.flags.writeable


def test_threads_share_a_coder_across_penalties_and_precisions():
    X, D = problem(dtype=np.float32)
    coder = lassotrack.Coder(D)
    jobs = [
        (signals, lam, l2)
        for signals in (X, np.float64(X), X[0])
        for lam in (0.1, 1e-6)
        for l2 in (0, 0.5)
    ]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda job: coder.lasso(job[0], job[1], l2=job[2]), jobs * 3)
    for (signals, lam, l2), codes in zip(jobs * 3, found, strict=True):
        np.testing.assert_array_equal(codes, lassotrack.lasso(signals, D, lam, l2=l2), strict=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 0], [np.inf, 0]],), "atom 1"),
        ((np.ones(3),), "D must be"),
        ((np.eye(2), 0), "threads"),
    ],
)
def test_a_bad_dictionary_is_refused_at_once(arguments, message):
    with pytest.raises(ValueError, match=message):
        lassotrack.Coder(*arguments)
