"""Tracking with a Fisher-regularised dictionary, on histograms of sparse codes.

It follows "Robust Visual Tracking with Discrimination Dictionary Learning" (Advances in Multimedia,
2018, article 7357284). docs/fisher.md has the equations as we read them.
"""

import math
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
    FrameFeatures,
    feature_lengths,
    learn_patch_atoms,
)
from lassotrack.geometry.poses import Pose, batch_of
from lassotrack.solvers.fisher import FisherDictionary, FisherLearnerOptions
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.motion import near
from lassotrack.trackers.particles import PLAIN_SEARCH, ParticleOptions, normalised_weights, search
from lassotrack.trackers.storage.tree import rebuild
from lassotrack.trackers.track import Track


@dataclass(frozen=True, kw_only=True)
class FisherOptions(FeatureOptions, FisherLearnerOptions, ParticleOptions):
    """See docs/fisher.md for each option's meaning."""

    features: tuple[Feature, ...] = ("hsc", "names")
    later_weight: float = option(0.6, 0, 1)
    crop: float = option(1.05, 0.25, 2)
    names_cells: int = option(5, 1, 16)
    hsc_atoms: int = option(12, 1, 128)
    channel_centring: float = option(0.9, 0, 1)
    falloff: float = option(0.85, 0, 10)
    hsc_falloff: float = option(0.85, 0, 10)
    aspect_sigma: float = option(0.02, 0, 1)
    shape_gamma: float = option(15.0, 0, 1e9)
    leap_prior: float = option(0.06, 0, 1e3)
    size_prior: float = option(0.18, 0, 1e3)
    gamma: float = option(120.0, 0, 1e9)
    samples: int = option(70, 1, 1000)
    kept_samples: int = option(8, 0, 1000)
    sample_interval: int = option(2, 1, 1000)
    update_interval: int = option(4, 1, 1000)
    jitter: float = option(0.015, 0, 1)

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": PLAIN_SEARCH
        | {
            "features": ("hsc",),
            "particles": 300,
            "position_sigma": 0.16,
            "scale_sigma": 0.012,
            "aspect_sigma": 0.0,
            "gamma": 20.0,
            "atoms": 25,
            "samples": 25,
            "kept_samples": 0,
            "sample_interval": 1,
            "update_interval": 1,
            "candidate_scatter": False,
        }
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kept_samples >= self.most_samples:
            raise ValueError(
                f"kept_samples ({self.kept_samples}) must be below samples ({self.most_samples})"
            )

    @property
    def most_samples(self) -> int:
        return max(self.samples, self.atoms)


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
        poses = near(pose, max(options.atoms, options.kept_samples), options.jitter, random)
        (samples,) = self._features(frame, pose, patch_atoms).of(poses)
        dictionary = FisherDictionary.learn(samples, options)
        return FisherState(np.zeros((1, 6)), np.ones(1), patch_atoms, samples, dictionary)

    def _advance(self, state: FisherState, track: Track, frame: Frame) -> Result:
        options, number = self.options, self.updates + 1
        features = self._features(frame, track.pose, state.patch_atoms)
        pose, deviations, weights = search(
            track,
            lambda poses: state.dictionary.distances(features.of(poses)[0], options, self.threads),
            lambda distances: normalised_weights(-options.gamma * distances),
            options,
            self._random(number),
            (state.deviations, state.weights),
        )
        (sample,) = features.of(batch_of(pose))
        # About the cosine between the result and what the dictionary makes of it.
        confidence = math.sqrt(max(1 - state.dictionary.distances(sample, options, 1)[0], 0))

        state.deviations, state.weights = deviations, weights
        if number % options.sample_interval == 0:
            self._keep(state, sample)
        if number % options.update_interval == 0:
            state.dictionary = FisherDictionary.learn(state.samples, options)
        track.step_to(pose)
        return Result.at(pose, confidence, visible=confidence >= 0.5)

    def _correct(self, state: FisherState, frame: Frame, pose: Pose, far: bool) -> None:
        self._keep(state, self._features(frame, pose, state.patch_atoms).of(batch_of(pose))[0])
        state.dictionary = FisherDictionary.learn(state.samples, self.options)
        state.deviations, state.weights = np.zeros((1, 6)), np.ones(1)

    def _restore(self, track: Track, tree: Any) -> FisherState:
        state: FisherState = rebuild(FisherState, tree)
        atoms, particles = self.options.atoms, max(state.weights.size, 1)
        (length,) = feature_lengths(self.options, state.patch_atoms, concatenate=True)
        check_shape("deviations", state.deviations, particles, 6, dtype=np.float64)
        check_shape("weights", state.weights, particles, dtype=np.float64)
        check_shape("samples", state.samples, max(len(state.samples), atoms), length)
        check_shape("atoms", state.dictionary.atoms, atoms, length)
        check_shape("codes", state.dictionary.codes, max(len(state.dictionary.codes), 1), atoms)
        return state

    def _keep(self, state: FisherState, sample: Floats) -> None:
        kept, full = self.options.kept_samples, len(state.samples) >= self.options.most_samples
        state.samples = np.concatenate([state.samples[:kept], state.samples[kept + full :], sample])

    def _features(self, frame: Frame, reference: Pose, patch_atoms: Floats | None) -> FrameFeatures:
        return FrameFeatures(frame, reference, self.options, patch_atoms, self.threads, True)
