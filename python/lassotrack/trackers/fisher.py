"""Tracking with a Fisher-regularised dictionary, on histograms of sparse codes.

It follows "Robust Visual Tracking with Discrimination Dictionary Learning" (Advances in Multimedia,
2018, article 7357284). docs/fisher.md has the equations as we read them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lassotrack.base.arrays import Doubles, Floats
from lassotrack.base.checks import check_shape
from lassotrack.base.frames import Frame
from lassotrack.base.options import option
from lassotrack.features import (
    Feature,
    FeatureOptions,
    describe,
    feature_lengths,
    learn_patch_atoms,
)
from lassotrack.geometry.poses import Pose, batch_of
from lassotrack.solvers.fisher import FisherDictionary, FisherLearnerOptions
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.motion import MotionOptions, confine, near, scatter
from lassotrack.trackers.particles import normalised_weights, resample
from lassotrack.trackers.storage.tree import rebuild
from lassotrack.trackers.track import Track


@dataclass(frozen=True, kw_only=True)
class FisherOptions(FeatureOptions, FisherLearnerOptions, MotionOptions):
    """See docs/fisher.md for each option's meaning."""

    features: tuple[Feature, ...] = ("hsc",)
    crop: float = option(0.8, 0.25, 2)
    particles: int = option(300, 1, 20_000)
    position_sigma: float = option(0.16, 0, 10)
    scale_sigma: float = option(0.012, 0, 1)
    aspect_sigma: float = option(0.0, 0, 1)
    angle_sigma: float = option(0.0, 0, 1)
    shear_sigma: float = option(0.0, 0, 1)
    rounds: int = option(2, 1, 10)
    refinement: float = option(0.3, 0, 1)
    gamma: float = option(80.0, 0, 1e9)
    atoms: int = option(25, 1, 1000)
    kept_samples: int = option(8, 0, 1000)
    sample_interval: int = option(1, 1, 1000)
    update_interval: int = option(1, 1, 1000)
    jitter: float = option(0.02, 0, 1)

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {"gamma": 20.0, "kept_samples": 0, "rounds": 1, "momentum": 0.0}
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kept_samples >= self.atoms:
            raise ValueError(
                f"kept_samples ({self.kept_samples}) must be below atoms ({self.atoms})"
            )


@dataclass
class FisherState:
    #: The particles, less their weighted mean.
    deviations: Doubles
    weights: Doubles
    patch_atoms: Floats | None
    samples: Floats
    dictionary: FisherDictionary


class FisherTracker(Tracker[FisherOptions, FisherState]):
    method = "fisher"
    Options = FisherOptions
    REVISION = 1

    def _start(self, frame: Frame, pose: Pose) -> FisherState:
        options, random = self.options, self._random(0)
        patch_atoms = learn_patch_atoms(frame, pose, options, random, self.threads)
        poses = near(pose, options.atoms, options.jitter, random)
        samples = self._describe(frame, poses, pose, patch_atoms)
        dictionary = FisherDictionary.learn(samples, options)
        return FisherState(np.zeros((1, 6)), np.ones(1), patch_atoms, samples, dictionary)

    def _advance(self, state: FisherState, track: Track, frame: Frame) -> Result:
        options, random = self.options, self._random(self.updates + 1)
        expected = track.pose + track.momentum.expected() * options.momentum
        particles, weights = state.deviations + expected.values, state.weights
        for count, sigmas in options.schedule(track.pose):
            particles = scatter(resample(particles, weights, count, random), sigmas, count, random)
            particles = confine(particles, track.first_pose, self.frame_size)
            features = self._describe(frame, particles, track.pose, state.patch_atoms)
            distances = state.dictionary.distances(features, options, self.threads)
            weights = normalised_weights(-options.gamma * distances.astype(np.float64))
        pose = Pose(*np.average(particles, axis=0, weights=weights))
        sample = self._describe(frame, batch_of(pose), track.pose, state.patch_atoms)

        state.deviations, state.weights = particles - pose.values, weights
        if (self.updates + 1) % options.sample_interval == 0:
            self._keep(state, sample)
        if (self.updates + 1) % options.update_interval == 0:
            state.dictionary = FisherDictionary.learn(state.samples, options)
        # The share of the result's energy that the dictionary explains.
        confidence = max(1 - float(np.average(distances, weights=weights)), 0)
        track.step_to(pose)
        return Result.at(pose, confidence, visible=confidence >= 0.5)

    def _correct(self, state: FisherState, frame: Frame, pose: Pose, far: bool) -> None:
        self._keep(state, self._describe(frame, batch_of(pose), pose, state.patch_atoms))
        state.dictionary = FisherDictionary.learn(state.samples, self.options)
        state.deviations, state.weights = np.zeros((1, 6)), np.ones(1)

    def _restore(self, track: Track, tree: Any) -> FisherState:
        state: FisherState = rebuild(FisherState, tree)
        atoms, particles = self.options.atoms, max(state.weights.size, 1)
        (length,) = feature_lengths(self.options, state.patch_atoms, concatenate=True)
        check_shape("deviations", state.deviations, particles, 6, dtype=np.float64)
        check_shape("weights", state.weights, particles, dtype=np.float64)
        check_shape("samples", state.samples, atoms, length)
        check_shape("atoms", state.dictionary.atoms, atoms, length)
        check_shape("codes", state.dictionary.codes, atoms, atoms)
        return state

    def _keep(self, state: FisherState, sample: Floats) -> None:
        kept = self.options.kept_samples
        state.samples = np.concatenate([state.samples[:kept], state.samples[kept + 1 :], sample])

    def _describe(
        self, frame: Frame, poses: Doubles, reference: Pose, patch_atoms: Floats | None
    ) -> Floats:
        return describe(frame, poses, reference, self.options, patch_atoms, self.threads, True)[0]
