import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clips import SquareTracker, square_box, squares, truncate, write_video
from lassotrack.media import DamagedSource
from lassotrack.pipeline import MAX_OBJECTS, plan, track

pytestmark = pytest.mark.usefixtures("exact")
BOX = square_box(0)


def keys(*frames, lane=0):
    return [(frame, f"lane {lane}", square_box(frame, lane)) for frame in frames]


def assert_true_tracks(rows, frames, lanes=1):
    expected = list(itertools.product(frames, range(lanes)))
    assert [(row.frame, row.id) for row in rows] == [(f, f"lane {lane}") for f, lane in expected]
    np.testing.assert_allclose([row.box for row in rows], [square_box(*e) for e in expected])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(
    frames=st.lists(st.sets(st.integers(3, 20), min_size=1), min_size=2, max_size=2),
    start=st.integers(0, 3),
    end=st.none() | st.integers(20, 30),
    stage=st.sampled_from([0, 4, 250]),
)
def test_any_keyframes_give_every_row_once(monkeypatch, frames, start, end, stage):
    monkeypatch.setattr(plan, "_MIN_STAGE_FRAMES", stage)
    keyframes = keys(*frames[0]) + keys(*frames[1], lane=1)
    rows = list(track(squares(25, 2), keyframes=keyframes, start=start, end=end))
    assert_true_tracks(rows, range(start, min(end or 24, 24) + 1), lanes=2)
    assert {(row.frame, row.id) for row in rows if row.keyframe} == {key[:2] for key in keyframes}


def test_a_video_and_a_keyframe_file(tmp_path):
    path = write_video(tmp_path / "clip.ts", squares(40))
    (tmp_path / "keys.csv").write_text("frame,id,x,y,w,h\n30,lane 0,34,12,16,16\n")
    rows = list(track(path, keyframes=tmp_path / "keys.csv"))
    assert_true_tracks(rows, range(40))
    assert [row.time for row in rows] == pytest.approx(np.arange(40) / 25)


def test_a_given_box_is_reproduced_exactly():
    box = (50 + 1 / 3, 12.1, 16.000001, 15.9)
    row = list(track(squares(20), box, at=10))[10]
    assert (row.box, row.confidence, row.visible, row.id) == (box, 1.0, True, "1")


def test_frames_are_read_only_as_rows_are_taken():
    frames = squares(10)
    assert [row.frame for row in itertools.islice(track(frames, BOX), 4)] == [0, 1, 2, 3]
    assert len(list(frames)) == 6


def test_a_reused_buffer_is_tracked_backwards():
    def camera(buffer):
        for image in squares(20):
            buffer[:] = image
            yield buffer

    rows = list(track(camera(np.empty((64, 96, 3), np.uint8)), keyframes=keys(15)))
    assert_true_tracks(rows, range(20))


def test_memory_does_not_grow_after_the_last_keyframe():
    def peak(count):
        tracemalloc.start()
        assert sum(1 for _ in track(squares(count), BOX)) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(2000) < peak(200) + 50_000


