import copy

import numpy as np
import pytest

import lassotrack
from lassotrack.solvers.mjdl import JointDictionaries, LearnerOptions
from reference.coding import unit_rows

UNDAMPED = LearnerOptions(atoms=12, lambda1=0.2, lambda2=0.05, mu=0.4, damping=0)


def trained(seed, options=UNDAMPED, dtype=np.float64):
    random = np.random.default_rng(seed)
    labels = np.arange(60) % 2
    samples = [
        (0.7 * unit_rows(random, 60, dim) + 0.5 * unit_rows(random, 2, dim)[labels]).astype(dtype)
        for dim in (10, 17)
    ]
    return JointDictionaries.initialise(samples, labels, options, random, 1), samples, labels


def half_loss(x, label, atoms, classifier, atom_labels, options):
    """Half of one sample's term in Eq. 7."""
    code = lassotrack.lasso(x, atoms, options.lambda1 / 2)
    return (
        (1 - options.mu) * np.sum((np.eye(2)[label] - classifier @ code) ** 2)
        + options.mu * np.sum(((atom_labels == label) - code) ** 2)
        + options.lambda2 * np.sum(classifier**2)
    ) / 2


def finite_differences(loss, point, step=1e-6):
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        nudge = np.zeros_like(point)
        nudge[index] = step
        gradient[index] = (loss(point + nudge) - loss(point - nudge)) / (2 * step)
    return gradient


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sample", [0, 1])
def test_a_step_follows_both_gradients(seed, sample):
    model, samples, labels = trained(seed)
    moved, rate = copy.deepcopy(model), 1e-7
    moved.descend(samples, labels, np.array([sample]), np.array([rate]), UNDAMPED, 1)
    for k, (atoms, classifier) in enumerate(zip(model.atoms, model.classifiers, strict=True)):

        def loss(D=atoms, W=classifier, x=samples[k][sample]):
            return half_loss(x, labels[sample], D, W, model.atom_labels, UNDAMPED)

        expected = finite_differences(lambda W: loss(W=W), classifier)
        np.testing.assert_allclose((classifier - moved.classifiers[k]) / rate, expected, atol=1e-5)
        # Atoms return to unit length, which removes the gradient's part along each atom.
        expected = finite_differences(loss, atoms)
        expected -= atoms * np.sum(expected * atoms, axis=1, keepdims=True)
        assert np.abs(expected).max() > 0.01
        np.testing.assert_allclose((atoms - moved.atoms[k]) / rate, expected, atol=1e-5)


def test_the_first_classifier_is_the_ridge_regression():
    model, samples, labels = trained(0)
    codes = lassotrack.lasso(samples[0], model.atoms[0], UNDAMPED.lambda1 / 2)
    normal = codes.T @ codes + UNDAMPED.lambda3 * np.eye(12)
    expected = np.linalg.solve(normal, codes.T @ np.eye(2)[labels]).T
    np.testing.assert_allclose(model.classifiers[0], expected, atol=1e-9)


def test_learning_lowers_the_loss():
    options = LearnerOptions(atoms=12, learning_rate=0.1)
    model, samples, labels = trained(0, options)

    def total():
        parts = model.atoms[0], model.classifiers[0], model.atom_labels, options
        return sum(half_loss(x, y, *parts) for x, y in zip(samples[0], labels, strict=True))

    before = total()
    model.learn(samples, labels, 2000, options, np.random.default_rng(0), 1)
    assert total() < 0.9 * before


@pytest.mark.parametrize(("rate", "damping"), [(0.1, 0.2), (0.2, 0), (10, 0)])
def test_the_gram_matrix_keeps_in_step_with_unit_atoms(rate, damping):
    options = LearnerOptions(atoms=40, learning_rate=rate, damping=damping, mu=0.5)
    model, samples, labels = trained(0, options, np.float32)
    model.learn(samples, labels, 5000, options, np.random.default_rng(0), 2)
    for atoms, gram, classifier in zip(model.atoms, model.grams, model.classifiers, strict=True):
        np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, atol=1e-5)
        np.testing.assert_allclose(gram, atoms @ atoms.T, atol=1e-3)
        assert np.isfinite(classifier).all()


def test_the_decision_is_equation_16():
    model, samples, _ = trained(0, dtype=np.float32)
    references = [rows[:5].mean(axis=0) for rows in samples]
    decision = model.decide(samples, references, 0.3, UNDAMPED, 2)
    for k in range(2):
        codes = lassotrack.lasso(samples[k], model.atoms[k], UNDAMPED.lambda1 / 2)
        scores = codes @ model.classifiers[k].T
        reconstruction = np.sum((references[k] - codes @ model.atoms[k]) ** 2, axis=1)
        classification = np.sum(([1, 0] - scores) ** 2, axis=1)
        error = 0.7 * reconstruction + 0.3 * classification
        expected = reconstruction, classification, error, scores[:, 0] - scores[:, 1]
        np.testing.assert_allclose([part[k] for part in decision], expected, atol=1e-5)
