"""What the default tracker promises beyond the others."""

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


def test_a_small_target_is_soon_found_anywhere_in_a_large_frame(seed):
    ground = np.uint8(40 + 0.6 * texture(seed, 2160, 3840, 30))
    sprite, tracker = texture(seed + 1, 20, 20, 4) * (0.4, 0.6, 1), lassotrack.create()

    def frame_with(x, y):
        frame = ground.copy()
        frame[y : y + 20, x : x + 20] = sprite
        return frame

    follow(tracker, [frame_with(300, 200)] * 10, (300, 200, 20, 20))
    for x, y in [(3800, 2100), (1917, 1071), (2, 1500)]:
        assert not [tracker.update(ground) for _ in range(10)][-1].visible
        result = [tracker.update(frame) for frame in [frame_with(x, y)] * 40][-1]
        assert result.visible
        assert iou(result.box, (x, y, 20, 20)) > 0.7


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


def test_nothing_is_learned_while_the_target_is_lost(seed):
    scene, truth, tracker = Scene(seed), drifting(15), lassotrack.create()
    follow(tracker, map(scene.draw, truth), truth[0])
    for index in range(120):
        assert not tracker.update(Scene(seed + 10 + index // 40).draw()).visible
    result = [tracker.update(scene.draw(truth[-1])) for _ in range(12)][-1]
    assert result.visible
    assert iou(result.box, truth[-1]) > 0.85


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
        {"preset": "fast"},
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


@pytest.mark.parametrize(
    ("switch", "change", "measure"),
    [
        ("scale", (1.01, 1.01, 0), lambda width, height, angle: np.log(width * height) / 2),
        ("aspect", (1.007, 1 / 1.007, 0), lambda width, height, angle: np.log(width / height)),
        ("rotation", (1, 1, 0.6), lambda width, height, angle: angle),
    ],
)
def test_a_switch_fixes_what_it_names(seed, switch, change, measure):
    scene, (wider, taller, turn) = Scene(seed), change
    truth = [centred(160, 120, 48 * wider**i, 48 * taller**i) for i in range(30)]
    frames = [scene.draw(box, turn * i) for i, box in enumerate(truth)]
    moved = []
    for value in (True, False):
        corners = follow(lassotrack.create(**{switch: value}), frames, truth[0])[-1].corners
        top, side = corners[1] - corners[0], corners[3] - corners[0]
        last = measure(np.hypot(*top), np.hypot(*side), np.arctan2(top[1], top[0]))
        moved.append(abs(last - measure(48, 48, 0)))
    assert moved[0] > 0.2
    assert moved[1] < 0.04


def test_without_colour_a_target_is_not_searched_for_by_it(seed):
    scene = Scene(seed, (1920, 1080))
    scene.target *= (0.4, 0.6, 1)
    here, there = (100, 100, 24, 24), (1800, 1000, 24, 24)
    frames = [scene.draw(here)] * 10 + [scene.draw(there)] * 20
    found = [follow(lassotrack.create(colour=on), frames, here)[-1].visible for on in (True, False)]
    assert found == [True, False]


def test_without_dictionaries_no_feature_is_asked_for(seed):
    def counted(patches):
        calls.append(len(patches))
        return patches

    for dictionaries in (True, False):
        calls = []
        track(Scene(seed), drifting(3), features=[counted], dictionaries=dictionaries)
        assert bool(calls) == dictionaries


def test_without_search_a_target_is_not_found_elsewhere(seed):
    truth = drifting(10, (20, 20, 44, 36)) + [None] * 5 + drifting(25, (250, 180, 44, 36), (-1, 0))
    found = [track(Scene(seed), truth, search_windows=n)[-1].visible for n in (3, 0)]
    assert found == [True, False]


@pytest.mark.parametrize("degrees", [20, 45, -70])
def test_the_box_of_a_turned_target_encloses_it_and_its_corners(seed, degrees):
    scene, box = Scene(seed), centred(160, 120, 120, 34)
    angles = np.minimum(np.arange(50) / 35, 1) * degrees
    results = follow(lassotrack.create(), (scene.draw(box, angle) for angle in angles), box)
    for result in results:
        low, high = result.corners.min(axis=0), result.corners.max(axis=0)
        np.testing.assert_allclose(result.box, [*low, *high - low], atol=1e-6)
    cos, sin = abs(np.cos(np.radians(degrees))), abs(np.sin(np.radians(degrees)))
    assert (
        iou(results[-1].box, centred(160, 120, 120 * cos + 34 * sin, 120 * sin + 34 * cos)) > 0.85
    )


def test_a_target_that_stretches_quickly_is_fitted(seed):
    scene = Scene(seed, noise=1)
    scene.target = scene.target * (0.3, 0.6, 1)
    truth = [
        centred(130 + i, 120, 40 * 1.05 ** min(i, 15), 60 / 1.03 ** min(i, 15)) for i in range(30)
    ]
    assert iou(boxes_of(track(scene, truth)), truth[1:]).min() > 0.7