def test_keyframes_outside_the_range_play_no_part():
    run = track(squares(30), keyframes=keys(2, 10, 25), start=5, end=15)
    assert_true_tracks(list(run), range(5, 16))
    notes = track(squares(30), keyframes=keys(2, 10, 16), start=5, end=15).save().notes
    assert notes == [
        "Not used: 2 keyframes outside that range: lane 0 on frame 16, lane 0 on frame 2."
    ]
    assert run.unused_keyframes == 2


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    marks=st.lists(
        st.dictionaries(st.integers(0, 24), st.booleans()).filter(lambda d: any(d.values())),
        min_size=2,
        max_size=2,
    ),
    stage=st.sampled_from([0, 4, 250]),
)
def test_an_object_is_tracked_only_while_it_is_there(monkeypatch, marks, stage):
    monkeypatch.setattr(plan, "_MIN_STAGE_FRAMES", stage)
    searched, update = set(), SquareTracker.update

    class Watched(SquareTracker):
        def update(self, frame):
            searched.add((int(frame[0, 0, 0]), int(self.box[1] - 12) // 24))
            return update(self, frame)

    monkeypatch.setattr("lassotrack.trackers.multi.create", Watched)
    images = list(squares(25, 2))
    for index, image in enumerate(images):
        image[0, 0] = index
    keyframes = [
        (frame, lane, square_box(frame, lane) if there else None)
        for lane in range(2)
        for frame, there in marks[lane].items()
    ]
    present = [
        (frame, lane)
        for frame, lane in itertools.product(range(25), range(2))
        if marks[lane][max((f for f in marks[lane] if f <= frame), default=min(marks[lane]))]
    ]
    rows = list(track(images, keyframes=keyframes))
    shown = [row for row in rows if not row.gone]
    assert [(row.frame, int(row.id)) for row in shown] == present
    np.testing.assert_allclose([row.box for row in shown], [square_box(*each) for each in present])
    assert searched <= set(present)
    assert all(row.frame == 0 or not marks[int(row.id)][row.frame] for row in rows if row.gone)


def test_an_object_that_left_before_the_range_stays_gone():
    keyframes = [*keys(0, 15), (3, "lane 0", None), (99, "lane 0", None)]
    rows = list(track(squares(20), keyframes=keyframes, start=8))
    assert (rows[0].frame, rows[0].gone) == (8, True)
    assert_true_tracks(rows[1:], range(15, 20))


def test_objects_share_labels_apart_from_their_ids():
    keyframes = [(0, "a", BOX, "player"), (1, "a", BOX), (0, "b", BOX, "player"), (0, "c", BOX)]
    rows = track(squares(2), keyframes=keyframes, label="ball")
    assert [row.label for row in rows] == ["player", "player", "ball"] * 2


def test_damage_before_a_keyframe_keeps_both_directions(tmp_path):
    path = write_video(tmp_path / "clip.avi", squares(80), codec="mjpeg", options={})
    rows = []
    with pytest.raises(DamagedSource) as caught:
        rows.extend(track(truncate(path), keyframes=keys(10, 75)))
    assert_true_tracks(rows, range(caught.value.frame))


@pytest.mark.parametrize(
    ("after", "kept"), [(10, range(5, 10)), (23, range(5, 21)), (39, range(3, 21))]
)
def test_an_interrupt_yields_what_is_known(after, kept):
    def progress(done, total):
        if done == after:
            raise KeyboardInterrupt

    rows = []
    with pytest.raises(KeyboardInterrupt):
        rows.extend(track(squares(30), keyframes=keys(5, 20), progress=progress))
    assert_true_tracks(rows, kept)


def test_progress_reaches_its_total():
    calls = []
    list(track(list(squares(30)), keyframes=keys(5, 20), progress=lambda *call: calls.append(call)))
    assert calls[-1] == (51, 51)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either a box or keyframes"),
        ({"box": BOX, "keyframes": keys(0)}, "either a box or keyframes"),
        ({"keyframes": keys(0), "at": 1}, "carry their own frames"),
        ({"keyframes": []}, "nothing to track"),
        ({"keyframes": [BOX]}, r"must be \(frame, id, box\)"),
        ({"box": BOX, "at": -1}, "count from 0"),
        ({"box": BOX, "at": 12}, "no frame 12: its 12 frames are 0 to 11"),
        ({"box": BOX, "start": 5, "end": 4}, "before start"),
        ({"box": BOX, "at": 2, "start": 5}, "no box on the frames to track"),
        ({"box": (96, 0, 5, 5), "at": 9}, "frame 9, object '1'.*outside the 96x64"),
        ({"keyframes": [(0, "a", BOX), (0, "a", (1, 1, 5, 5))]}, "two different boxes"),
        ({"keyframes": [(0, "car", BOX), (5, "Car", BOX)]}, "'car' and 'Car' look alike"),
        ({"keyframes": [(0, "a", None)]}, "only ever gone"),
        ({"keyframes": [(0, "a", BOX), (0, "a", None)]}, "both has a box and is gone"),
        ({"keyframes": [(0, "a", BOX), (6, "a", None)], "start": 2}, "no box on .* 2 to 5"),
        ({"keyframes": [(0, "a", BOX, "p"), (5, "a", BOX, "q")]}, "two labels, 'p' and 'q'"),
        ({"keyframes": [(0, "a", BOX, "car"), (0, "b", BOX, "Car")]}, "labels .* look alike"),
        ({"box": BOX, "label": "a\nb"}, "label .* control character"),
        ({"box": BOX, "fps": 0}, "frame rate"),
        ({"keyframes": [(0, "a\nb", BOX)]}, "control character"),
        ({"keyframes": ((0, n, BOX) for n in itertools.count())}, f"limit is {MAX_OBJECTS}"),
    ],
)
def test_bad_requests_are_refused_before_any_tracking(tmp_path, arguments, message):
    path = write_video(tmp_path / "clip.mp4", squares(12))
    with pytest.raises(ValueError, match=message):
        track(path, **arguments)


def test_a_stream_that_ends_before_its_keyframe():
    with pytest.raises(ValueError, match="no frame 1000000000000: its 5 frames"):
        list(track(squares(5), BOX, at=10**12))
    with pytest.raises(ValueError, match="it is empty"):
        list(track(iter([]), BOX))
    with pytest.raises(ValueError, match="frame 1 must be an H×W"):
        list(track([*squares(1), None], BOX))
