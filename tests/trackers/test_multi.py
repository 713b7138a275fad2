import pickle
import subprocess
import sys

import numpy as np
import pytest

from clips import square_box, squares
from lassotrack import MultiTracker
from lassotrack.trackers import create, multi

LANES = 20
FRAMES = list(squares(5, lanes=LANES, size=(96, 24 * LANES + 16)))


def alone(lane, first, last):
    tracker = create(seed=3)
    tracker.init(FRAMES[first], square_box(first, lane))
    return [tracker.update(frame).box for frame in FRAMES[first + 1 : last + 1]]


def test_objects_come_and_go_without_disturbing_each_other():
    group, tracks = MultiTracker(seed=3, threads=4), {}
    ids = [group.add(FRAMES[0], square_box(0, lane)) for lane in range(LANES - 1)]
    assert ids == list(range(1, LANES))
    for index, frame in enumerate(FRAMES[1:], 1):
        for id, result in group.update(frame).items():
            tracks.setdefault(id, []).append(result.box)
        if index == 2:
            group.remove(1)
            assert group.add(frame, square_box(2, LANES - 1)) == LANES  # 1 is not used again
            group = pickle.loads(pickle.dumps(group))
    assert group.ids == list(range(2, LANES + 1))
    assert tracks[1] == alone(0, 0, 2)
    assert tracks[7] == alone(6, 0, 4)
    assert tracks[LANES] == alone(LANES - 1, 2, 4)


def test_mistakes_leave_the_group_as_it_was(monkeypatch):
    monkeypatch.setattr(multi, "MAX_OBJECTS", 2)
    group = MultiTracker()
    assert group.update(FRAMES[0]) == {}
    group.add(FRAMES[0], square_box(0), "a")
    with pytest.raises(ValueError, match="already is an object 'a'"):
        group.add(FRAMES[0], square_box(0), "a")
    with pytest.raises(ValueError, match="box"):
        group.add(FRAMES[0], (0, 0, -1, 5), "b")
    with pytest.raises(KeyError, match="no object 'b'"):
        group.remove("b")
    group.add(FRAMES[0], square_box(0, 1), "b")
    with pytest.raises(ValueError, match="limit is 2"):
        group.add(FRAMES[0], square_box(0, 2))
    assert list(group.update(FRAMES[1])) == ["a", "b"]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_frame_that_is_refused_for_one_object_changes_none(threads):
    group, lanes = MultiTracker(seed=3, threads=threads), (0, LANES - 1)
    for lane in lanes:
        group.add(FRAMES[0], square_box(0, lane), lane)
    spoilt = FRAMES[3] / 255
    x, y = map(int, square_box(0, lanes[1])[:2])
    spoilt[y + 2, x + 2] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        group.update(spoilt)
    results = [group.update(frame) for frame in FRAMES[1:]]
    for lane in lanes:
        assert [each[lane].box for each in results] == alone(lane, 0, 4)


def test_tracking_arrays_loads_no_video_library():
    program = """
import sys, numpy
from lassotrack.pipeline import track
frames = numpy.random.default_rng(0).random((3, 40, 40))
print(len(list(track(frames, (8, 8, 16, 16), at=1))), {"av", "cv2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3 set()\n"
