import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassotrack import _native
from lassotrack._native import Pose


def pose_of(box):
    return np.array(Pose.of_box(box).values)


def sample(frame, poses, side=16, channels=1, levels=(0, 1)):
    poses = np.atleast_2d(poses)
    return np.array(
        [_native.sample_patch(frame, levels, Pose(*p), channels, side, side) for p in poses]
    )


def patch_to_frame(pose, side):
    """The affine map from a patch's pixel indices to the frame's, written out in full."""
    x, y, log_size, log_aspect, angle, shear = pose
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    sides = np.exp([log_size + log_aspect / 2, log_size - log_aspect / 2])
    linear = turn @ [[1, shear], [0, 1]] @ np.diag(sides / side)
    return np.column_stack([linear, [x - 0.5, y - 0.5] - linear.sum(axis=1) * (side - 1) / 2])


def poses(sizes):
    centre, small = st.floats(140, 160), st.floats(-0.3, 0.3)
    return st.tuples(centre, centre, sizes.map(np.log), small, st.floats(-4, 4), small).map(
        np.array
    )


@given(poses(st.floats(3, 11)), st.sampled_from([0, 148]))
def test_enlarging_matches_opencv_up_to_the_frames_edge(pose, offset):
    frame = np.random.default_rng(0).random((300, 300, 3), np.float32)
    pose = pose - [offset, offset, 0, 0, 0, 0]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(
        frame, patch_to_frame(pose, 16), (16, 16), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    # OpenCV 4 rounds positions to 1/32 pixel.
    np.testing.assert_allclose(
        np.moveaxis(sample(frame, pose, channels=3)[0], 0, 2), expected, atol=0.03
    )


@given(st.lists(poses(st.floats(10, 120)), min_size=1, max_size=4))
def test_a_ramp_is_sampled_in_the_right_place_at_any_scale(batch):
    ys, xs = np.mgrid[:300, :300] / 300
    patches = sample(np.dstack([xs, ys, xs]), batch, channels=3)
    indices = np.stack([*np.mgrid[:16, :16][::-1], np.ones((16, 16))])
    for pose, patch in zip(batch, patches, strict=True):
        np.testing.assert_allclose(
            300 * patch[:2], np.tensordot(patch_to_frame(pose, 16), indices, 1), atol=0.02
        )


def test_shrinking_is_close_to_area_averaging():
    frame = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    gray = cv2.cvtColor(frame.astype(np.float32) / 255, cv2.COLOR_BGR2GRAY)
    expected = cv2.resize(gray, (16, 16), interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(sample(frame, pose_of((0, 0, 128, 128)))[0, 0], expected, atol=0.025)


@pytest.mark.parametrize("angle", [0, 0.3])
@pytest.mark.parametrize("side", [70, 101, 150])
def test_fine_stripes_do_not_alias(angle, side):
    frame = np.tile(np.array([0, 255], np.uint8), (300, 150))
    pose = np.array([150, 150, np.log(side), 0, angle, 0])
    assert np.abs(sample(frame, pose) - 0.5).max() < 0.08


def test_only_the_region_is_read():
    frame = np.full((200, 200), np.nan, np.float32)
    frame[40:100, 40:100] = 0.25
    np.testing.assert_allclose(sample(frame, pose_of((50, 50, 40, 40))), 0.25, atol=1e-4)
    assert sample(frame, pose_of((120, 50, 40, 40))).max() == 0  # NaN is black


def test_levels_are_stretched_and_not_clipped():
    frame = np.repeat(np.uint16([[7700, 7800, 7900, 8000]]), 4, axis=0)
    patch = sample(frame, pose_of((0, 0, 4, 4)), 4, levels=(7700 / 65535, 7900 / 65535))
    np.testing.assert_allclose(patch[0, 0], [[0, 0.5, 1, 1.5]] * 4, atol=1e-3)


@pytest.mark.parametrize("side", [5, 16, 515])
def test_an_upright_patch_is_the_limit_of_turned_ones(side):
    frame = cv2.blur(np.random.default_rng(0).random((300, 300, 3), np.float32), (9, 9))
    upright, turned = (
        sample(frame, [150.3, 140.8, 4, 0, angle, 0], side, 3) for angle in (0, 0.25 / side)
    )
    np.testing.assert_allclose(upright, turned, atol=0.01)


def test_a_quarter_turn_swaps_the_sides():
    pose = Pose.of_box((10, 20, 40, 20))
    np.testing.assert_allclose(pose.corners, [[10, 20], [50, 20], [50, 40], [10, 40]])
    pose += Pose(angle=np.pi / 2)
    np.testing.assert_allclose(pose.corners, [[40, 10], [40, 50], [20, 50], [20, 10]])
    np.testing.assert_allclose(pose.box, (20, 10, 20, 40))
