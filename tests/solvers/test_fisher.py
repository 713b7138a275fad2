import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassotrack import _native, lasso
from lassotrack.solvers.fisher import FisherDictionary, FisherLearnerOptions

seeds = st.integers(0, 999)


def similar_samples(seed, count=25):
    random = np.random.default_rng(seed)
    rows = np.ones(60) + 0.4 * random.standard_normal((count, 60))
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def scatter(codes):
    return np.sum((codes - codes.mean(axis=0)) ** 2)


def objective(samples, model, options):
    atoms, codes = model.atoms.astype(float), model.codes.astype(float)
    fisher = options.lambda2 * (scatter(codes) + options.eta * np.sum(codes**2))
    return np.sum((samples - codes @ atoms) ** 2) + options.lambda1 * abs(codes).sum() + fisher


@given(seeds, st.sampled_from([0.01, 0.2]), st.sampled_from([0, 0.005, 0.5]))
def test_the_objective_never_rises(seed, lambda1, lambda2):
    samples, values = similar_samples(seed), []
    for iterations in range(6):
        options = FisherLearnerOptions(lambda1=lambda1, lambda2=lambda2, iterations=iterations)
        model = FisherDictionary.learn(samples, options)
        values.append(objective(samples, model, options))
        np.testing.assert_allclose(np.linalg.norm(model.atoms, axis=1), 1, atol=1e-5)
    assert (np.diff(values) < 1e-5).all()
    assert values[-1] < values[0]


@given(seeds)
def test_the_scatter_term_tightens_the_codes(seed):
    # With eta = 0 the scatter is the only thing that lambda2 weighs.
    settings = [FisherLearnerOptions(lambda2=weight, eta=0.0) for weight in (0, 0.05, 0.5)]
    loose, tighter, tightest = (
        scatter(FisherDictionary.learn(similar_samples(seed), options).codes)
        for options in settings
    )
    assert loose > 1.2 * tighter > 2 * tightest


@given(seeds, st.sampled_from([0, 0.005, 0.5]))
def test_the_coding_step_is_optimal(seed, lambda2):
    samples, atoms = similar_samples(seed), similar_samples(seed + 1, 12)
    codes = np.random.default_rng(seed).random((25, 12), np.float32) / 6
    mean, lambda1, eta = codes.mean(axis=0), 0.05, 0.7
    _native.fisher_learn(samples, atoms.copy(), codes, lambda1, lambda2, eta, 1)
    slope = 2 * (codes @ atoms - samples) @ atoms.T + 2 * lambda2 * (codes - mean + eta * codes)
    active = codes != 0
    assert active.any()
    np.testing.assert_allclose(slope[active], -lambda1 * np.sign(codes[active]), atol=1e-4)
    assert (abs(slope[~active]) <= lambda1 + 1e-4).all()


@pytest.mark.parametrize("rho", [0.0, 0.3])
@pytest.mark.parametrize("with_scatter", [False, True])
def test_distance_is_what_the_candidate_would_cost_as_a_sample(rho, with_scatter):
    options = FisherLearnerOptions(rho=rho, lambda2=0.7, eta=0.2, candidate_scatter=with_scatter)
    model, candidates = FisherDictionary.learn(similar_samples(0), options), similar_samples(1, 70)
    # The Fisher term is a squared error too, in further columns.
    root, mean, eye = np.sqrt(0.7 * with_scatter), model.codes.mean(axis=0), np.eye(options.atoms)
    atoms = np.hstack([model.atoms, root * eye, root * np.sqrt(0.2) * eye])
    rows = np.hstack([candidates, np.tile(np.r_[root * mean, 0 * mean], (70, 1))])
    codes = lasso(rows, atoms, options.lambda1 / 2)
    errors = np.sum((rows - codes @ atoms) ** 2, axis=1)
    found = model.distances(candidates, options, threads=2)
    np.testing.assert_allclose(found, errors + rho * abs(codes).sum(axis=1), atol=1e-4)


def test_learned_atoms_explain_new_samples_better_than_templates_do():
    def distance(iterations):
        options = FisherLearnerOptions(iterations=iterations)
        model = FisherDictionary.learn(similar_samples(0, 50), options)
        return model.distances(similar_samples(1), options, 1).mean()

    assert distance(2) < 0.98 * distance(0)
