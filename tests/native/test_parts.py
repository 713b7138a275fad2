"""The default tracker's native parts, each alone."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guided_parts import BOX, POSE, observe, started
from lassotrack._native import Look, Pose
from lassotrack.base.frames import Frame
from lassotrack.trackers.guided.outline import Outline
from scenes import Scene, centred


@given(st.floats(-22, 22), st.floats(-22, 22), st.floats(-2, 2), st.floats(0.97, 1.03))
def test_the_ground_is_followed_and_a_target_moving_over_it_stands_out(x, y, degrees, zoom):
    scene = Scene()
    models = started(scene.draw(BOX))
    matrix = cv2.getRotationMatrix2D((159.5, 119.5), degrees, zoom) + np.array(
        [[0, 0, x], [0, 0, y]]
    )
    scene.ground = cv2.warpAffine(scene.ground, matrix, scene.size, borderMode=cv2.BORDER_REFLECT)
    motion = observe(models, scene.draw(BOX)).motion
    for point in ((120, 90), (200, 150)):
        expected = matrix @ (*np.subtract(point, 0.5), 1) + 0.5
        np.testing.assert_allclose(motion.carried(*point), expected, atol=0.5)
    assert motion.upheaval < 0.3
    assert motion.stirring(POSE) > 0.75 or np.hypot(x, y) < 3


def test_a_cut_is_an_upheaval():
    assert observe(started(Scene(0).draw(BOX)), Scene(1).draw(BOX)).motion.upheaval > 0.4


@pytest.mark.parametrize(
    ("axis", "change"),
    [
        (0, Pose(log_size=0.05)),
        (0, Pose(log_size=-0.04)),
        (1, Pose(angle=0.2)),
    ],
)
def test_a_shape_filter_reads_most_of_a_change(axis, change):
    scene, pose = Scene(), POSE + change
    models = started(scene.draw(BOX))
    frame = scene.draw(centred(160, 120, pose.width, pose.height), np.degrees(change.angle))
    reading = models.shapes[axis].follow(models.read(Frame(frame), POSE), POSE, 1, 0, Pose())
    assert 0.45 < sum(reading.change.values) / sum(change.values) < 1.3


def test_the_verifier_and_the_filter_tell_the_target_from_the_ground():
    scene = Scene()
    observer = observe(started(scene.draw(BOX)), scene.draw(centred(163, 118, 44, 36)))
    target, ground = observer.near()[0], observer.look(POSE.at(80, 60), Look.CENTRE)[0]
    np.testing.assert_allclose((target.pose.x, target.pose.y), (163, 118), atol=0.3)
    assert target.response > 2 * ground.response
    assert target.evidence[4] > 0.4 > 0 > ground.evidence[4]


def test_blobs_of_the_target_s_colour_come_before_a_stripe_of_it():
    frame = np.full((720, 1280, 3), 40, np.uint8)
    frame[100:130, 200:230] = frame[500:530, 900:930] = frame[:, 600:630] = (30, 200, 240)
    pose = Pose.of_box((200, 100, 30, 30))
    blobs = started(frame, pose).detector.blobs(frame, (0, 1), pose, (0, 0, 1280, 720), 3)
    places = sorted((blob.x, blob.y) for blob, _ in blobs[:2])
    np.testing.assert_allclose(places, [(215, 115), (915, 515)], atol=10)


@given(st.floats(-7, 7), st.floats(0.7, 1.4), st.floats(0.7, 1.4))
def test_the_outline_is_a_rectangle_that_touches_each_side_of_its_box(angle, across, down):
    outline, pose = Outline(), POSE + Pose(angle=angle)
    box = Pose.of_box(pose.box).stretched(across, down).box
    outline.place(pose, Pose(), box)
    np.testing.assert_allclose(outline.enclosed(pose).box, box, atol=1e-3)
    outline.place(pose, Pose(), pose.box)
    np.testing.assert_allclose(outline.enclosed(pose).corners, pose.corners, atol=0.05)


def test_a_part_refuses_a_wrong_state_whole():
    detector = started(Scene().draw(BOX)).detector
    before, half = detector.state(), np.full((1, 1), 0.5, np.float32)
    for wrong, cause in [
        ({"filter": half}, r"filter must be 1x\d+, not 1x1"),
        ({"usual_response": half * np.nan}, "usual_response holds NaN"),
        ({"other": half}, "1 of the arrays"),
    ]:
        with pytest.raises(ValueError, match=cause):
            detector.restore({"youth": half} | wrong)
    np.testing.assert_equal(detector.state(), before)
