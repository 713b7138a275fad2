import pickle

import numpy as np
import pytest

import lassotrack
from reference.coding import lasso_objective

pytest.importorskip("sklearn")

from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.estimator_checks import parametrize_with_checks

from lassotrack.estimators import KSVD, MJDLClassifier, OnlineDictionary

X, y = (array[:600] for array in load_digits(return_X_y=True))


@parametrize_with_checks([KSVD(), KSVD(sparse_output=True), OnlineDictionary(), MJDLClassifier()])
def test_follows_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_ksvd_transforms_to_omp_codes_and_back():
    model = KSVD(40, 6, random_state=0).fit(X)
    codes = model.transform(X)
    np.testing.assert_array_equal(codes, lassotrack.omp(X, model.components_, 6))
    sparse = model.set_params(sparse_output=True).transform(X)
    np.testing.assert_array_equal(sparse.toarray(), codes)
    errors = ((X - model.inverse_transform(sparse)) ** 2).sum(axis=1)
    assert model.score(X) == pytest.approx(-errors.mean())
    assert errors.sum() < 0.05 * (X**2).sum()
    assert model.get_feature_names_out()[-1] == "ksvd39"
    with pytest.raises(ValueError, match="64 columns for 40 atoms"):
        model.inverse_transform(X)


def test_the_online_dictionary_transforms_with_the_penalty_of_its_fit():
    model = OnlineDictionary(40, 5.0, random_state=0).fit(X).set_params(lam=50.0)
    codes = model.transform(X)
    np.testing.assert_array_equal(codes, lassotrack.lasso(X, model.components_, 5.0))
    assert model.score(X) == pytest.approx(-lasso_objective(X, model.components_, codes, 5).mean())
    with pytest.raises(ValueError, match="call fit to start again"):
        model.partial_fit(X)


def test_partial_fits_learn_as_much_as_one_fit_and_survive_pickling_and_failure():
    model = OnlineDictionary(40, 5.0, random_state=0).partial_fit(X[:10])
    first, copy = model.score(X), pickle.loads(pickle.dumps(model))
    with pytest.raises(ValueError, match="too small for signals this large"):
        model.partial_fit(np.vstack([X, 1e200 * X[:1]]))
    for chunk in np.array_split(np.tile(X, (3, 1)), 25):
        model.partial_fit(chunk)
        copy.partial_fit(chunk)
    np.testing.assert_array_equal(model.components_, copy.components_)
    assert model.n_samples_seen_ == 1810
    whole = OnlineDictionary(40, 5.0, epochs=3, random_state=0).fit(X).score(X)
    assert model.score(X) == pytest.approx(whole, rel=0.03)
    assert first < 1.2 * whole


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ([KSVD(n_nonzero=5, random_state=0), RidgeClassifier()], "ksvd__n_atoms"),
        ([MJDLClassifier(epochs=0, random_state=0)], "mjdlclassifier__atoms"),
    ],
)
def test_a_grid_search_over_a_pipeline_finds_the_larger_dictionary(steps, name):
    search = GridSearchCV(make_pipeline(Normalizer(), *steps), {name: [10, 80]}, cv=3).fit(X, y)
    assert search.best_params_ == {name: 80}
    assert search.best_score_ > 0.8


def test_each_group_has_a_dictionary_and_its_own_scale():
    groups = [slice(0, 24), np.arange(64) >= 40, range(24, 40)]
    names = np.array(list("abcdefghij"))[y]
    model = MJDLClassifier(30, groups=groups, epochs=2, random_state=0).fit(X, names)
    assert [atoms.shape for atoms in model.components_] == [(30, 24), (30, 24), (30, 16)]
    assert model.score(X, names) > 0.9
    scores = model.decision_function(X)
    rescaled = X * np.where(np.arange(64) < 24, 2.0**600, 1)
    model.set_params(threads=2).fit(rescaled, names)
    np.testing.assert_array_equal(model.decision_function(X), scores)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (MJDLClassifier(5), "atoms is 5, fewer than the 10 classes"),
        (MJDLClassifier(mu=2), "mu must be"),
        (MJDLClassifier(epochs=-1), "epochs must be"),
        (MJDLClassifier(groups=[[0, 64]]), "groups must .* 64 columns"),
        (MJDLClassifier(groups=[0, 1]), "groups must"),
        (MJDLClassifier(groups=[slice(70, 80)]), "groups must"),
        (MJDLClassifier(groups=[]), "groups must"),
        (OnlineDictionary(lam=0), "lam must be above 0"),
        (KSVD(0), "n_atoms must be"),
        (KSVD(4, 5), "n_nonzero must be"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def one_masked(values):
    masked = np.ma.array(values)
    masked[1] = np.ma.masked
    return masked


@pytest.mark.parametrize("form", [np.ma.asarray, list])
@pytest.mark.parametrize("kind", [KSVD, OnlineDictionary, MJDLClassifier])
def test_every_method_refuses_masked_entries(kind, form):
    rows, classes = X[:40], y[:40]
    model = kind(64, random_state=0).fit(np.ma.array(rows, mask=False), classes)
    fitted, masked = pickle.dumps(model), form(one_masked(rows))
    calls = dict.fromkeys(["fit", "partial_fit", "fit_transform", "score"], (masked, classes))
    calls |= dict.fromkeys(
        ["transform", "inverse_transform", "predict", "decision_function"], (masked,)
    )
    for name in calls.keys() & dir(model):
        with pytest.raises(ValueError, match=r"^X is a masked array"):
            getattr(model, name)(*calls[name])
    assert pickle.dumps(model) == fitted


def test_the_classifier_refuses_masked_classes_weights_and_groups():
    rows, classes = X[:40], y[:40]
    model = MJDLClassifier(10, epochs=0).fit(rows, classes)
    for method in model.fit, model.score:
        with pytest.raises(ValueError, match=r"^y is a masked array"):
            method(rows, one_masked(classes))
    with pytest.raises(ValueError, match=r"^sample_weight is a masked array"):
        model.score(rows, classes, one_masked(np.ones(40)))
    for group in np.arange(64), np.ones(64, bool):
        with pytest.raises(ValueError, match=r"^groups .*masked array"):
            model.set_params(groups=[one_masked(group)]).fit(rows, classes)
