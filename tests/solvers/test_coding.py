import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lassotrack
from coding_problems import KINDS, PROMISED, awkward_problem, precisions, problem, seeds
from reference import coding as reference
from reference.coding import lasso_objective, optimality_gap


@precisions
def test_lasso_shares_a_tie_equally(dtype):
    codes = lassotrack.lasso(np.ones((1, 4), dtype), np.eye(4, dtype=dtype), 0.1)
    assert codes.dtype == dtype
    np.testing.assert_allclose(codes, 0.9, rtol=1e-6)


def test_lasso_matches_coordinate_descent():
    X, D = problem(n=4)
    expected = [reference.lasso(x, D, 0.1) for x in X]
    np.testing.assert_allclose(lassotrack.lasso(X, D, 0.1), expected, atol=1e-9)


@precisions
@pytest.mark.parametrize("kind", KINDS)
@given(
    seeds, st.sampled_from([0.01, 0.1, 0.5, 1.0, 2.0]), st.booleans(), st.sampled_from([0, 0, 0.3])
)
def test_lasso_is_optimal_on_awkward_dictionaries(dtype, kind, seed, lam, positive, l2):
    X, D = (a.astype(dtype) for a in awkward_problem(kind, np.random.default_rng(seed)))
    codes = lassotrack.lasso(X, D, lam, positive, l2)
    assert optimality_gap(X, D, codes, lam, positive, l2) <= PROMISED[dtype] * lam
    assert not positive or codes.min() >= 0


@precisions
def test_lasso_is_optimal_with_hundreds_of_nonzeros(dtype):
    X, D = problem(n=3, dim=200, atoms=400, dtype=dtype)
    codes = lassotrack.lasso(X, D, 0.002)
    assert np.count_nonzero(codes, axis=1).min() > 150
    assert optimality_gap(X, D, codes, 0.002) <= PROMISED[dtype] * 0.002


def test_lasso_without_a_penalty_is_least_squares():
    X, D = problem(atoms=12)
    np.testing.assert_allclose(lassotrack.lasso(X, D, 0), X @ np.linalg.pinv(D), atol=1e-9)
    X, D = problem()
    np.testing.assert_allclose(lassotrack.lasso(X, D, 0) @ D, X, atol=1e-9)


@precisions
@pytest.mark.parametrize("kind", KINDS)
@given(seeds, st.sampled_from([0, 1e-12, 1e-8, 1e-6]), st.booleans())
def test_a_penalty_below_rounding_does_not_let_the_code_run_away(dtype, kind, seed, lam, positive):
    X, D = (a.astype(dtype) for a in awkward_problem(kind, np.random.default_rng(seed)))
    gap = optimality_gap(X, D, lassotrack.lasso(X, D, lam, positive), lam, positive)
    assert gap <= PROMISED[dtype] * np.abs(X @ D.T).max()


