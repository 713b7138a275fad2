"""Tracking with a Fisher-regularised dictionary, on histograms of sparse codes.

It follows "Robust Visual Tracking with Discrimination Dictionary Learning" (Advances in Multimedia,
2018, article 7357284). docs/fisher.md has the equations as we read them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.base.options import option
from lassotrack.features import Candidates, Feature, FeatureOptions
from lassotrack.features.patch_atoms import learn_patch_atoms
from lassotrack.solvers.fisher import FisherDictionary, FisherLearnerOptions
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.momentum import Momentum
from lassotrack.trackers.motion import MotionOptions, confine, near, scatter
from lassotrack.trackers.particles import normalised_weights, resample


@dataclass(frozen=True, kw_only=True)
class FisherOptions(FeatureOptions, FisherLearnerOptions, MotionOptions):
    """See docs/fisher.md for each option's meaning."""

    features: tuple[Feature, ...] = ("hsc",)
    crop: float = option(0.8, 0.25, 2)
    particles: int = option(300, 1, 20_000)
    position_sigma: float = option(0.16, 0, 10)
    scale_sigma: float = option(0.007, 0, 1)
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
    first_pose: Doubles
    pose: Doubles
    momentum: Momentum
    particles: Doubles
    weights: Doubles
    patch_atoms: Floats | None
    samples: Floats
    dictionary: FisherDictionary


class FisherTracker(Tracker[FisherOptions, FisherState]):
    method = "fisher"
    Options = FisherOptions
    State = FisherState

    def _start(self, frame: Image, pose: Doubles, random: np.random.Generator) -> FisherState:
        options = self.options
        patch_atoms = learn_patch_atoms(frame, pose, options, random, self.threads)
        samples = self._describe(
            frame, near(pose, options.atoms, options.jitter, random), patch_atoms
        )
        dictionary = FisherDictionary.learn(samples, options)
        return FisherState(
            pose, pose, Momentum.still(), pose[None], np.ones(1), patch_atoms, samples, dictionary
        )

    def _advance(self, state: FisherState, frame: Image, random: np.random.Generator) -> Result:
        options = self.options
        particles = state.particles + options.momentum * state.momentum.expected()
        weights = state.weights
        for count, sigmas in options.schedule(state.pose):
            particles = scatter(resample(particles, weights, count, random), sigmas, count, random)
            particles = confine(particles, state.first_pose, self.frame_size)
            features = self._describe(frame, particles, state.patch_atoms)
            distances = state.dictionary.distances(features, options, self.threads)
            weights = normalised_weights(-options.gamma * distances.astype(np.float64))
        pose = np.average(particles, axis=0, weights=weights)
        sample = self._describe(frame, pose[None], state.patch_atoms)

        state.momentum.record(pose - state.pose)
        state.pose, state.particles, state.weights = pose, particles, weights
        if (self.updates + 1) % options.sample_interval == 0:
            kept = options.kept_samples
            state.samples = np.concatenate(
                [state.samples[:kept], state.samples[kept + 1 :], sample]
            )
        if (self.updates + 1) % options.update_interval == 0:
            state.dictionary = FisherDictionary.learn(state.samples, options)
        # The share of the result's energy that the dictionary explains.
        confidence = max(1 - float(np.average(distances, weights=weights)), 0)
        return Result.at(pose, confidence, visible=confidence >= 0.5)

    def _describe(self, frame: Image, poses: Doubles, patch_atoms: Floats | None) -> Floats:
        return Candidates(frame, poses, self.options, patch_atoms, self.threads).describe(True)[0]
