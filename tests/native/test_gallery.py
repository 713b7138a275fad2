import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guided_parts import BOX, POSE, observe, started
from lassotrack import _native
from lassotrack._native import Look
from lassotrack.trackers.guided.tuning import TUNING
from reference import features, gallery
from scenes import Scene, texture

SCORE, STRICT_SCORE = 56, 57  # in the evidence, as 3 × score − 1.5
TARGET, OTHER, PASSED_OVER = 1, 2, 3


def seen(models, frame):
    return observe(models, frame).look(POSE, Look.CENTRE)[0]


def scores(models, frame):
    return np.array(seen(models, frame).evidence)[[SCORE, STRICT_SCORE]] / 3 + 0.5


def lookalike(number):
    scene = Scene()
    scene.target = (scene.target + Scene(number).target) / 2
    return scene.draw(BOX)


def wait(models, frames=TUNING.gallery_lag):
    best = seen(models, Scene().draw(BOX))
    for _ in range(frames):
        models.gallery.learn(best, [], False)


@given(st.integers(0, 999), st.integers(2, 9), st.floats(0.05, 1))
def test_the_signature_matches_the_reference(seed, grain, contrast):
    portrait = np.moveaxis(texture(seed, 24, 24, grain), 2, 0) / 255 * contrast
    found = _native.signature_of(np.float32(portrait).ravel()).ravel()
    gradients = features.hog(portrait, 8).ravel() + 1e-4
    np.testing.assert_allclose(
        found[:279], gradients / np.hypot.reduce(gradients) / 2**0.5, atol=2e-3
    )
    np.testing.assert_allclose(found[279:] ** 2, gallery.colours(portrait) ** 2, atol=2e-4)


@pytest.mark.parametrize("level", [0, 0.5, 1])
def test_a_blank_picture_has_a_signature_of_unit_length(level):
    signature = _native.signature_of(np.full(3 * 24 * 24, level, np.float32))
    assert np.linalg.norm(signature) == pytest.approx(1, abs=1e-5)


def test_both_regressions_match_the_reference_after_slots_were_reused():
    models, random = started(Scene().draw(BOX)), np.random.default_rng(0)
    first = models.gallery.state()["samples"][0]
    for number in range(300):
        scene = Scene(number)
        scene.target = scene.target * random.random(3)
        other = observe(models, lookalike(number) // (1 + number % 3)).look(POSE, Look.CENTRE)
        models.gallery.learn(seen(models, scene.draw(BOX)), other, number < 280)
    wait(models)
    state = models.gallery.state()
    roles = state["roles"][0]
    assert (roles == TARGET).sum() == 20
    assert {*roles} >= {OTHER, PASSED_OVER}
    np.testing.assert_array_equal(state["samples"][0], first)
    for name, last in (("weights", OTHER), ("strict_weights", PASSED_OVER)):
        used = (roles >= TARGET) & (roles <= last)
        expected = np.zeros(len(roles))
        expected[used] = gallery.coefficients(
            state["samples"][used] / 360,
            roles[used] == TARGET,
            TUNING.kernel_width,
            TUNING.gallery_penalty,
        )
        np.testing.assert_allclose(state[name][0], expected, atol=5e-3)


@pytest.mark.parametrize("beside_target", [True, False])
def test_a_lookalike_counts_after_a_lag_and_in_a_doubt_only_for_the_strict_score(beside_target):
    frame, alike = Scene().draw(BOX), lookalike(5)
    models = started(frame)
    before = scores(models, alike)
    models.gallery.learn(seen(models, frame), [seen(models, alike)], beside_target)
    wait(models, TUNING.gallery_lag - 2)
    np.testing.assert_array_equal(scores(models, alike), before)
    wait(models, 1)
    assert list(scores(models, alike) < before / 2) == [beside_target, True]
    assert scores(models, frame).min() > 0.8


@pytest.mark.parametrize("undo", [None, "retract", "disown"])
def test_a_wrong_sample_of_the_target_can_be_taken_back(undo):
    models, other = started(Scene().draw(BOX)), Scene().draw(BOX) // np.uint8([1, 3, 6])
    before = scores(models, other)
    models.gallery.learn(seen(models, other), [], True)
    if undo == "retract":
        models.gallery.retract()
    wait(models)
    if undo == "disown":
        models.gallery.disown(seen(models, other))
        wait(models, 1)
    assert before.max() < 0.5
    assert scores(models, other) == pytest.approx(before if undo else [1, 1], abs=0.1)


def test_a_thing_that_a_user_shows_is_no_longer_counted_among_the_others():
    frame, alike = Scene().draw(BOX), lookalike(5)
    models = started(frame)
    models.gallery.learn(seen(models, frame), [seen(models, alike)], True)
    wait(models)
    models.gallery.place(seen(models, alike).region, POSE)
    assert scores(models, alike).min() > 0.85