@pytest.mark.parametrize("lam", [1e-4, 1e-5, 1e-6])
@pytest.mark.parametrize("masked", [False, True])
def test_a_tiny_penalty_is_the_one_used_in_float32(lam, masked):
    # Smooth, like patches of a photograph, so that the atoms are nearly dependent.
    rows = np.random.default_rng(0).standard_normal((150, 32)).cumsum(axis=1).cumsum(axis=1)
    rows = np.float32(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    X, D = rows[:30], rows[30:]
    X[::3] *= 1e-5  # for which float32 is enough
    seen = np.arange(32) % 4 > 0 if masked else np.ones(32, bool)
    codes = lassotrack.lasso(X, D, lam, mask=np.tile(seen, (30, 1)) if masked else None)
    assert codes.dtype == np.float32
    X, D = X[:, seen], D[:, seen]
    best = lassotrack.lasso(np.float64(X), D, lam)
    assert optimality_gap(X, D, best, lam) <= 1e-4 * lam
    assert (lasso_objective(X, D, codes, lam) <= 1.0001 * lasso_objective(X, D, best, lam)).all()


@precisions
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_codes_scale_with_the_signals(dtype, scale):
    X, D = problem(dtype=dtype)
    scaled = lassotrack.lasso(X * dtype(scale), D, 0.1 * scale) / scale
    np.testing.assert_allclose(scaled, lassotrack.lasso(X, D, 0.1), atol=1e-4)
    scaled = lassotrack.omp(X * dtype(scale), D, 5) / scale
    np.testing.assert_allclose(scaled, lassotrack.omp(X, D, 5), atol=1e-4)


@precisions
@given(seeds, st.integers(1, 12))
def test_omp_matches_the_reference_whatever_the_atoms_lengths(dtype, seed, n_nonzero):
    X, D = problem(seed, n=5)
    lengths = 10 ** np.random.default_rng(seed).uniform(-1, 1, len(D))
    codes = lassotrack.omp(X.astype(dtype), (D * lengths[:, None]).astype(dtype), n_nonzero)
    assert codes.dtype == dtype
    np.testing.assert_allclose(
        codes * lengths, [reference.omp(x, D, n_nonzero) for x in X], atol=1e-4
    )


@precisions
@pytest.mark.parametrize("kind", ["signs", "duplicated", "negated", "zero", "averaged"])
@given(seeds)
def test_omp_with_every_atom_allowed_reaches_the_least_residual(dtype, kind, seed):
    X, D = awkward_problem(kind, np.random.default_rng(seed))
    codes = lassotrack.omp(X.astype(dtype), D.astype(dtype), len(D))
    least = np.linalg.norm(X - X @ np.linalg.pinv(D, 1e-9) @ D, axis=1)
    assert (
        np.linalg.norm(X - codes @ D, axis=1) <= least + PROMISED[dtype] * np.abs(X).max()
    ).all()


@precisions
def test_omp_takes_atoms_too_long_or_short_to_square(dtype):
    X, D = problem(dtype=dtype)
    lengths = np.resize(np.finfo(dtype).max ** np.array([0.7, 0, -0.7], dtype), len(D))
    codes = lassotrack.omp(X, D * lengths[:, None], 5)
    np.testing.assert_allclose(codes * lengths, lassotrack.omp(X, D, 5), atol=1e-4)


@precisions
@given(seeds, st.floats(1e-3, 1.2), st.sampled_from([None, 4]))
def test_omp_stops_at_the_first_code_within_tol(dtype, seed, tol, n_nonzero):
    X, D = problem(seed, n=5, dtype=dtype)
    for x, code in zip(X, lassotrack.omp(X, D, n_nonzero, tol=tol), strict=True):
        size = np.count_nonzero(code)
        path = [0 * code] + [lassotrack.omp(x, D, k + 1) for k in range(size)]
        errors = ((np.float64(x) - np.float64(path) @ D) ** 2).sum(axis=1)
        np.testing.assert_array_equal(code, path[-1])
        assert (errors[:-1] > tol * (1 - 1e-9)).all()
        assert size <= (n_nonzero or 20)
        assert errors[-1] <= tol * (1 + 1e-9) or size == n_nonzero


def test_a_tol_below_the_rounding_of_the_signals_energy_is_met_and_no_more():
    random, D = np.random.default_rng(0), np.eye(16, dtype=np.float32)
    X = np.float32([random.uniform(0.5, 1) * 0.1 ** np.arange(16) for _ in range(50)])
    assert (np.count_nonzero(lassotrack.omp(X, D, tol=1e-9), axis=1) == 5).all()


SOLVERS = {
    "lasso": lambda X, D, **keywords: lassotrack.lasso(X, D, 0.5, **keywords),
    "omp": lambda X, D, **keywords: lassotrack.omp(X, D, 3, **keywords),
}
solvers = pytest.mark.parametrize("solve", SOLVERS.values(), ids=SOLVERS)


@solvers
def test_the_form_of_the_input_does_not_matter(solve):
    random = np.random.default_rng(0)
    X, D = (random.integers(-9, 10, shape).astype(float) for shape in [(7, 10), (15, 10)])
    expected = solve(X, D)
    frozen = X.copy()
    frozen.flags.writeable = False
    for signals, atoms in [
        (np.asfortranarray(X), np.asfortranarray(D)),
        (np.repeat(X, 2, axis=1)[:, ::2], D[::-1].copy()[::-1]),
        (X.tolist(), D.tolist()),
        (X.astype(np.int8), D.astype(np.int64)),
        (X.astype(np.float32), D.astype(">f8")),
        (frozen, D),
    ]:
        np.testing.assert_array_equal(solve(signals, atoms), expected)
    np.testing.assert_array_equal(solve(X[3], D), expected[3], strict=True)
    assert solve(X[:0], D).shape == (0, 15)


@solvers
def test_threads_and_sparse_output_give_the_same_codes(solve, monkeypatch):
    pytest.importorskip("scipy")
    monkeypatch.setattr(lassotrack.solvers.coder, "_CHUNK", 70)
    X, D = problem(n=500, dtype=np.float32)
    expected = solve(3 * X, D)
    np.testing.assert_array_equal(solve(3 * X, D, threads=3), expected)
    sparse = solve(3 * X, D, sparse=True)
    assert sparse.has_canonical_format
    np.testing.assert_array_equal(sparse.toarray(), expected, strict=True)
    assert solve(X[:0], D, sparse=True).shape == (0, 50)


@solvers
@pytest.mark.parametrize(
    ("X", "D", "message"),
    [
        ([[1, np.nan, 0]], np.eye(3), "X must be finite"),
        ([[1, np.inf, 0]], np.zeros((3, 3)), "X must be finite"),
        (np.ones((1, 3)), np.diag([1, np.nan, 1]), "D must be finite"),
        (np.ones((1, 4)), np.eye(3), r"X must be \(n, 3\)"),
        (np.ones((1, 1, 3)), np.eye(3), "X must be"),
        (np.ones(3), np.ones(3), "D must be"),
        (np.ones(3), np.ones((0, 3)), "D must be"),
        (np.ones(3) * 1j, np.eye(3), "X must be .* real"),
        ([[1, 2, 3], [4]], np.eye(3), "X must be a rectangular"),
        (np.ones(1), np.broadcast_to(1.0, (2**22 + 1, 1)), "limit is 4194304"),
    ],
)
def test_bad_arrays_are_named(solve, X, D, message):
    with pytest.raises(ValueError, match=message):
        solve(X, D)


@pytest.mark.parametrize(
    ("solve", "keywords", "name"),
    [
        (lassotrack.lasso, {"lam": -0.1}, "lam"),
        (lassotrack.lasso, {"lam": np.nan}, "lam"),
        (lassotrack.lasso, {"lam": 1, "l2": -1}, "l2"),
        (lassotrack.lasso, {"lam": 1, "threads": 0}, "threads"),
        (lassotrack.omp, {"n_nonzero": 4}, "n_nonzero"),
        (lassotrack.omp, {"n_nonzero": 0}, "n_nonzero"),
        (lassotrack.omp, {}, "n_nonzero, tol or both"),
        (lassotrack.omp, {"tol": -1}, "tol"),
    ],
)
def test_bad_numbers_are_named(solve, keywords, name):
    with pytest.raises(ValueError, match=name):
        solve(np.ones((2, 3)), np.eye(3), **keywords)
