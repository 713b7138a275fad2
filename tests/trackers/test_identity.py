"""The default tracker among lookalikes, and on targets that outrun a window."""

import cv2
import numpy as np
import pytest

import lassotrack
from lassotrack.geometry import iou
from scenes import Scene, boxes_of, centred, drifting, follow

pytestmark = pytest.mark.parametrize("seed", [0, 1, 2])


def with_twin(scene, box, twin):
    """The twin is drawn first, so that it passes behind."""
    ground, scene.ground = scene.ground, scene.draw(twin).astype(np.float32)
    frame, scene.ground = scene.draw(box), ground
    return frame


def right(results, truth, least=0.4):
    return (
        np.array([result.visible for result in results]) & (iou(boxes_of(results), truth) > least)
    ).mean()


@pytest.mark.parametrize("apart", [6, 20])
def test_twins_that_cross_keep_their_courses(seed, apart):
    scene = Scene(seed, (400, 200), noise=1)
    truth, twins = (
        drifting(60, (60, 70, 30, 44), (4, 0)),
        drifting(60, (310, 70 + apart, 30, 44), (-4, 0)),
    )
    results = follow(lassotrack.create(), map(with_twin, [scene] * 60, truth, twins), truth[0])
    assert right(results, truth[1:]) > 0.9


@pytest.mark.parametrize("step", [(-2, 0), (0, 2), (1.4, 1.4)])
@pytest.mark.parametrize("underneath", [True, False])
def test_a_target_that_passes_right_through_its_twin_comes_out_as_itself(seed, step, underneath):
    scene = Scene(seed, noise=1)
    truth, twins = (
        drifting(71, (145 - 35 * x, 105 - 35 * y, 26, 26), (x, y)) for x, y in ((2, 0), step)
    )
    layers = (twins, truth) if underneath else (truth, twins)
    results = follow(lassotrack.create(), map(with_twin, [scene] * 71, *layers), truth[0])
    assert right(results[-10:], truth[-10:]) == 1


@pytest.mark.parametrize("twin_step", [0, 1.5])
def test_a_twin_in_view_is_not_taken_for_a_target_under_a_cover(seed, twin_step):
    scene = Scene(seed, (400, 270), noise=1)
    scene.target = scene.target * (0.3, 0.5, 1)
    truth, twins = (
        drifting(80, (50, 70, 28, 20), (3, 0)),
        drifting(80, (130, 200, 28, 20), (twin_step, 0)),
    )
    frames = list(map(with_twin, [scene] * 80, truth, twins))
    for frame in frames:
        frame[45:120, 150:225] = (170, 130, 100)
    results = follow(lassotrack.create(), frames, truth[0])
    assert not any(
        r.visible and iou(r.box, twin) > 0 for r, twin in zip(results, twins[1:], strict=True)
    )
    assert right(results[60:], truth[61:]) > 0.9


def test_a_small_ball_is_followed_through_leaps_of_several_sizes(seed):
    scene = Scene(seed, (640, 360), noise=1)
    scene.ground, scene.target[:] = scene.ground / 4, (120, 240, 230)
    truth = [(30 + 45 * i, 300 - 50 * i + 4 * i * i, 11, 11) for i in range(13)]
    assert right(follow(lassotrack.create(), map(scene.draw, truth), truth[0]), truth[1:]) > 0.9


def test_a_target_is_kept_when_the_video_turns_gray(seed):
    scene, truth = Scene(seed, noise=1), drifting(50)
    frames = [scene.draw(box) for box in truth]
    frames[25:] = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames[25:]]
    assert right(follow(lassotrack.create(), frames, truth[0]), truth[1:], 0.7) > 0.9


@pytest.mark.parametrize("growth", [4, 1 / 3])
def test_the_box_catches_up_with_a_fast_zoom(seed, growth):
    sides = 36 / min(growth, 1) * growth ** np.clip((np.arange(45) - 10) / 12, 0, 1)
    truth = [centred(160, 120, side, side) for side in sides]
    results = follow(lassotrack.create(), map(Scene(seed, noise=1).draw, truth), truth[0])
    assert right(results[36:], truth[37:], 0.7) == 1


def test_a_car_is_followed_round_a_tight_loop(seed):
    scene, angles = Scene(seed, (300, 300), noise=1), np.radians(10 * np.arange(37))
    scene.ground = scene.ground / 2
    places = 150 + 90 * np.column_stack([np.sin(angles), np.cos(angles)])
    frames = [
        scene.draw(centred(*at, 64, 22), -np.degrees(a))
        for at, a in zip(places, angles, strict=True)
    ]
    sides = np.abs([np.cos(angles), np.sin(angles)]).T @ [[64, 22], [22, 64]]
    truth = np.hstack([places - sides / 2, sides])
    assert right(follow(lassotrack.create(), frames, truth[0]), truth[1:]) > 0.9


@pytest.mark.parametrize("degrees", [28, -28])
def test_a_target_that_darts_round_is_followed(seed, degrees):
    scene, truth = Scene(seed, noise=1), drifting(40, (100, 100, 48, 22))
    scene.ground, scene.target = scene.ground / 2, scene.target * (0.3, 0.6, 1)
    angles = degrees * np.clip(np.arange(40) - 20, 0, 5)
    results = follow(lassotrack.create(), map(scene.draw, truth, angles), truth[0])
    across, down = results[-1].corners[1] - results[-1].corners[0]
    assert all(result.visible for result in results)
    assert np.degrees(np.arctan2(down, across)) == pytest.approx(angles[-1], abs=12)
