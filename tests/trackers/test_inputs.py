"""Boxes and frames of every kind, for every method."""

import numpy as np
import pytest

import lassotrack
from lassotrack.geometry import iou
from scenes import Scene, boxes_of, centred, drifting, follow


@pytest.mark.parametrize(
    "box",
    [(100.25, 80.5, 44.5, 36.75), (-15.5, -10, 60, 50), (40, 100, 220, 10), (150, 20, 9, 190)],
    ids=["fractional", "partly outside", "wide", "tall"],
)
def test_awkward_boxes_are_tracked(method, box):
    scene, truth = Scene(), drifting(10, box, (0.9, 0.6))
    found = boxes_of(follow(lassotrack.create(method), map(scene.draw, truth), box))
    assert iou(found, truth[1:]).min() > 0.65
    assert (found % 1 != 0).any()


def test_whole_frame_box_stays_on_a_still_frame(method, clip):
    frame, box = clip[0][0], (0, 0, 320, 240)
    assert iou(boxes_of(follow(lassotrack.create(method), [frame] * 6, box)), box).min() > 0.85


@pytest.mark.parametrize("sides", [(1, 1), (3, 2), (1, 200), (60000, 1), (60000, 60000)])
def test_extreme_boxes_give_finite_boxes(method, clip, sides):
    found = boxes_of(follow(lassotrack.create(method), clip[0][:4], (110, 90, *sides)))
    assert np.isfinite(found).all()
    assert (found[:, 2:] > 0).all()


@pytest.mark.parametrize(
    "box",
    [
        (5, 5, 0, 9),
        (5, 5, -9, 9),
        (np.nan, 5, 9, 9),
        (400, 5, 9, 9),
        (5, 5, 0.5, 9),
        (1, 2, 3),
        "a",
    ],
)
def test_bad_boxes_are_named(method, clip, box):
    with pytest.raises(ValueError, match=r"^box "):
        lassotrack.create(method).init(clip[0][0], box)


def read_only(frame):
    frame = frame.copy()
    frame.flags.writeable = False
    return frame


