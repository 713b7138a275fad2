import copy

import numpy as np
import pytest

import lassotrack
from lassotrack.solvers.mjdl import JointDictionaries, LearnerOptions
from reference.coding import unit_rows

UNDAMPED = LearnerOptions(atoms=12, lambda1=0.2, lambda2=0.05, mu=0.4, damping=0)


def trained(seed, options=UNDAMPED, dtype=np.float64, joint=False):
    random = np.random.default_rng(seed)
    labels = np.arange(60) % 2
    samples = [
        (0.7 * unit_rows(random, 60, dim) + 0.5 * unit_rows(random, 2, dim)[labels]).astype(dtype)
        for dim in (10, 17)
    ]
    return JointDictionaries.initialise(samples, labels, options, random, 1, joint), samples, labels


def codes_of(rows, atoms, options, joint):
    """Each modality's codes, by the public solvers."""
    if joint:
        return lassotrack.joint_lasso(rows, atoms, options.lambda1 / 2 * np.sqrt(len(rows)))
    return [lassotrack.lasso(*pair, options.lambda1 / 2) for pair in zip(rows, atoms, strict=True)]


def half_loss(samples, labels, model, options):
    """Half of Eq. 8."""
    codes, total = codes_of(samples, model.atoms, options, model.joint), 0
    for code, classifier in zip(codes, model.classifiers, strict=True):
        total += (1 - options.mu) * np.sum((np.eye(2)[labels] - code @ classifier.T) ** 2)
        total += options.mu * np.sum(((model.atom_labels == labels[:, None]) - code) ** 2)
        total += options.lambda2 * len(labels) * np.sum(classifier**2)
    return total / 2


@pytest.fixture(params=[False, True], ids=["separate", "joint"])
def joint(request):
    return request.param


def finite_differences(loss, point, step=1e-5):
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        nudge = np.zeros_like(point)
        nudge[index] = step
        gradient[index] = (loss(point + nudge) - loss(point - nudge)) / (2 * step)
    return gradient


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sample", [0, 1])
def test_a_step_follows_both_gradients(seed, sample, joint):
    model, samples, labels = trained(seed, joint=joint)
    moved, rate = copy.deepcopy(model), 1e-7
    moved.descend(samples, labels, np.array([sample]), np.array([rate]), UNDAMPED, 1)
    for k, (atoms, classifier) in enumerate(zip(model.atoms, model.classifiers, strict=True)):

        def loss(D=atoms, W=classifier, k=k):
            other = copy.deepcopy(model)
            other.atoms[k], other.classifiers[k] = D, W
            return half_loss([x[[sample]] for x in samples], labels[[sample]], other, UNDAMPED)

        expected = finite_differences(lambda W: loss(W=W), classifier)
        np.testing.assert_allclose((classifier - moved.classifiers[k]) / rate, expected, atol=1e-5)
        # Atoms return to unit length, which removes the gradient's part along each atom.
        expected = finite_differences(loss, atoms)
        expected -= atoms * np.sum(expected * atoms, axis=1, keepdims=True)
        assert np.abs(expected).max() > 0.01
        np.testing.assert_allclose((atoms - moved.atoms[k]) / rate, expected, atol=1e-5)


def test_the_first_classifier_is_the_ridge_regression(joint):
    model, samples, labels = trained(0, joint=joint)
    codes = codes_of(samples, model.atoms, UNDAMPED, joint)[0]
    normal = codes.T @ codes + UNDAMPED.lambda3 * np.eye(12)
    expected = np.linalg.solve(normal, codes.T @ np.eye(2)[labels]).T
    np.testing.assert_allclose(model.classifiers[0], expected, atol=1e-6)


@pytest.mark.parametrize(("how", "amount"), [("learn", 2000), ("learn_in_passes", 60)])
def test_learning_lowers_the_loss(how, amount, joint):
    options = LearnerOptions(atoms=12, learning_rate=0.1)
    model, samples, labels = trained(0, options, joint=joint)
    before = half_loss(samples, labels, model, options)
    getattr(model, how)(samples, labels, amount, options, np.random.default_rng(0), 1)
    assert half_loss(samples, labels, model, options) < 0.9 * before


@pytest.mark.parametrize(("rate", "damping"), [(0.1, 0.2), (0.2, 0), (10, 0)])
def test_the_gram_matrix_keeps_in_step_with_unit_atoms(rate, damping, joint):
    options = LearnerOptions(atoms=40, learning_rate=rate, damping=damping, mu=0.5)
    model, samples, labels = trained(0, options, np.float32, joint)
    model.replace_atoms(np.array([3, 30]), [3 * rows[:2] for rows in samples])
    model.learn(samples, labels, 5000, options, np.random.default_rng(0), 2)
    for atoms, gram, classifier in zip(model.atoms, model.grams, model.classifiers, strict=True):
        np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, atol=1e-5)
        np.testing.assert_allclose(gram, atoms @ atoms.T, atol=1e-3)
        assert np.isfinite(classifier).all()


def test_the_decision_is_equation_16(joint):
    model, samples, _ = trained(0, dtype=np.float32, joint=joint)
    references = [rows[:5].mean(axis=0) for rows in samples]
    decision = model.decide(samples, references, 0.3, UNDAMPED, 2)
    for k, codes in enumerate(codes_of(samples, model.atoms, UNDAMPED, joint)):
        scores = codes @ model.classifiers[k].T
        reconstruction = np.sum((references[k] - codes @ model.atoms[k]) ** 2, axis=1)
        classification = np.sum(([1, 0] - scores) ** 2, axis=1)
        error = 0.7 * reconstruction + 0.3 * classification
        expected = reconstruction, classification, error, scores[:, 0] - scores[:, 1]
        np.testing.assert_allclose(
            [part[k] for part in decision], expected, atol=1e-3 if joint else 1e-5
        )
