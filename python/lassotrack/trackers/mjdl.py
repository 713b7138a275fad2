"""Tracking by multitask joint dictionary learning: Algorithm 2 of Fan and Xiang (2017)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.base.options import option
from lassotrack.features import Candidates, FeatureOptions
from lassotrack.features.patch_atoms import learn_patch_atoms
from lassotrack.geometry.poses import LOG_SIZE
from lassotrack.solvers.mjdl import Decision, JointDictionaries, LearnerOptions
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.momentum import Momentum
from lassotrack.trackers.motion import (
    MotionOptions,
    around,
    class_labels,
    confine,
    near,
    resized,
    scatter,
)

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
    first_pose: Doubles
    pose: Doubles
    momentum: Momentum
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
    State = MjdlState
    concatenate: ClassVar[bool] = False

    def _start(self, frame: Image, pose: Doubles, random: np.random.Generator) -> MjdlState:
        options, count = self.options, self.options.first_samples
        patch_atoms = learn_patch_atoms(frame, pose, options, random, self.threads)
        samples = self._describe(frame, self._training_poses(pose, count, random), patch_atoms)
        labels = class_labels(count, count)
        dictionaries = JointDictionaries.initialise(samples, labels, options, random, self.threads)
        dictionaries.learn(samples, labels, options.first_steps, options, random, self.threads)
        templates = [rows[:1].copy() for rows in samples]
        weights = np.ones((len(samples), 1), np.float32)
        still = Momentum.still()
        return MjdlState(pose, pose, still, patch_atoms, dictionaries, templates, weights, [])

    def _advance(self, state: MjdlState, frame: Image, random: np.random.Generator) -> Result:
        options = self.options
        references = [  # s_tr
            np.average(rows, axis=0, weights=weights)
            for rows, weights in zip(state.templates, state.template_weights, strict=True)
        ]
        pose = self._search(state, frame, references, random)  # lines 6–9
        poses = self._training_poses(pose, options.samples, random)  # line 10
        samples = self._describe(frame, poses, state.patch_atoms)
        result = [rows[:1] for rows in samples]
        decision = self._decide(state, result, references)

        state.momentum.record(pose - state.pose)
        state.pose = pose
        if (
            decision.reconstruction.mean() < options.max_reconstruction_error
            and decision.classification.mean() < options.max_classification_error
        ):
            self._remember(state, result, np.exp(-decision.error))  # lines 11–12
            state.groups.append(samples)
        if len(state.groups) == options.update_interval:  # line 13
            self._learn(state, random)
        confidence = min(max((1 + decision.margin.mean()) / 2, 0), 1)
        return Result.at(pose, confidence, visible=confidence >= 0.5)

    def _search(
        self, state: MjdlState, frame: Image, references: list[Floats], random: np.random.Generator
    ) -> Doubles:
        """Eqs. 17–20. Later rounds spend their share of the particles around the best so far."""
        options = self.options
        pose = state.pose + options.momentum * state.momentum.expected()
        for count, sigmas in options.schedule(pose):
            particles = scatter(pose, sigmas, count, random)
            particles[0] = pose
            particles = confine(particles, state.first_pose, self.frame_size)
            features = self._describe(frame, particles, state.patch_atoms)
            errors = self._decide(state, features, references).error.sum(axis=0)  # Eq. 15
            ranked = particles[np.argsort(errors, kind="stable")]
            pose[:2], pose[LOG_SIZE] = ranked[0, :2], ranked[:_SIZE_VOTERS, LOG_SIZE].mean()
        return np.asarray(ranked[: options.best_particles].mean(axis=0))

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

    def _training_poses(self, pose: Doubles, count: int, random: np.random.Generator) -> Doubles:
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

    def _describe(self, frame: Image, poses: Doubles, patch_atoms: Floats | None) -> list[Floats]:
        candidates = Candidates(frame, poses, self.options, patch_atoms, self.threads)
        return candidates.describe(self.concatenate)

    def _decide(
        self, state: MjdlState, features: list[Floats], references: list[Floats]
    ) -> Decision:
        options = self.options
        return state.dictionaries.decide(features, references, options.alpha, options, self.threads)


class CmfTracker(MjdlTracker):
    """The paper's baseline (section V-D): one dictionary over the concatenated features."""

    method = "cmf"
    concatenate = True
