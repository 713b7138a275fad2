"""The particle search that the two papers' trackers share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lassotrack.base.arrays import Doubles, Floats
from lassotrack.base.options import Options, option
from lassotrack.geometry.poses import LOG_ASPECT, LOG_SIZE, Pose, batch_of
from lassotrack.trackers.track import Track

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_ROUND_SHARE = 0.36  # of the last round's particles; a finer round has less ground to cover
_SHAPE_STEPS = np.array([-1.5, -0.75, 0.75, 1.5])  # sigmas
_SHAPE_RETURN = 0.01  # the rate at which aspect, angle and shear go back, since they would wander


@dataclass(frozen=True, kw_only=True)
class ParticleOptions(Options):
    """See docs/trackers.md for each option's meaning."""

    particles: int = option(150, 1, 20_000)
    rounds: int = option(3, 1, 10)
    refinement: float = option(0.27, 0, 1)
    position_sigma: float = option(0.3, 0, 10)
    scale_sigma: float = option(0.03, 0, 1)
    aspect_sigma: float = option(0.01, 0, 1)
    angle_sigma: float = option(0.0, 0, 1)
    shear_sigma: float = option(0.0, 0, 1)
    partitioned: bool = True
    shape_gamma: float = option(20.0, 0, 1e9)
    momentum: float = option(0.5, 0, 1)
    motion_prior: float = option(0.12, 0, 1e3)
    leap_prior: float = option(0.0, 0, 1e3)
    size_prior: float = option(0.04, 0, 1e3)


#: The papers' own search: one round, over all parts of the pose at once, with no prior.
PLAIN_SEARCH = {
    "rounds": 1,
    "partitioned": False,
    "momentum": 0.0,
    "motion_prior": 0.0,
    "leap_prior": 0.0,
    "size_prior": 0.0,
}


class Estimate(NamedTuple):
    pose: Pose
    #: The last round's particles, less their weighted mean, and their weights.
    deviations: Doubles
    weights: Doubles


def search(
    track: Track,
    errors_of: Callable[[Doubles], Floats],
    weights_of: Callable[[Doubles], Doubles],
    options: ParticleOptions,
    random: np.random.Generator,
    prior: tuple[Doubles, Doubles] | None = None,
) -> Estimate:
    """Each round resamples the last one's particles, moves them less far, and weighs them.

    The first round starts from the expected pose, or from `prior` deviations around it and their
    weights. The result is the last round's weighted mean.
    """
    expected = track.pose + track.momentum.expected() * options.momentum
    low, high = [track.confined(Pose(*[end] * 6)).values for end in (-math.inf, math.inf)]
    deviations, weights = prior or (np.zeros((1, 6)), np.ones(1))
    particles = deviations + expected.values
    sigmas = np.array(
        [options.scale_sigma, options.aspect_sigma, options.angle_sigma, options.shear_sigma]
    )
    shares = _ROUND_SHARE ** np.arange(options.rounds)
    counts = np.diff(np.rint(options.particles * np.cumsum(shares) / shares.sum()), prepend=0)
    for index, count in enumerate(counts[counts > 0].astype(int)):
        best = particles[weights.argmax()]
        particles = resample(particles, weights, count, random)
        spread = options.position_sigma * expected.size * options.refinement**index
        particles[:, :2] += spread * even_gaussian(count, random)
        if not options.partitioned:
            particles[:, 2:] += sigmas * random.standard_normal((count, 4))
        particles[0] = best
        particles = particles.clip(low, high)
        steps = (particles[:, :2] - (expected.x, expected.y)) / expected.size
        priors = step_priors((steps**2).sum(axis=1), track, options)
        weights = weights_of(errors_of(particles) + priors)
    mean = weights @ particles
    deviations = particles - mean
    if options.partitioned:
        mean = _with_shape(mean, sigmas, errors_of, options)
        mean[LOG_ASPECT:] += _SHAPE_RETURN * (track.first_pose.values - mean)[LOG_ASPECT:]
    return Estimate(Pose(*mean.clip(low, high)), deviations, weights)


def step_priors(squares: Doubles, track: Track, options: ParticleOptions) -> Doubles:
    """What is added to a particle's error, by its squared sizes from the expected place.

    A target that has moved steadily seldom leaps, but a better match may be half a size away on a
    neighbour. So any step beyond its usual ones costs up to `leap_prior`, and a real leap can pay
    that. Little is known of the usual steps at first.
    """
    usual = 2 * track.momentum.shake() / track.pose.size + 0.1 + 0.3 / (track.updates + 1)
    leaps = -np.expm1(-squares / (2 * usual**2))
    return np.asarray(options.motion_prior * squares + options.leap_prior * leaps)


def _with_shape(
    pose: Doubles,
    sigmas: Doubles,
    errors_of: Callable[[Doubles], Floats],
    options: ParticleOptions,
) -> Doubles:
    """Partitioned sampling (MacCormick and Isard, 2000): each part of the shape gets particles of
    its own, at the position found. Among particles that differ in position too, the position alone
    decides the rank."""
    steps = np.zeros((4, 1 + len(_SHAPE_STEPS), 6))
    for part, sigma in enumerate(sigmas):
        steps[part, 1:, LOG_SIZE + part] = sigma * _SHAPE_STEPS
    steps = steps[sigmas > 0]
    if not len(steps):
        return pose
    errors = errors_of(batch_of(Pose(*pose)) + steps.reshape(-1, 6)).reshape(len(steps), -1)
    # The cells of a smaller box are more alike, so it fits a little better whatever it holds.
    handicaps = 1 - options.size_prior * steps[..., LOG_SIZE]
    weights = normalised_weights(-options.shape_gamma * handicaps * errors)
    return np.asarray(pose + np.einsum("pi,pij->j", weights, steps))


def even_gaussian(count: int, random: np.random.Generator) -> Doubles:
    """Points of a standard Gaussian in the plane, in random order, with none of the gaps that
    independent draws leave. They lie on a sunflower spiral that is turned at random."""
    number = random.permutation(count)
    radii = np.sqrt(-2 * np.log1p(-(number + 0.5) / count))
    angles = _GOLDEN_ANGLE * number + 2 * math.pi * random.random()
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def normalised_weights(log_weights: Doubles) -> Doubles:
    """Weights that sum to 1 along the last axis, however far from zero their logarithms are."""
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def resample(
    particles: Doubles, weights: Doubles, count: int, random: np.random.Generator
) -> Doubles:
    """Systematic resampling: each particle is drawn within one of `count` × its weight times."""
    marks = (random.random() + np.arange(count)) / count
    return particles[np.searchsorted(np.cumsum(weights[:-1]), marks, side="right")]
