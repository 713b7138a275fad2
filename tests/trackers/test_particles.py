import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassotrack.base.frames import Frame
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.particles import (
    ParticleOptions,
    even_gaussian,
    normalised_weights,
    resample,
    search,
)
from lassotrack.trackers.track import Track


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


@pytest.mark.parametrize(
    ("shake", "lead", "hops"), [(0, 0.04, False), (0, 0.15, True), (0.6, 0.04, True)]
)
def test_a_steady_box_hops_to_a_neighbour_only_for_a_much_better_match(shake, lead, hops):
    track = Track.start(Frame(np.zeros((200, 200), np.uint8)), Pose.of_box((80, 80, 40, 40)))
    track.updates = 50
    for sign in (1, -1) * 10:
        track.momentum.record(Pose(40 * shake * sign))

    def errors_of(poses):
        own, other = (np.hypot(poses[:, 0] - x, poses[:, 1] - 100) / 100 for x in (100, 120))
        return np.minimum(own + lead, other) + 0.1

    options = ParticleOptions(particles=2000, leap_prior=0.06, motion_prior=0, momentum=0)
    found = search(
        track, errors_of, lambda e: normalised_weights(-500 * e), options, np.random.default_rng(0)
    )
    assert found.pose.x == pytest.approx(120 if hops else 100, abs=2)
