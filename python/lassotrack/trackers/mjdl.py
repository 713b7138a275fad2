"""Tracking by multitask joint dictionary learning: Algorithm 2 of Fan and Xiang (2017)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lassotrack.base.arrays import Doubles, Floats, Indices
from lassotrack.base.checks import check_shape
from lassotrack.base.frames import Frame
from lassotrack.base.options import option
from lassotrack.features import (
    Feature,
    FeatureOptions,
    FrameFeatures,
    feature_lengths,
    learn_patch_atoms,
)
from lassotrack.geometry.poses import Pose
from lassotrack.solvers.mjdl import Decision, JointDictionaries, LearnerOptions
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.motion import around, class_labels, near, resized
from lassotrack.trackers.particles import PLAIN_SEARCH, ParticleOptions, search
from lassotrack.trackers.storage.tree import rebuild
from lassotrack.trackers.track import Track

# Rates of the usual error, for a result that passes the gates and for one that does not. The second
# lets the gates open again on a target that has changed for good.
_USUAL_RATE, _GATED_RATE = 0.1, 0.03
_BACKGROUND_TURNOVER = 3  # background atoms replaced for each of the target's, since it passes by


@dataclass(frozen=True, kw_only=True)
class MjdlOptions(FeatureOptions, LearnerOptions, ParticleOptions):
    """See docs/mjdl.md for each option's meaning, and for why some differ from the paper's."""

    features: tuple[Feature, ...] = ("hog", "names")
    later_weight: float = option(0.5, 0, 1)
    hog_cell: int = option(3, 3, 64)
    channel_centring: float = option(0.5, 0, 1)
    falloff: float = option(0.5, 0, 10)
    scale_sigma: float = option(0.035, 0, 1)
    atoms: int = option(24, 2, 4096)
    joint: bool = True
    lambda1: float = option(0.25, 1e-4, 2)
    lambda3: float = option(1.0, 1e-8, 1e6)
    learning_rate: float = option(0.02, 0, 10)
    alpha: float = option(0.25, 0, 1)
    best_particles: int = option(3, 1, 20_000)
    first_samples: int = option(60, 1, 5000)
    samples: int = option(5, 1, 1000)
    first_jitter: float = option(0.025, 0, 1)
    jitter: float = option(0.005, 0, 1)
    nearest_background: float = option(0.35, 0, 10)
    farthest_background: float = option(1.0, 0, 10)
    resized_background: float = option(0.0, 0, 1)
    first_steps: int = option(100, 0, 1_000_000)
    steps: int = option(30, 0, 1_000_000)
    passes: int = option(0, 0, 1000)
    new_atoms: int = option(1, 0, 4096)
    templates: int = option(150, 1, 1000)
    first_share: float = option(0.15, 0, 1)
    update_interval: int = option(5, 1, 100)
    max_reconstruction_error: float = option(2.0)
    max_classification_error: float = option(2.0)
    max_error_rise: float = option(0.25)

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": PLAIN_SEARCH
        | {
            "features": ("hog", "lbp"),
            "later_weight": 1.0,
            "centre_features": False,
            "channel_centring": 0.0,
            "falloff": 0.0,
            "patch_size": 32,
            "hog_cell": 8,
            "lbp_cell": 8,
            "particles": 600,
            "position_sigma": 0.2,
            "scale_sigma": 0.006,
            "aspect_sigma": 0.002,
            "angle_sigma": 0.002,
            "shear_sigma": 0.001,
            "best_particles": 1,
            "atoms": 200,
            "joint": False,
            "lambda1": 0.5,
            "learning_rate": 0.2,
            "damping": 0.0,
            "first_samples": 200,
            "samples": 100,
            "first_steps": 0,
            "passes": 30,
            "new_atoms": 0,
            "templates": 20,
            "first_share": 0.0,
            "max_reconstruction_error": 0.3,
            "max_classification_error": 0.3,
            "max_error_rise": 2.0,
        }
    }


@dataclass
class MjdlState:
    patch_atoms: Floats | None
    dictionaries: JointDictionaries
    #: The set T: recent results for each modality, and their weights as modalities × results.
    templates: list[Floats]
    template_weights: Floats
    #: The set S: a group from each reliable frame since the last update. Half of a group's samples
    #: are the target's, and the first is the result.
    groups: list[list[Floats]]
    #: The running mean of the results' errors, from the first of them on.
    usual_error: float | None = None
    #: How many updates have replaced atoms.
    replacements: int = 0


class MjdlTracker(Tracker[MjdlOptions, MjdlState]):
    method = "mjdl"
    Options = MjdlOptions
    REVISION = 1
    concatenate: ClassVar[bool] = False

    def _start(self, frame: Frame, pose: Pose) -> MjdlState:
        """Lines 1–4."""
        options, count, random = self.options, self.options.first_samples, self._random(0)
        patch_atoms = learn_patch_atoms(frame, pose, options, random, self.threads)
        targets = near(pose, count, options.first_jitter, random, options.first_jitter)
        poses = np.vstack([targets, self._background_poses(pose, count, random)])
        samples = self._features(frame, pose, patch_atoms).of(poses)
        labels = class_labels(count, count)
        dictionaries = JointDictionaries.initialise(
            samples, labels, options, random, self.threads, options.joint
        )
        dictionaries.learn(samples, labels, options.first_steps, options, random, self.threads)
        templates = [rows[:1].copy() for rows in samples]
        weights = np.ones((len(samples), 1), np.float32)
        return MjdlState(patch_atoms, dictionaries, templates, weights, [samples])

    def _advance(self, state: MjdlState, track: Track, frame: Frame) -> Result:
        options, random = self.options, self._random(self.updates + 1)
        features = self._features(frame, track.pose, state.patch_atoms)
        references = self._references(state)
        shares = np.ones(1, np.float32) if self.concatenate else options.feature_weights

        def decide(candidates: list[Floats]) -> Decision:
            model, threads = state.dictionaries, self.threads
            return model.decide(candidates, references, options.alpha, options, threads)

        def errors(poses: Doubles) -> Floats:  # Eq. 15
            return shares @ decide(features.of(poses)).error

        pose = search(track, errors, self._among_best, options, random).pose  # lines 6–9
        samples = features.of(self._training_poses(pose, random))  # line 10
        decision = decide([rows[:1] for rows in samples])
        reconstruction, classification, error, margin = (float(shares @ p[:, 0]) for p in decision)

        usual = error if state.usual_error is None else state.usual_error
        reliable = (
            reconstruction < options.max_reconstruction_error
            and classification < options.max_classification_error
            and error < usual + options.max_error_rise
        )
        rate = max(_USUAL_RATE if reliable else _GATED_RATE, 1 / (self.updates + 1))
        state.usual_error = usual + rate * (error - usual)
        if reliable:
            self._remember(state, samples, np.exp(-decision.error))  # lines 11–12
        if len(state.groups) >= options.update_interval:  # line 13
            self._learn(state, random)
        confidence = min(max((1 + margin) / 2, 0), 1)
        track.step_to(pose)
        return Result.at(pose, confidence, visible=confidence >= 0.5)

    def _correct(self, state: MjdlState, frame: Frame, pose: Pose, far: bool) -> None:
        """The box passes the gates unasked, with the greatest weight, and is learned at once."""
        random = self._random(self.updates)
        features = self._features(frame, pose, state.patch_atoms)
        samples = features.of(self._training_poses(pose, random))
        self._remember(state, samples, np.ones((len(samples), 1), np.float32))
        self._learn(state, random)

    def _restore(self, track: Track, tree: Any) -> MjdlState:
        state: MjdlState = rebuild(MjdlState, tree)
        options, model = self.options, state.dictionaries
        lengths = feature_lengths(options, state.patch_atoms, self.concatenate)
        kept, atoms = max(state.template_weights.shape[-1], 1), options.atoms
        check_shape("template_weights", state.template_weights, len(lengths), kept)
        check_shape("atom_labels", model.atom_labels, atoms, dtype=np.int64)
        if not (state.template_weights > 0).all() or len(state.groups) > options.update_interval:
            raise ValueError("a template has no weight, or there are too many samples")
        parts = model.atoms, model.grams, model.classifiers, state.templates, *state.groups
        for length, dictionary, gram, classifier, templates, *groups in zip(
            lengths, *parts, strict=True
        ):
            check_shape("atoms", dictionary, atoms, length)
            check_shape("a Gram matrix", gram, atoms, atoms)
            check_shape("a classifier", classifier, 2, atoms)
            check_shape("templates", templates, kept, length)
            for samples, (first, *_) in zip(groups, state.groups, strict=True):
                check_shape("samples", samples, max(len(first) // 2, 1) * 2, length)
        return state

    def _references(self, state: MjdlState) -> list[Floats]:
        """s_tr of Eq. 16, for each modality."""
        weights = state.template_weights / state.template_weights.sum(axis=1, keepdims=True)
        weights *= 1 - self.options.first_share
        weights[:, 0] += self.options.first_share
        return [np.einsum("i,ij", *pair) for pair in zip(weights, state.templates, strict=True)]

    def _among_best(self, errors: Doubles) -> Doubles:
        """Eq. 17 takes the best particle. These weights take the mean of the best few."""
        weights = np.zeros(len(errors))
        weights[np.argsort(errors, kind="stable")[: self.options.best_particles]] = 1
        return np.asarray(weights / weights.sum())

    def _remember(self, state: MjdlState, samples: list[Floats], weights: Floats) -> None:
        options, count = self.options, state.template_weights.shape[1]
        oldest = int(options.first_share > 0 and count > 1)  # that may leave
        after = oldest + (count >= options.templates)

        def joined(old: Floats, new: Floats) -> Floats:
            return np.concatenate([old[:oldest], old[after:], new[:1]])

        state.templates = list(map(joined, state.templates, samples))
        weights = np.maximum(weights, np.finfo(np.float32).tiny)
        state.template_weights = joined(state.template_weights.T, weights.T).T.copy()
        state.groups.append(samples)

    def _learn(self, state: MjdlState, random: np.random.Generator) -> None:
        options, model = self.options, state.dictionaries
        samples = [np.concatenate(rows) for rows in zip(*state.groups, strict=True)]
        halves = [len(first) // 2 for first, *_ in state.groups]
        labels = np.concatenate([class_labels(half, half) for half in halves])
        self._replace_atoms(state, [rows[labels == 1] for rows in samples], random)
        if options.passes:
            model.learn_in_passes(samples, labels, options.passes, options, random, self.threads)
        else:
            model.learn(samples, labels, options.steps, options, random, self.threads)
        state.groups = []

    def _replace_atoms(
        self, state: MjdlState, backgrounds: list[Floats], random: np.random.Generator
    ) -> None:
        """Gradient steps move only the atoms that a sample already uses, so they cannot take in a
        new look. By turns, the target's atoms become means of the latest results, and the
        background's become its samples. A third of the target's stay, to keep its first look."""
        model, count = state.dictionaries, self.options.new_atoms
        targets, others = (np.flatnonzero(model.atom_labels == label) for label in (0, 1))

        def in_turn(atoms: Indices, count: int) -> Indices:
            count = min(count, len(atoms))
            return atoms[(state.replacements * count + np.arange(count)) % len(atoms)]

        targets = in_turn(targets[len(targets) // 3 :], min(count, len(state.groups)))
        others = in_turn(others, min(_BACKGROUND_TURNOVER * count, len(backgrounds[0])))
        if not len(targets):
            return
        drawn, looks = random.choice(len(backgrounds[0]), len(others), replace=False), []
        for groups, rows in zip(zip(*state.groups, strict=True), backgrounds, strict=True):
            runs = np.array_split(np.array([group[0] for group in groups]), len(targets))
            looks.append(np.vstack([*(run.mean(axis=0) for run in runs), rows[drawn]]))
        model.replace_atoms(np.concatenate([targets, others]), looks)
        state.replacements += 1

    def _training_poses(self, pose: Pose, random: np.random.Generator) -> Doubles:
        count = self.options.samples
        targets = near(pose, count, self.options.jitter, random)
        return np.vstack([targets, self._background_poses(pose, count, random)])

    def _background_poses(self, pose: Pose, count: int, random: np.random.Generator) -> Doubles:
        options = self.options
        reach = options.nearest_background, options.farthest_background
        wrong_size = round(options.resized_background * count)
        return np.vstack(
            [around(pose, count - wrong_size, *reach, random), resized(pose, wrong_size, random)]
        )

    def _features(self, frame: Frame, reference: Pose, patch_atoms: Floats | None) -> FrameFeatures:
        options, threads = self.options, self.threads
        return FrameFeatures(frame, reference, options, patch_atoms, threads, self.concatenate)


class CmfTracker(MjdlTracker):
    """The paper's baseline (section V-D): one dictionary over the concatenated features."""

    method = "cmf"
    concatenate = True
