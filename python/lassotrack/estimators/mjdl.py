"""Multitask joint dictionary learning as a classifier."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from lassotrack.base.arrays import Indices, Reals
from lassotrack.base.checks import check_integer, check_threads, check_unmasked
from lassotrack.estimators.conventions import RandomState, draw_seed, validated
from lassotrack.solvers.coding import lasso
from lassotrack.solvers.mjdl import JointDictionaries, LearnerOptions

MAX_EPOCHS = 10_000


class MJDLClassifier(ClassifierMixin, BaseEstimator):
    """A dictionary and a linear classifier of its lasso codes for each group of features.

    Each class gets an equal share of `atoms` by K-SVD; then `epochs` passes of stochastic gradient
    descent move dictionaries and classifiers together (Fan and Xiang, 2017). `groups` lists each
    group's columns, as slices, indices or masks; by default all columns form one. Each sample is
    scaled to unit length within each group, and the groups' class scores are averaged.
    docs/solvers.md gives the other parameters.

    Fitting sets `classes_` and, with one entry for each group, `groups_` (column indices),
    `components_` (atoms × columns) and `coefs_` (classes × atoms).
    """

    def __init__(
        self,
        atoms: int = LearnerOptions.atoms,
        *,
        groups: Sequence[slice | ArrayLike] | None = None,
        epochs: int = 10,
        learning_rate: float = 0.2,
        lambda1: float = LearnerOptions.lambda1,
        lambda2: float = LearnerOptions.lambda2,
        lambda3: float = LearnerOptions.lambda3,
        mu: float = LearnerOptions.mu,
        damping: float = LearnerOptions.damping,
        ksvd_iterations: int = LearnerOptions.ksvd_iterations,
        ksvd_nonzeros: int = LearnerOptions.ksvd_nonzeros,
        random_state: RandomState = None,
        threads: int = 1,
    ) -> None:
        self.atoms = atoms
        self.groups = groups
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.lambda3 = lambda3
        self.mu = mu
        self.damping = damping
        self.ksvd_iterations = ksvd_iterations
        self.ksvd_nonzeros = ksvd_nonzeros
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows of `X`, whose classes are `y`."""
        shared = self.get_params().keys() & {spec.name for spec in fields(LearnerOptions)}
        options = LearnerOptions(**{name: getattr(self, name) for name in shared})
        epochs = check_integer("epochs", self.epochs, 0, MAX_EPOCHS)
        threads = check_threads(self.threads)
        check_unmasked("y", y)
        features, targets = validated(self, X, y=y)
        check_classification_targets(targets)
        classes, labels = np.unique(targets, return_inverse=True)
        if len(classes) > options.atoms:
            raise ValueError(f"atoms is {options.atoms}, fewer than the {len(classes)} classes")
        groups = _column_indices(self.groups, features.shape[1])
        samples = [_unit_rows(features, columns) for columns in groups]
        random = np.random.default_rng(draw_seed(self.random_state))
        model = JointDictionaries.initialise(samples, labels, options, random, threads)
        model.learn(samples, labels, epochs * len(labels), options, random, threads)
        self.classes_, self.groups_ = classes, groups
        self.components_, self.coefs_ = model.atoms, model.classifiers
        self._lam = options.lambda1 / 2
        return self

    def decision_function(self, X: ArrayLike) -> Reals:
        """Each class's score; with two classes, the second's less the first's."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class with the highest score, for each row."""
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the rows whose class is predicted rightly."""
        check_unmasked("y", y)
        check_unmasked("sample_weight", sample_weight)
        return float(super().score(X, y, sample_weight))

    def _scores(self, X: ArrayLike) -> Reals:
        check_is_fitted(self)
        features = validated(self, X, reset=False)
        scores = [
            lasso(
                _unit_rows(features, columns), atoms, self._lam, threads=self.threads, sparse=True
            )
            @ weights.T
            for columns, atoms, weights in zip(
                self.groups_, self.components_, self.coefs_, strict=True
            )
        ]
        return np.asarray(np.mean(scores, axis=0))


def _column_indices(groups: Sequence[Any] | None, count: int) -> list[Indices]:
    columns = np.arange(count)
    if groups is None:
        return [columns]
    try:
        found = [
            columns[group if isinstance(group, slice) else list(check_unmasked("a group", group))]
            for group in groups
        ]
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(f"groups must list selections of X's {count} columns: {error}") from error
    if not found or any(group.ndim != 1 or group.size == 0 for group in found):
        raise ValueError(f"groups must each select some of X's {count} columns, not {groups!r}")
    return found


def _unit_rows(features: Reals, columns: Indices) -> Reals:
    rows = features.take(columns, axis=1)
    # By the largest value first, so that the squares can neither overflow nor vanish.
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    return np.ascontiguousarray(normalize(rows / np.where(peaks > 0, peaks, 1), copy=False))
