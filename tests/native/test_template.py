"""The alignment of a target to its first picture."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guided_parts import BOX, POSE
from lassotrack._native import Pose, Template
from lassotrack.trackers.guided import GuidedOptions
from lassotrack.trackers.guided.tuning import TUNING
from scenes import Scene, centred

LEVELS = 0, 1


def learned(frame, pose=POSE, given=POSE, **options):
    template = Template(GuidedOptions(**options), TUNING)
    template.learn(frame, LEVELS, pose, given)
    return template


def drawn(scene, pose):
    return scene.draw(centred(pose.x, pose.y, pose.width, pose.height), np.degrees(pose.angle))


small = st.floats(-0.04, 0.04)


@given(
    st.integers(0, 9), st.floats(-1.5, 1.5), st.floats(-1.5, 1.5), small, small, st.floats(-3, 3)
)
def test_a_known_pose_is_found_in_any_light(seed, x, y, log_size, log_aspect, angle):
    scene, truth = Scene(seed), POSE + Pose(x, y, log_size, log_aspect, angle)
    frame = np.float32(drawn(scene, truth) / 400 + 0.2)
    found = learned(scene.draw(BOX)).align(frame, LEVELS, POSE + Pose(angle=angle + 0.03))
    np.testing.assert_allclose(found.corners, truth.corners, atol=0.25)


def test_a_search_finds_it_from_further_off():
    frame, guess = Scene().draw(BOX), POSE + Pose(5.5, -4.5)
    assert learned(frame).align(frame, LEVELS, guess) is None
    found = learned(frame).align(frame, LEVELS, guess, search=True)
    np.testing.assert_allclose(found.corners, POSE.corners, atol=0.05)


def test_the_filter_s_pose_is_given_when_the_user_boxed_a_part_of_it():
    scene, truth = Scene(), POSE + Pose(1, -1, 0.03, 0, 0.04)
    template = learned(scene.draw(BOX), given=Pose.of_box((140, 104, 34, 28)))
    found = template.align(drawn(scene, truth), LEVELS, POSE)
    np.testing.assert_allclose(found.corners, truth.corners, atol=0.25)


@pytest.mark.parametrize(("switch", "index"), [("scale", 2), ("aspect", 3), ("rotation", 4)])
def test_what_the_options_fix_stays(switch, index):
    scene, change = Scene(), Pose(0.5, 0.5, 0.015, 0.015, 0.015)
    frame = drawn(scene, POSE + change)
    free, fixed = (
        learned(scene.draw(BOX), **{switch: value}).align(frame, LEVELS, POSE) - POSE
        for value in (True, False)
    )
    assert free.values[index] == pytest.approx(0.015, abs=0.005)
    assert abs(fixed.values[index]) < 1e-5


def test_what_leaves_an_edge_in_doubt_is_not_aligned():
    scene = Scene()
    first = scene.draw(BOX)
    assert learned(first).align(first, LEVELS, POSE) is not None
    half_hidden = first.copy()
    half_hidden[:, 160:] = Scene(1).draw(BOX)[:, 160:]
    for frame in (scene.draw(), half_hidden):
        assert learned(first).align(frame, LEVELS, POSE) is None
    stripes, plain = np.repeat(first[120:121], 240, axis=0), np.full_like(first, 90)
    for frame in (stripes, plain):
        assert learned(frame).align(frame, LEVELS, POSE) is None
    tiny = Pose.of_box(centred(160, 120, 5, 5))
    assert learned(first, POSE, tiny).align(first, LEVELS, POSE) is None
