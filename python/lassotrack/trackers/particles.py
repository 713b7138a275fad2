"""Weights and resampling for a particle filter."""

import numpy as np

from lassotrack.base.arrays import Doubles


def normalised_weights(log_weights: Doubles) -> Doubles:
    """Weights that sum to 1, however far from zero their logarithms are."""
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def resample(
    particles: Doubles, weights: Doubles, count: int, random: np.random.Generator
) -> Doubles:
    """Systematic resampling: each particle is drawn within one of `count` × its weight times."""
    marks = (random.random() + np.arange(count)) / count
    return particles[np.searchsorted(np.cumsum(weights[:-1]), marks, side="right")]
