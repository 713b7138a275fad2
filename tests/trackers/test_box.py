"""The box that the network fits: it keeps to the user's way of boxing, and does not drift."""

from importlib.resources import files

import cv2
import numpy as np
import pytest

import lassotrack
from lassotrack.geometry import iou
from lassotrack.trackers.guided.fitted import shipped_arrays
from scenes import Scene, boxes_of, centred, drifting, follow, texture

either_preset = pytest.mark.parametrize(
    "options", [{}, {"preset": "fast"}], ids=["default", "fast"]
)


def test_the_weights_keep_to_their_limits():
    assert sum(array.size for array in shipped_arrays().values()) <= 500_000
    assert len((files("lassotrack.trackers.guided") / "fitted.npz").read_bytes()) <= 1_000_000


@either_preset
@pytest.mark.parametrize("seed", range(3))
def test_a_box_on_a_still_frame_of_noise_stays(seed, options):
    frame, box = (
        np.random.default_rng(seed).integers(0, 256, (240, 320, 3), np.uint8),
        (90, 70, 60, 45),
    )
    assert abs(boxes_of(follow(lassotrack.create(**options), [frame] * 100, box)) - box).max() < 0.5


@either_preset
@pytest.mark.parametrize("upright", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_a_long_thin_box_slides_along_its_length(seed, upright, options):
    ground, rod = 40 + 0.6 * texture(seed, 200, 800, 9), texture(seed + 5, 10, 500, 5)
    truth = np.array(drifting(60, (60, 95, 500, 10), (2, 0)))
    frames = [np.uint8(ground) for _ in truth]
    for frame, x in zip(frames, truth[:, 0].astype(int), strict=True):
        frame[95:105, x : x + 500] = rod
    if upright:
        frames, truth = [frame.swapaxes(0, 1) for frame in frames], truth[:, [1, 0, 3, 2]]
    errors = boxes_of(follow(lassotrack.create(**options), frames, truth[0])) - truth[1:]
    assert abs(np.hstack([errors[:, :2], errors[:, :2] + errors[:, 2:]])).max() < 3


def blob(scene, x, width, height):
    """An ellipse whose texture is new on every frame, so that no pattern can hold its size."""
    skin = texture(int(scene.random.integers(1000)), *scene.size[::-1], 6) * (0.3, 0.3, 0.3)
    inside = np.zeros(scene.size[::-1], np.uint8)
    cv2.ellipse(inside, ((x - 0.5, 119.5), (width, height), 0), 1, -1)
    return np.where(inside[..., None], np.uint8(skin + np.array([20, 60, 170])), scene.draw())


def styled(x, width, height, style):
    """`style` is the middle and the sides of the user's box, in the object's sides."""
    right, down, wide, tall = style
    return centred(x + right * width, 120 + down * height, wide * width, tall * height)


STYLES = {"tight": (0, 0, 1, 1), "loose": (0, 0, 1.4, 1.4), "upper part": (0, -0.15, 1, 0.7)}


@pytest.mark.parametrize("gray", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_the_way_of_boxing_is_kept_while_the_shape_changes(style, gray):
    scene = Scene(1)
    scene.ground = scene.ground * 0.4 + 130 * gray
    shapes = [(110 + i, 44 + 0.5 * min(i, 40), 70 - 0.4 * min(i, 40)) for i in range(70)]
    frames = [blob(scene, *shape)[..., 1 if gray else slice(None)] for shape in shapes]
    found = follow(lassotrack.create(), frames, styled(*shapes[0], STYLES[style]))[-1].box
    overlaps = {name: iou(found, styled(*shapes[-1], each)) for name, each in STYLES.items()}
    assert max(overlaps, key=overlaps.get) == style
    assert overlaps[style] > 0.7


def test_a_correction_sets_the_way_of_boxing():
    scene, tracker = Scene(1), lassotrack.create()
    shapes = [(110 + i / 2, 44 + i / 8, 70 - i / 8) for i in range(140)]
    frames = [blob(scene, *shape) for shape in shapes]
    follow(tracker, frames[:20], styled(*shapes[0], STYLES["tight"]))
    tracker.correct(frames[19], styled(*shapes[19], STYLES["loose"]))
    found = [tracker.update(frame) for frame in frames[20:]][-1].box
    assert iou(found, styled(*shapes[-1], STYLES["loose"])) > 0.75


@either_preset
def test_the_filter_follows_the_box(options):
    scene, tracker = Scene(2), lassotrack.create(**options)
    shapes = [(160, 36 + 0.6 * min(i, 90), 72 - 0.4 * min(i, 90)) for i in range(200)]
    truth = [styled(*shape, STYLES["tight"]) for shape in shapes]
    results = follow(tracker, (blob(scene, *shape) for shape in shapes), truth[0])
    assert iou(results[-1].box, truth[-1]) > 0.75
    assert iou(tracker.state.policy.pose.box, truth[-1]) > 0.65


@either_preset
def test_motion_of_a_twentieth_of_a_pixel_a_frame_is_measured(options):
    scene, truth = Scene(noise=2), drifting(40, step=(0.05, -0.03))
    found = boxes_of(follow(lassotrack.create(**options), map(scene.draw, truth), truth[0]))
    assert abs(found - truth[1:]).max() < 0.15


def test_a_correction_of_a_turned_target_stays():
    scene, box, tracker = Scene(), centred(160, 120, 90, 40), lassotrack.create()
    frames = [scene.draw(box, angle) for angle in range(36)]
    x, y, w, h = follow(tracker, frames, box)[-1].box
    tracker.correct(frames[-1], looser := (x - 3, y - 3, w + 6, h + 6))
    assert abs(boxes_of([tracker.update(frames[-1]) for _ in range(20)]) - looser).max() < 0.5
