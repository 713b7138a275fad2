"""Tracking by multitask joint dictionary learning: Algorithm 2 of Fan and Xiang (2017)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lassotrack.base.arrays import Doubles, Floats
from lassotrack.base.checks import check_shape
from lassotrack.base.frames import Frame
from lassotrack.base.options import option
from lassotrack.features import FeatureOptions, describe, feature_lengths, learn_patch_atoms
from lassotrack.geometry.poses import LOG_SIZE, Pose
from lassotrack.solvers.mjdl import Decision, JointDictionaries, LearnerOptions
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.motion import (
    MotionOptions,
    around,
    class_labels,
    confine,
    near,
    resized,
    scatter,
)
from lassotrack.trackers.storage.tree import rebuild
from lassotrack.trackers.track import Track

_SIZE_VOTERS = 10  # one particle's size is mostly chance, since position decides its rank


@dataclass(frozen=True, kw_only=True)
class MjdlOptions(FeatureOptions, LearnerOptions, MotionOptions):
    """See docs/mjdl.md for each option's meaning, and for why some differ from the paper's."""

    lambda1: float = option(0.5, 1e-4, 2)
    learning_rate: float = option(0.02, 0, 10)
    alpha: float = option(0.35, 0, 1)
    best_particles: int = option(3, 1, 20_000)
    first_samples: int = option(200, 1, 5000)
    samples: int = option(20, 1, 1000)
    jitter: float = option(0.015, 0, 1)
    nearest_background: float = option(0.4, 0, 10)
    farthest_background: float = option(1.2, 0, 10)
    resized_background: float = option(0.35, 0, 1)
    first_steps: int = option(100, 0, 1_000_000)
    steps: int = option(100, 0, 1_000_000)
    templates: int = option(50, 1, 1000)
    update_interval: int = option(5, 1, 100)
    max_reconstruction_error: float = option(1.0)
    max_classification_error: float = option(1.0)

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {
            "learning_rate": 0.2,
            "damping": 0.0,
            "centre_features": False,
            "patch_size": 32,
            "hog_cell": 8,
            "lbp_cell": 8,
            "templates": 20,
            "resized_background": 0.0,
            "samples": 100,
            "first_steps": 30,
            "steps": 30,
            "max_reconstruction_error": 0.3,
            "max_classification_error": 0.3,
            "rounds": 1,
            "best_particles": 1,
            "momentum": 0.0,
        }
    }


@dataclass
class MjdlState:
    patch_atoms: Floats | None
    dictionaries: JointDictionaries
    #: The set T: recent results for each modality, and their weights as modalities × results.
    templates: list[Floats]
    template_weights: Floats
    #: The set S: a group of samples from each reliable frame since the last update.
    groups: list[list[Floats]]


class MjdlTracker(Tracker[MjdlOptions, MjdlState]):
    method = "mjdl"
    Options = MjdlOptions
    REVISION = 1
    concatenate: ClassVar[bool] = False

    def _start(self, frame: Frame, pose: Pose) -> MjdlState:
        options, count, random = self.options, self.options.first_samples, self._random(0)
        patch_atoms = learn_patch_atoms(frame, pose, options, random, self.threads)
        samples = self._describe(
            frame, self._training_poses(pose, count, random), pose, patch_atoms
        )
        labels = class_labels(count, count)
        dictionaries = JointDictionaries.initialise(samples, labels, options, random, self.threads)
        dictionaries.learn(samples, labels, options.first_steps, options, random, self.threads)
        templates = [rows[:1].copy() for rows in samples]
        weights = np.ones((len(samples), 1), np.float32)
        return MjdlState(patch_atoms, dictionaries, templates, weights, [])

    def _advance(self, state: MjdlState, track: Track, frame: Frame) -> Result:
        options, random = self.options, self._random(self.updates + 1)
        references = [  # s_tr
            np.average(rows, axis=0, weights=weights)
            for rows, weights in zip(state.templates, state.template_weights, strict=True)
        ]
        pose = self._search(state, track, frame, references, random)  # lines 6–9
        poses = self._training_poses(pose, options.samples, random)  # line 10
        samples = self._describe(frame, poses, pose, state.patch_atoms)
        result = [rows[:1] for rows in samples]
        decision = self._decide(state, result, references)

        if (
            decision.reconstruction.mean() < options.max_reconstruction_error
            and decision.classification.mean() < options.max_classification_error
        ):
            self._remember(state, result, np.exp(-decision.error))  # lines 11–12
            state.groups.append(samples)
        if len(state.groups) == options.update_interval:  # line 13
            self._learn(state, random)
        confidence = min(max((1 + decision.margin.mean()) / 2, 0), 1)
        track.step_to(pose)
        return Result.at(pose, confidence, visible=confidence >= 0.5)

    def _correct(self, state: MjdlState, frame: Frame, pose: Pose, far: bool) -> None:
        """The box passes the gates unasked, with the greatest weight, and is learned at once."""
        random = self._random(self.updates)
        poses = self._training_poses(pose, self.options.samples, random)
        samples = self._describe(frame, poses, pose, state.patch_atoms)
        self._remember(
            state, [rows[:1] for rows in samples], np.ones((len(samples), 1), np.float32)
        )
        state.groups.append(samples)
        self._learn(state, random)

    def _restore(self, track: Track, tree: Any) -> MjdlState:
        state: MjdlState = rebuild(MjdlState, tree)
        options, model = self.options, state.dictionaries
        lengths = feature_lengths(options, state.patch_atoms, self.concatenate)
        kept, atoms = max(state.template_weights.shape[-1], 1), options.atoms
        check_shape("template_weights", state.template_weights, len(lengths), kept)
        check_shape("atom_labels", model.atom_labels, atoms, dtype=np.int64)
        if not (state.template_weights > 0).all() or len(state.groups) >= options.update_interval:
            raise ValueError("a template has no weight, or there are too many samples")
        parts = model.atoms, model.grams, model.classifiers, state.templates, *state.groups
        for length, dictionary, gram, classifier, templates, *groups in zip(
            lengths, *parts, strict=True
        ):
            check_shape("atoms", dictionary, atoms, length)
            check_shape("a Gram matrix", gram, atoms, atoms)
            check_shape("a classifier", classifier, 2, atoms)
            check_shape("templates", templates, kept, length)
            for samples in groups:
                check_shape("samples", samples, 2 * options.samples, length)
        return state

    def _search(
        self,
        state: MjdlState,
        track: Track,
        frame: Frame,
        references: list[Floats],
        random: np.random.Generator,
    ) -> Pose:
        """Eqs. 17–20. Later rounds spend their share of the particles around the best so far."""
        options = self.options
        expected = track.pose + track.momentum.expected() * options.momentum
        centre = np.array(expected.values)
        for count, sigmas in options.schedule(expected):
            particles = scatter(centre, sigmas, count, random)
            particles[0] = centre
            particles = confine(particles, track.first_pose, self.frame_size)
            features = self._describe(frame, particles, track.pose, state.patch_atoms)
            errors = self._decide(state, features, references).error.sum(axis=0)  # Eq. 15
            ranked = particles[np.argsort(errors, kind="stable")]
            centre[:2], centre[LOG_SIZE] = ranked[0, :2], ranked[:_SIZE_VOTERS, LOG_SIZE].mean()
        return Pose(*ranked[: options.best_particles].mean(axis=0))

    def _remember(self, state: MjdlState, result: list[Floats], weights: Floats) -> None:
        keep = self.options.templates
        state.templates = [
            np.concatenate(pair)[-keep:] for pair in zip(state.templates, result, strict=True)
        ]
        weights = np.maximum(weights, np.finfo(np.float32).tiny)
        state.template_weights = np.hstack([state.template_weights, weights])[:, -keep:]

    def _learn(self, state: MjdlState, random: np.random.Generator) -> None:
        options = self.options
        samples = [np.concatenate(rows) for rows in zip(*state.groups, strict=True)]
        labels = np.tile(class_labels(options.samples, options.samples), len(state.groups))
        state.dictionaries.learn(samples, labels, options.steps, options, random, self.threads)
        state.groups = []

    def _training_poses(self, pose: Pose, count: int, random: np.random.Generator) -> Doubles:
        options = self.options
        reach = options.nearest_background, options.farthest_background
        wrong_size = round(options.resized_background * count)
        return np.vstack(
            [
                near(pose, count, options.jitter, random),
                around(pose, count - wrong_size, *reach, random),
                resized(pose, wrong_size, random),
            ]
        )

    def _describe(
        self, frame: Frame, poses: Doubles, reference: Pose, patch_atoms: Floats | None
    ) -> list[Floats]:
        return describe(
            frame, poses, reference, self.options, patch_atoms, self.threads, self.concatenate
        )

    def _decide(
        self, state: MjdlState, features: list[Floats], references: list[Floats]
    ) -> Decision:
        options = self.options
        return state.dictionaries.decide(features, references, options.alpha, options, self.threads)


class CmfTracker(MjdlTracker):
    """The paper's baseline (section V-D): one dictionary over the concatenated features."""

    method = "cmf"
    concatenate = True
