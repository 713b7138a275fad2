import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lassotrack.trackers.particles import even_gaussian, normalised_weights, resample


@given(st.sampled_from([-1e9, 0, 1e9]))
def test_weights_do_not_depend_on_the_level_of_their_logarithms(level):
    weights = normalised_weights(level + np.log([1.0, 3.0, 1e-300]))
    np.testing.assert_allclose(weights, [0.25, 0.75, 0], atol=1e-6)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 300))
def test_each_particle_is_drawn_within_one_of_its_share(seed, particles, count):
    random = np.random.default_rng(seed)
    weights = normalised_weights(5 * random.standard_normal(particles))
    drawn = resample(np.arange(particles)[:, None], weights, count, random)[:, 0]
    assert len(drawn) == count
    assert (abs(np.bincount(drawn, minlength=particles) - count * weights) < 1).all()


@given(st.integers(0, 999), st.integers(60, 500))
def test_even_points_have_a_standard_gaussians_moments(seed, count):
    points = even_gaussian(count, np.random.default_rng(seed))
    np.testing.assert_allclose(points.mean(axis=0), 0, atol=0.04)
    np.testing.assert_allclose(points.T @ points / count, np.eye(2), atol=0.08)
