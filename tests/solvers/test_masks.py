import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lassotrack
from coding_problems import KINDS, PROMISED, awkward_problem, precisions, problem, seeds
from reference import coding as reference

SOLVERS = {
    "lasso": lambda X, D, **keywords: lassotrack.lasso(X, D, 0.05, **keywords),
    "omp": lambda X, D, **keywords: lassotrack.omp(X, D, 3, **keywords),
    "tol": lambda X, D, **keywords: lassotrack.omp(X, D, tol=0.05, **keywords),
}
solvers = pytest.mark.parametrize("solve", SOLVERS.values(), ids=SOLVERS)


@precisions
@given(seeds, st.sampled_from(KINDS), st.floats(0.1, 1), st.booleans(), st.sampled_from([0, 0.3]))
def test_lasso_is_optimal_on_the_observed_entries(dtype, seed, kind, share, positive, l2):
    random = np.random.default_rng(seed)
    X, D = (a.astype(dtype) for a in awkward_problem(kind, random))
    mask = random.random(X.shape) < share
    codes = lassotrack.lasso(np.where(mask, X, np.nan), D, 0.1, positive, l2, mask=mask)
    assert codes.dtype == dtype
    for x, seen, code in zip(X, mask, codes, strict=True):
        gap = reference.optimality_gap(x[seen], D[:, seen], code, 0.1, positive, l2)
        assert gap <= PROMISED[dtype] * 0.1


@precisions
@given(seeds, st.integers(1, 6))
def test_omp_matches_the_reference_on_the_observed_entries(dtype, seed, n_nonzero):
    X, D = problem(seed, n=5, dim=40, dtype=dtype)
    mask = np.random.default_rng(seed).random(X.shape) < 0.7
    codes = lassotrack.omp(np.where(mask, X, np.inf), D, n_nonzero, mask=mask)
    for x, seen, code in zip(X, mask, codes, strict=True):
        np.testing.assert_allclose(code, reference.omp(x[seen], D[:, seen], n_nonzero), atol=1e-4)


@solvers
@precisions
def test_a_mask_is_the_same_as_dropping_the_columns(solve, dtype):
    X, D = problem(n=100, dtype=dtype)
    masks = np.random.default_rng(0).random((4, 20)) < [[0.5], [0.7], [0.9], [1]]
    codes = solve(X, D, mask=masks.repeat(25, axis=0), threads=2)
    for part, seen, found in zip(np.split(X, 4), masks, np.split(codes, 4), strict=True):
        np.testing.assert_array_equal(found, solve(part[:, seen], D[:, seen]))


@solvers
def test_a_signal_with_nothing_observed_has_a_zero_code(solve):
    X, D = problem(n=3)
    X[1] = np.nan
    codes = solve(X, D, mask=~np.isnan(X))
    assert codes.any(axis=1).tolist() == [True, False, True]


def test_omp_leaves_out_an_atom_that_is_observed_only_as_rounding():
    codes = lassotrack.omp([1, 1, 0], [[1e-17, 1e-17, 1], [1, 0, 0]], 2, mask=[True, True, False])
    assert codes.tolist() == [0, 1]


@solvers
def test_the_form_of_the_mask_and_of_the_result_does_not_matter(solve, monkeypatch):
    pytest.importorskip("scipy")
    monkeypatch.setattr(lassotrack.solvers.coder, "_CHUNK", 7)
    X, D = problem()
    mask = X > -0.2
    expected = solve(X, D, mask=mask)
    for form in mask.tolist(), np.asfortranarray(mask), (3 * np.uint8(mask)).view(bool):
        np.testing.assert_array_equal(solve(X, D, mask=form), expected)
    np.testing.assert_array_equal(solve(X[9], D, mask=mask[9]), expected[9], strict=True)
    np.testing.assert_array_equal(solve(X, D, mask=mask, sparse=True).toarray(), expected)


@pytest.mark.parametrize(
    "solve", [*SOLVERS.values(), lambda X, _, mask: lassotrack.ksvd(X, 2, 1, mask=mask)]
)
@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.ones((2, 3)), "mask must be boolean.* float64"),
        (np.ones((2, 3), np.uint8), "mask must be boolean"),
        (np.ones((3, 2), bool), r"mask must have X's shape, \(2, 3\), not \(3, 2\)"),
        ([[True], [True, False]], "mask must be a rectangular"),
        (np.ones((2, 3), bool), "X must be finite"),
    ],
)
def test_a_bad_mask_is_named(solve, mask, message):
    with pytest.raises(ValueError, match=message):
        solve([[1, 2, 3], [1, np.nan, 3]], np.eye(3), mask=mask)


class Variable:
    """As netCDF4's: not an array itself, but converted to a masked one."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


def hiding(X, missing):
    return np.ma.array(np.where(missing, X.dtype.type(99), X), mask=missing)


TAKE_A_MASK = {
    **SOLVERS,
    "Coder.lasso": lambda X, D, **keywords: lassotrack.Coder(D).lasso(X, 0.05, **keywords),
    "Coder.omp": lambda X, D, **keywords: lassotrack.Coder(D).omp(X, 3, **keywords),
    "ksvd": lambda X, _, **keywords: np.vstack(lassotrack.ksvd(X, 20, 2, 2, **keywords)),
}
forms = pytest.mark.parametrize("form", [np.ma.asarray, list, Variable])


@forms
@precisions
@pytest.mark.parametrize("solve", TAKE_A_MASK.values(), ids=TAKE_A_MASK)
def test_a_masked_array_is_honoured_together_with_a_mask(solve, dtype, form):
    X, D = problem(dtype=dtype)
    seen, also = np.random.default_rng(0).random((2, *X.shape)) < 0.8
    given, both = form(hiding(X, ~seen)), solve(X, D, mask=seen & also)
    np.testing.assert_array_equal(solve(given, D), solve(X, D, mask=seen), strict=True)
    np.testing.assert_array_equal(solve(given, D, mask=also), both)
    np.testing.assert_array_equal(solve(X, D, mask=form(np.ma.array(also, mask=~seen))), both)


@forms
@solvers
def test_one_masked_signal_is_honoured(solve, form):
    (x, *_), D = problem()
    np.testing.assert_array_equal(solve(form(hiding(x, x < 0)), D), solve(x, D, mask=x >= 0))


@forms
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("D", lambda given, D: lassotrack.lasso(D, given, 0.1)),
        ("D", lambda given, D: lassotrack.omp(D, given, 2)),
        ("D", lambda given, _: lassotrack.Coder(given).atoms),
        ("X", lambda given, _: lassotrack.learn_dictionary(given, 4, 0.1)),
        (r"Xs\[1\]", lambda given, D: lassotrack.joint_lasso([D, given], [D, D], 0.1)),
        (r"Ds\[0\]", lambda given, D: lassotrack.joint_lasso([D, D], [given, D], 0.1)),
    ],
)
def test_masked_entries_are_refused_where_no_mask_is_taken(name, call, form):
    _, D = problem()
    with pytest.raises(ValueError, match=f"^{name} is a masked array"):
        call(form(hiding(D, D < 0)), D)
    np.testing.assert_array_equal(call(form(hiding(D, False)), D), call(D, D))
