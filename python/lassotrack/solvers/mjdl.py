"""Multitask joint dictionary learning. Equation numbers are those of Fan and Xiang (2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats, Indices, Reals
from lassotrack.base.options import Options, option
from lassotrack.solvers.ksvd import learn_atoms


@dataclass(frozen=True, kw_only=True)
class LearnerOptions(Options):
    atoms: int = option(200, 2, 4096)
    ksvd_iterations: int = option(5, 0, 1000)
    ksvd_nonzeros: int = option(5, 1, 4096)
    lambda1: float = option(0.2, 1e-4, 2)
    lambda2: float = option(1e-4, 0, 1)
    lambda3: float = option(0.01, 1e-8, 1e6)
    mu: float = option(0.05, 0, 1)
    damping: float = option(0.2, 0, 1e6)
    learning_rate: float = option(0.03, 0, 10)


class Decision(NamedTuple):
    """How candidates compare with the target. Each field is modalities × candidates."""

    reconstruction: Floats  # ‖s_tr − cD‖²
    classification: Floats  # ‖y − Wc‖²
    error: Floats  # φᵏ of Eq. 16
    margin: Floats  # the target's class score minus the background's


@dataclass
class JointDictionaries:
    """A dictionary, its Gram matrix and a linear classifier for each modality.

    Samples are given as one matrix for each modality, with one row for each label.
    """

    atoms: list[Reals]
    grams: list[Reals]
    classifiers: list[Reals]
    atom_labels: Indices
    #: Whether a sample's codes use the same atoms in every modality.
    joint: bool = False

    @classmethod
    def initialise(
        cls,
        samples: Sequence[Reals],
        labels: Indices,
        options: LearnerOptions,
        random: np.random.Generator,
        threads: int,
        joint: bool = False,
    ) -> Self:
        """K-SVD on each class for an equal share of the atoms, then Eqs. 13–14.

        Labels count from 0, every class has a sample, and there are no more classes than atoms.
        For `joint` codes, K-SVD sees the modalities side by side, so that an atom stands for the
        same look in all of them.
        """
        classes = int(labels.max()) + 1
        atom_labels = np.arange(options.atoms, dtype=np.int64) * classes // options.atoms

        def learned(features: Reals) -> Reals:
            sweeps = options.ksvd_nonzeros, options.ksvd_iterations
            return np.concatenate(
                [
                    learn_atoms(features[labels == label], count, *sweeps, random, threads)
                    for label, count in enumerate(np.bincount(atom_labels).tolist())
                ]
            )

        if joint:
            ends = np.cumsum([features.shape[1] for features in samples])[:-1]
            atoms = list(map(_unit_rows, np.hsplit(learned(np.hstack(samples)), ends)))
        else:
            atoms = list(map(learned, samples))
        grams = [np.empty((options.atoms, options.atoms), rows.dtype) for rows in atoms]
        classifiers = [np.empty((classes, options.atoms), rows.dtype) for rows in atoms]
        model = cls(atoms, grams, classifiers, atom_labels, joint)
        loss = options.lambda1 / 2, joint, options.lambda3
        _native.mjdl_regress(model._tasks(samples), labels, *loss, threads)
        return model

    def replace_atoms(self, numbers: Indices, looks: Sequence[Reals]) -> None:
        """Make these atoms the rows of each modality's `looks`. Each keeps its class, and starts
        with the mean of that class's weights in the classifier."""
        alike = self.atom_labels[:, None] == self.atom_labels[numbers]
        for atoms, gram, classifier, rows in self._tasks(looks):
            atoms[numbers] = _unit_rows(rows)
            gram[numbers] = np.einsum("ik,jk->ij", atoms[numbers], atoms)
            gram[:, numbers] = gram[numbers].T
            classifier[:, numbers] = classifier @ alike / alike.sum(axis=0)

    def descend(
        self,
        samples: Sequence[Reals],
        labels: Indices,
        order: Indices,
        rates: Doubles,
        options: LearnerOptions,
        threads: int,
    ) -> None:
        """Algorithm 1: one gradient step on each sample of `order`, the modalities in parallel."""
        loss = options.lambda1 / 2, self.joint, options.mu, options.lambda2, options.damping
        tasks = self._tasks(samples)
        _native.mjdl_descend(tasks, self.atom_labels, labels, order, rates, *loss, threads)

    def learn(
        self,
        samples: Sequence[Reals],
        labels: Indices,
        steps: int,
        options: LearnerOptions,
        random: np.random.Generator,
        threads: int,
    ) -> None:
        """`steps` steps on shuffled samples, at line 8's rate: min(η, η·i₀/i), i₀ = steps/10."""
        if steps == 0 or options.learning_rate == 0:
            return
        passes = -(-steps // len(labels))
        order = np.concatenate([random.permutation(len(labels)) for _ in range(passes)])[:steps]
        rates = options.learning_rate * np.minimum(1, steps / 10 / np.arange(1, steps + 1))
        self.descend(samples, labels, order, rates, options, threads)

    def learn_in_passes(
        self,
        samples: Sequence[Reals],
        labels: Indices,
        passes: int,
        options: LearnerOptions,
        random: np.random.Generator,
        threads: int,
    ) -> None:
        """Algorithm 1 as it is printed: `passes` times over all of the samples, with i counting
        within a pass, and i₀ = passes/10."""
        rates = options.learning_rate * np.minimum(1, passes / 10 / np.arange(1, len(labels) + 1))
        for _ in range(passes):
            self.descend(samples, labels, random.permutation(len(labels)), rates, options, threads)

    def decide(
        self,
        candidates: Sequence[Floats],
        references: Sequence[Floats],
        alpha: float,
        options: LearnerOptions,
        threads: int,
    ) -> Decision:
        """Eq. 16, for float32 models of two classes, of which class 0 is the target."""
        parts = zip(self.atoms, self.grams, self.classifiers, candidates, references, strict=True)
        lam = options.lambda1 / 2
        return Decision(*_native.joint_decision(list(parts), lam, self.joint, alpha, threads))

    def _tasks(self, samples: Sequence[Reals]) -> list[Any]:
        return list(zip(self.atoms, self.grams, self.classifiers, samples, strict=True))


def _unit_rows(rows: Reals) -> Reals:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30))
