"""What the default tracker promises beyond the others."""

from dataclasses import asdict as contents

import numpy as np
import pytest

import lassotrack
from lassotrack.geometry import iou
from scenes import Scene, boxes_of, centred, centres_of, drifting, follow, texture

pytestmark = pytest.mark.parametrize("seed", [0, 1])


def track(scene, truth, **options):
    return follow(lassotrack.create(**options), map(scene.draw, truth), truth[0])


@pytest.mark.parametrize("step", [(0.13, -0.07), (1.3, 0.7), (4.4, 1.1)])
def test_steady_motion_is_followed_to_a_fraction_of_a_pixel_without_lag(seed, step):
    truth = drifting(50, (30.25, 70.5, 44.5, 36), step)
    errors = centres_of(boxes_of(track(Scene(seed), truth))) - centres_of(truth[1:])
    assert np.hypot(*errors.T).mean() < 0.5
    assert abs(errors[-20:].mean(axis=0) @ step) / np.hypot(*step) < 0.35


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 0.05), (3, 0.5)])
def test_no_drift_on_a_still_scene(seed, noise, tolerance):
    scene, box = Scene(seed, (160, 120), noise), (50.3, 40.6, 44.5, 36)
    results = track(scene, [box] * 300)
    assert abs(boxes_of(results) - box).max() < tolerance
    assert min(result.confidence for result in results) > 0.9


@pytest.mark.parametrize("rate", [1.5, -4])
def test_rotation_is_followed_and_then_kept(seed, rate):
    scene, box = Scene(seed), centred(160, 120, 64, 44)
    angles = np.minimum(np.arange(140), 40) * rate
    results = follow(lassotrack.create(), (scene.draw(box, angle) for angle in angles), box)
    tops = np.array([result.corners[1] - result.corners[0] for result in results])
    found = np.degrees(np.unwrap(np.arctan2(tops[:, 1], tops[:, 0])))
    assert abs(found - angles[1:]).max() < 12
    assert abs(found[-1] - angles[-1]) < 5


def test_aspect_is_followed(seed):
    truth = [centred(160, 120, 48 * 1.005**i, 48 / 1.003**i) for i in range(80)]
    np.testing.assert_allclose(track(Scene(seed), truth)[-1].box[2:], truth[-1][2:], rtol=0.12)


def test_a_target_of_three_pixels_is_followed(seed):
    scene, truth = Scene(seed), drifting(20, (100, 80, 3, 3), (0.7, 0.4))
    scene.ground[:], scene.target[:] = 60, (40, 200, 250)
    found = boxes_of(track(scene, truth))
    assert abs(found - truth[1:]).max() < 1


@pytest.mark.parametrize("absence", [5, 150])
def test_a_removed_target_is_lost_at_once_and_found_elsewhere(seed, absence):
    before, after = drifting(20, (40, 40, 44, 36)), drifting(25, (240, 170, 44, 36), (-1, -0.5))
    results = track(Scene(seed, noise=2), before + [None] * absence + after)
    visible = np.array([result.visible for result in results])
    assert visible[:19].all()
    assert not visible[20 : 19 + absence].any()
    assert visible[-15:].all()
    assert iou(boxes_of(results)[-15:], after[-15:]).min() > 0.8
    assert all((result.confidence >= 0.5) == result.visible for result in results)


def test_a_gray_target_is_missed_among_textures_like_its_own(seed):
    scene, truth = Scene(seed, noise=2), drifting(10 + 30 * seed)
    scene.ground = texture(seed, 240, 320, 5)
    frames = [scene.draw(box)[..., 0] for box in truth + [None] * 60]
    results = follow(lassotrack.create(), frames, truth[0])
    assert [result.visible for result in results] == [True] * (len(truth) - 1) + [False] * 60


def test_a_sudden_change_of_light_is_no_loss(seed):
    scene, truth = Scene(seed, noise=1), drifting(60)
    frames = [scene.draw(box) / 255 for box in truth]
    frames[40:] = [frame * (0.25, 0.35, 0.5) for frame in frames[40:]]
    results = follow(lassotrack.create(), frames, truth[0])
    assert all(result.visible for result in results)
    assert iou(results[-1].box, truth[-1]) > 0.9


@pytest.mark.parametrize("speed", [1, 4, 12])
def test_a_target_that_leaves_the_frame_is_lost_and_found_on_its_return(seed, speed):
    leaving = drifting(90 // speed + 1, (240, 60, 44, 36), (speed, 0))
    back = drifting(25, (30, 150, 44, 36))
    truth = leaving + [None] * 20 + back
    results = track(Scene(seed), truth)
    gone = next(i for i, box in enumerate(truth) if box is None or box[0] >= 320)
    assert all(result.visible for result in results[: 40 // speed])
    assert not any(result.visible for result in results[gone : -len(back)])
    assert results[-1].visible
    assert iou(results[-1].box, back[-1]) > 0.75


def test_the_model_is_untouched_while_the_target_is_lost(seed):
    scene, truth, tracker = Scene(seed), drifting(15), lassotrack.create()
    follow(tracker, map(scene.draw, truth), truth[0])
    before = contents(tracker.state.models)
    for index in range(30):
        assert not tracker.update(Scene(seed + 10 + index // 10).draw()).visible
    np.testing.assert_equal(contents(tracker.state.models), before)


def test_the_target_is_recalled_after_a_slow_occluder_was_learned(seed):
    scene, post = Scene(seed, noise=1), Scene(seed + 7).target[:60, :60].astype(np.uint8)
    truth = drifting(130, (70, 100, 40, 36), (1.2, 0))
    frames = [scene.draw(box) for box in truth]
    for frame in frames:
        frame[88:148, 130:190] = post
    result = follow(lassotrack.create(), frames, truth[0])[-1]
    assert result.visible
    assert iou(result.box, truth[-1]) > 0.7


@pytest.mark.parametrize(
    "without",
    [
        {"dictionaries": False},
        {"colour": False},
        {"search_windows": 0, "memory": False},
        {"scale": False, "aspect": False, "rotation": False},
        {"features": ("lbp", "hsc", "gray")},
    ],
)
def test_each_part_can_be_left_out(seed, without):
    truth = drifting(20)
    results = track(Scene(seed), [*truth, None, None], **without)
    assert iou(results[-3].box, truth[-1]) > 0.85
    assert [result.visible for result in results] == [True] * 19 + [False] * 2
