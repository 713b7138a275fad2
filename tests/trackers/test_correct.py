"""Putting the box right without starting again."""

import numpy as np
import pytest

import lassotrack
from lassotrack.formats.boxes import read_boxes
from lassotrack.geometry import iou
from lassotrack.media import open_source
from scenes import Scene, boxes_of, drifting, follow


def test_tracking_goes_on_from_a_far_correction(method):
    scene, before, after = Scene(), drifting(10), drifting(10, (230, 170, 50, 41), (-1, -0.5))
    tracker = lassotrack.create(method, **{"search_windows": 0} if method == "guided" else {})
    follow(tracker, map(scene.draw, before), before[0])
    assert iou(tracker.update(scene.draw(after[0])).box, after[0]) == 0
    tracker.correct(scene.draw(after[0]), after[0])
    results = [tracker.update(scene.draw(box)) for box in after[1:]]
    assert iou(boxes_of(results), after[1:]).min() > 0.7
    assert all(result.visible for result in results)


def test_a_box_on_a_hidden_target_does_not_wipe_what_was_learned(method):
    scene, truth = Scene(), drifting(30)
    tracker = lassotrack.create(method)
    follow(tracker, map(scene.draw, truth[:15]), truth[0])
    tracker.update(scene.draw())
    tracker.correct(scene.draw(), truth[15])
    assert iou([tracker.update(scene.draw(box)) for box in truth[16:]][-1].box, truth[-1]) > 0.7


def test_a_box_of_another_shape_is_kept():
    scene, truth, tracker = Scene(), np.array(drifting(20)), lassotrack.create()
    follow(tracker, map(scene.draw, truth[:10]), truth[0])
    wider = truth + np.array([-6, 0, 12, 3])
    tracker.correct(scene.draw(truth[9]), wider[9])
    assert iou([tracker.update(scene.draw(box)).box for box in truth[10:]], wider[10:]).min() > 0.85


def test_a_refused_correction_changes_nothing(method, clip):
    (frames, truth), tracker = clip, lassotrack.create(method)
    with pytest.raises(RuntimeError, match=r"before correct"):
        tracker.correct(frames[0], truth[0])
    found = follow(tracker, frames[:4], truth[0])
    for frame, box, cause in [
        (frames[3], (5, 5, 0, 9), "too small"),
        (frames[3][:-1], truth[3], "size changed"),
        (frames[3] * np.nan, truth[3], "NaN"),
    ]:
        with pytest.raises(ValueError, match=cause):
            tracker.correct(frame, box)
    found += map(tracker.update, frames[4:])
    assert found == follow(lassotrack.create(method), frames, truth[0])


def test_one_of_a_group_is_corrected(clip):
    (frames, truth), group = clip, lassotrack.MultiTracker()
    wrong, other = (group.add(frames[0], (x, 160, 44, 36)) for x in (30, 230))
    group.update(frames[1])
    group.correct(frames[1], truth[1], wrong)
    with pytest.raises(KeyError, match="no object 'ball'"):
        group.correct(frames[1], truth[1], "ball")
    results = [group.update(frame) for frame in frames[2:]][-1]
    assert iou(results[wrong].box, truth[-1]) > 0.7
    assert iou(results[other].box, (230, 160, 44, 36)) > 0.9


def test_true_boxes_up_to_the_pole_do_not_cost_the_runner(data_dir):
    folder, tracker = data_dir / "otb" / "Jogging-1", lassotrack.create()
    truth, boxes = read_boxes(folder / "groundtruth_rect.txt", origin=1), []
    for index, _, image in (
        (f.index, f.time, f.image) for f in open_source(folder / "video.mp4").frames(0, 200)
    ):
        boxes.append(tracker.update(image).box if index else tracker.init(image, truth[0]))
        if index in range(10, 71, 10):
            tracker.correct(image, truth[index])
    assert iou(boxes[90:], truth[90:200]).mean() > 0.65