FORMS = {
    "BGRA": lambda frame: np.dstack([frame, frame[..., 0]]),
    "uint16": lambda frame: frame.astype(np.uint16) * 257,
    "float32": lambda frame: frame.astype(np.float32) / 255,
    "float64": lambda frame: frame / 255,
    "Fortran": np.asfortranarray,
    "negative strides": lambda frame: frame[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "read-only": read_only,
}


def test_every_form_of_a_frame_gives_the_same_track(method, clip):
    frames, box = clip[0][:7], clip[1][0]
    plain = follow(lassotrack.create(method), frames, box)
    for name, form in FORMS.items():
        found = follow(lassotrack.create(method), map(form, frames), box)
        np.testing.assert_allclose(boxes_of(found), boxes_of(plain), atol=0.1, err_msg=name)


@pytest.mark.parametrize(
    "deep",
    [
        lambda frame: (7700 + frame * (200 / 255)).round().astype(np.uint16),
        lambda frame: frame.astype(np.uint16) * 4,
        lambda frame: 0.3 + frame.astype(np.float32) / 25500,
    ],
    ids=["200 counts", "10 bits", "float"],
)
def test_a_sliver_of_a_deep_range_tracks_as_full_contrast_does(method, deep):
    scene, truth = Scene(), drifting(25, step=(3, 1.5))
    frames = [deep(scene.draw(box)) for box in truth]
    frames[0][5, 5] = 1 if frames[0].dtype.kind == "f" else 65535  # a hot pixel
    results = follow(lassotrack.create(method), frames, truth[0])
    assert iou(boxes_of(results), truth[1:]).min() > 0.75
    assert all(result.visible for result in results)


def test_gray_frames_track_as_gray_in_three_channels(method, clip):
    gray, box = [frame[..., 1] for frame in clip[0]], clip[1][0]
    found = follow(lassotrack.create(method), gray, box)
    assert found == follow(lassotrack.create(method), [np.dstack([g] * 3) for g in gray], box)
    assert iou(found[-1].box, clip[1][-1]) > 0.75


def test_a_refused_frame_leaves_the_tracker_as_it_was(method, clip):
    frames, truth = clip
    tracker = lassotrack.create(method)
    with pytest.raises(RuntimeError, match="init"):
        tracker.update(frames[0])
    tracker.init(frames[0], truth[0])
    found = []
    for frame in frames[1:]:
        spoilt = frame / 255
        spoilt[95:105, 120:130] = np.nan
        for bad, cause in [
            (frame[:-1], "size changed from 320x240 to 320x239"),
            (spoilt, "NaN"),
            (frame.astype(np.float32), "0..1"),
            (frame.astype(np.int32), "int32"),
            (frame[..., :2], "shape"),
            (None, "NumPy array"),
        ]:
            with pytest.raises(ValueError, match=cause):
                tracker.update(bad)
        found.append(tracker.update(frame))
    assert found == follow(lassotrack.create(method), frames, truth[0])


def test_nan_far_from_the_target_does_not_matter(method):
    scene, truth = Scene(size=(640, 240)), drifting(20)
    frames = [scene.draw(box) / 255 for box in truth]
    for frame in frames:
        frame[:, 300:] = np.nan
    assert iou(follow(lassotrack.create(method), frames, truth[0])[-1].box, truth[-1]) > 0.7


def test_nan_far_from_a_target_that_is_searched_for_counts_as_black():
    scene = Scene(size=(640, 240))
    truth = drifting(10) + [None] * 20 + drifting(10)
    frames = np.array([scene.draw(box) for box in truth]) / 255
    tracks = []
    for value in (0, np.nan):
        frames[1:, :, 450:] = value
        tracks.append(follow(lassotrack.create(), frames, truth[0]))
    assert tracks[0] == tracks[1]
    assert [tracks[0][i].visible for i in (20, -1)] == [False, True]


def test_a_failure_in_the_look_for_rivals_is_not_hidden(clip, monkeypatch):
    def broken(*arguments):
        raise ValueError("a broken precondition")

    monkeypatch.setattr("lassotrack.trackers.guided.search.Search.for_new_rivals", broken)
    with pytest.raises(ValueError, match="precondition"):
        follow(lassotrack.create(), clip[0], clip[1][0])


def test_init_again_is_a_fresh_start(method, clip):
    frames, truth = clip
    tracker = lassotrack.create(method)
    follow(tracker, [frame[:100, :150] for frame in frames[:7]], (20, 30, 15, 50))
    assert follow(tracker, frames, truth[0]) == follow(lassotrack.create(method), frames, truth[0])


@pytest.mark.parametrize("level", [0, 128, 255])
def test_featureless_frames_do_no_harm(method, clip, level):
    frames, truth = clip
    flat = [np.full_like(frames[0], level)] * 7
    tracker = lassotrack.create(method)
    results = follow(tracker, flat + frames[:2], truth[0])
    results += follow(tracker, frames[:3] + flat[:1] + frames[3:], truth[0])
    assert np.isfinite(boxes_of(results)).all()
    assert all(0 <= result.confidence <= 1 for result in results)
    assert iou(results[-1].box, truth[-1]) > 0.6


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (7, 5)])
def test_tiny_frames(method, size):
    frames = np.random.default_rng(0).integers(0, 256, (6, *size, 3), np.uint8)
    assert np.isfinite(boxes_of(follow(lassotrack.create(method), frames, (0, 0, 1, 1)))).all()


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("growth", [2, 0.5])
def test_size_follows_a_target_that_doubles_or_halves(method, seed, growth):
    scene, first = Scene(seed), 40 / min(growth, 1)
    sides = np.linspace(first, growth * first, 61)
    truth = [centred(150 + i / 3, 120, side, 0.9 * side) for i, side in enumerate(sides)]
    found = follow(lassotrack.create(method), map(scene.draw, truth), truth[0])[-1]
    np.testing.assert_allclose(found.box[2:], truth[-1][2:], rtol=0.15)
