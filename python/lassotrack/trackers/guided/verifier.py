"""The MJDL dictionaries, which judge whether a proposal is the target."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.features import Candidates
from lassotrack.features.patch_atoms import learn_patch_atoms
from lassotrack.solvers.mjdl import JointDictionaries
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.motion import around, class_labels, near

_KEPT = 60  # samples of each class
_PERMANENT = 15  # of the target's, from the first frame
_FIRST_STEPS = 200
_JITTER = 0.04
_LATER_WEIGHT = 0.4  # of each feature's margin, beside that of the feature before it
_BACKGROUND = 0.5, 1.6  # nearest and farthest, in target widths and heights
_LABELS = class_labels(_KEPT, _KEPT)


class Verdict(NamedTuple):
    """On a batch of poses."""

    features: list[Floats]
    #: The target's class score minus the background's, as a weighted mean over the modalities.
    margins: Floats


@dataclass
class Verifier:
    patch_atoms: Floats | None
    dictionaries: JointDictionaries
    #: For each modality, the target's samples and then the background's.
    samples: list[Floats]

    @classmethod
    def start(
        cls,
        frame: Image,
        pose: Doubles,
        options: GuidedOptions,
        random: np.random.Generator,
        threads: int,
    ) -> Self:
        patch_atoms = learn_patch_atoms(frame, pose, options, random, threads)
        poses = np.vstack([near(pose, _KEPT, _JITTER, random), background(pose, _KEPT, random)])
        samples = Candidates(frame, poses, options, patch_atoms, threads).describe()
        dictionaries = JointDictionaries.initialise(samples, _LABELS, options, random, threads)
        # `learn` lowers its rate step by step, to a third on average.
        start = replace(options, learning_rate=min(3 * options.learning_rate, 10))
        dictionaries.learn(samples, _LABELS, _FIRST_STEPS, start, random, threads)
        return cls(patch_atoms, dictionaries, samples)

    def judge(self, frame: Image, poses: Doubles, options: GuidedOptions, threads: int) -> Verdict:
        features = Candidates(frame, poses, options, self.patch_atoms, threads).describe()
        first = [rows[0] for rows in self.samples]  # α = 1 gives this reference no weight
        decision = self.dictionaries.decide(features, first, 1, options, threads)
        weights = _LATER_WEIGHT ** np.arange(len(features), dtype=np.float32)
        return Verdict(features, weights @ decision.margin / weights.sum())

    def learn(
        self, features: list[Floats], options: GuidedOptions, random: np.random.Generator
    ) -> None:
        """Take in a target sample and the background samples after it, and descend a few steps.

        A new sample replaces one drawn at random, so the memory has a long tail.
        """
        slots = random.integers(_KEPT, 2 * _KEPT, len(features[0]))
        slots[0] = random.integers(_PERMANENT, _KEPT)
        for kept, new in zip(self.samples, features, strict=True):
            kept[slots] = new
        order = random.integers(0, _KEPT, options.steps) + np.arange(options.steps) % 2 * _KEPT
        order[:2] = slots[: min(2, options.steps)]
        rates = np.full(options.steps, options.learning_rate)
        self.dictionaries.descend(self.samples, _LABELS, order, rates, options, threads=1)


def background(pose: Doubles, count: int, random: np.random.Generator) -> Doubles:
    return around(pose, count, *_BACKGROUND, random)
