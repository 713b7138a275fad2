"""The list of jumps, collapses and doubts."""

import itertools

import numpy as np
import pytest

from clips import numbered_image, scripted, write_video
from lassotrack.cli import main
from lassotrack.formats.rows import Row
from lassotrack.geometry import iou
from lassotrack.pipeline import Stretch, collapses, sheet, track
from lassotrack.pipeline.review import Review

LENGTH = 60


def at(x, *rest):
    return (float(x), 20.0, 10.0, 10.0, *rest)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(
        tmp_path_factory.mktemp("clip") / "a.mp4", map(numbered_image, range(LENGTH))
    )


@pytest.fixture
def follow(monkeypatch):
    return lambda path: monkeypatch.setattr("lassotrack.trackers.multi.create", scripted(path))


@pytest.fixture
def listed(video, follow):
    def run(path, *keys):
        follow(path)
        return track(video, keyframes=keys).save().stretches

    return run


@pytest.mark.parametrize(
    ("key", "gone", "first", "last"),
    [(0, None, 20, 59), (0, 45, 20, 44), (50, None, 0, 19)],
)
def test_a_leap_in_sure_rows_puts_the_frames_beyond_it_at_stake(listed, key, gone, first, last):
    def path(_, index):
        return at(0 if index < 20 else 40)

    keys = [(key, "a", path(None, key)), *([(gone, "a", None)] if gone else [])]
    assert listed(path, *keys) == [Stretch("a", first, last, jump=40, jump_at=20)]


def test_the_tracker_s_own_jumps_are_listed_once_in_either_direction(listed):
    def path(_, index):
        return at(40 * (index >= 50), 0.99, {10: 8, 50: 43}.get(index, 0))

    assert listed(path, (30, "a", at(0))) == [
        Stretch("a", 0, 10, jump=8, jump_at=11),
        Stretch("a", 50, 59, jump=43, jump_at=50),
    ]


def test_a_jump_reaches_no_further_than_the_keyframes_around_it(listed):
    def path(start, index):
        return at(0, 0.99, 9 * (index == 12)) if start[0] == 0 else at(0, 0.8)

    found = listed(path, (0, "a", at(0)), (30, "a", at(0)))
    assert found == [Stretch("a", 12, 29, jump=9, jump_at=12)]


def test_a_switch_between_the_two_tracks_is_a_jump_with_both_sides_at_stake(listed):
    found = listed(lambda start, _: start[1], (10, "a", at(0)), (41, "a", at(9)))
    assert [s for s in found if s.jump] == [Stretch("a", 11, 40, jump=9, jump_at=26)]


def test_given_boxes_do_not_jump(listed):
    keys = (0, "a", at(0)), (1, "a", at(50)), (9, "a", None), (20, "a", at(5))
    assert listed(lambda start, _: start[1], *keys) == []


@pytest.mark.parametrize("key", [0, 30, 59])
def test_a_steadily_fast_target_jumps_only_where_it_leaves_its_course(listed, key):
    def course(index):
        return 25 * abs(index - key)  # which turns on the keyframe

    assert listed(lambda _, index: at(course(index)), (key, "a", at(0))) == []
    off = listed(lambda _, i: at(course(i) + 70 * ((i < 15) != (key < 15))), (key, "a", at(0)))
    assert [(s.jump_at, s.jump) for s in off] == [(15, 70)]


def test_a_leap_away_and_back_is_two_jumps(listed):
    found = listed(lambda _, index: at(50 * (index == 7)), (0, "a", at(0)))
    assert [(s.jump_at, s.jump) for s in found] == [(7, 50), (8, 50)]


def test_the_order_weighs_frames_and_doubt(listed):
    def path(_, index):
        confidence = 0.65 if 2 <= index < 8 else 0.1 if 15 <= index < 19 else 0.9
        return at(0, confidence, 20 * (index in (30, 58)))

    assert [s.first for s in listed(path, (0, "a", at(0)))] == [30, 15, 2, 58]


def visiting(frames):
    """Each box stays where it was given, but is at 40 on `frames`."""
    return lambda start, index: at(40) if index in frames else start[1]


@pytest.mark.parametrize(
    ("key", "frames", "reported"),
    [(0, range(20, 60), True), (59, range(30), True), (0, range(20, 30), False)],
)
def test_a_collapse_lasts_longer_than_a_crossing(listed, key, frames, reported):
    found = listed(visiting(frames), (key, "a", at(40)), (key, "b", at(49)), (key, "c", at(31)))
    shared = [s for s in found if s.other]
    assert {name for s in shared for name in (s.id, s.other)} == set("abc" * reported)
    assert all((s.first, s.last) == (frames[0], frames[-1]) for s in shared)


def test_boxes_given_on_one_another_collapse_only_after_they_have_parted(listed):
    keys = (25, "rider", at(40)), (25, "horse", at(41))
    assert listed(visiting(()), *keys) == []

    def path(start, index):
        return at(49) if start[1] == at(41) and 30 <= index < 40 else start[1]

    assert listed(path, *keys) == [Stretch("rider", 40, 59, other="horse")]


@pytest.mark.parametrize("keep", [False, True])
def test_a_training_set_says_what_became_of_a_collapse(video, follow, tmp_path, keep):
    follow(visiting(range(20, 60)))
    run = track(video, keyframes=[(0, "a", at(40)), (0, "b", at(49))])
    summary = run.save(tmp_path / "set", format="yolo", every=10, keep_doubtful=keep)
    pictures = sorted(int(path.stem[-6:]) for path in tmp_path.glob("set/images/*"))
    assert pictures == list(range(0, 60 if keep else 20, 10))
    assert summary.left_out == (0 if keep else 4)
    assert f"and 4 {'with' if keep else 'on which'} two boxes" in summary.notes[0]


@pytest.mark.parametrize("extent", [(400, 200), (200, 400)])
def test_the_search_for_neighbours_finds_what_comparing_all_pairs_does(extent):
    random = np.random.default_rng(0)
    boxes = np.hstack([random.uniform(0, extent, (400, 2)), random.uniform(5, 60, (400, 2))])
    overlaps = iou(boxes[:, None], boxes) - np.eye(400)
    expected = {
        tuple(sorted((a, row.argmax()))) for a, row in enumerate(overlaps) if max(row) >= 0.4
    }
    everyone = np.ones(400, bool)
    assert set(collapses._closest(boxes, everyone, everyone)) == expected != set()


def test_a_heap_of_boxes_names_each_without_listing_every_pair():
    review, names = Review(), list(map(str, range(300)))
    for frame in range(20):
        boxes = (at(0 if frame else 10 * int(name)) for name in names)
        review.add(
            [Row(frame, 0, n, b, 0.9, True, None) for n, b in zip(names, boxes, strict=True)]
        )
    pairs = [(s.id, s.other) for s in review.finish() if s.other]
    assert len(pairs) < len(names)
    assert set(itertools.chain(*pairs)) == set(names)


def test_the_command_names_jumps_and_collapses_on_sure_frames(video, follow, capsys):
    follow(visiting(range(20, 60)))
    assert main(["track", str(video), "--box", "40,20,10,10", "--box", "70,20,10,10"]) == 0
    assert capsys.readouterr().err.splitlines()[2:] == [
        "  1 and 2: frames 20-59 with both boxes on one thing",
        "  2: frames 20-59 depend on a jump of 30 px between frames 19 and 20",
    ]


def test_the_sheet_gives_its_room_to_the_first_stretches():
    rows = np.column_stack([np.arange(1000), np.ones((1000, 6))])
    stretches = [Stretch("a", 900, 999, jump=50, jump_at=900), Stretch("a", 100, 500)]
    chosen = sheet._chosen(rows, [*stretches, Stretch("a", 520, 880)], room=12)
    assert {899, 900, 906, 97, 300, 506} <= set(chosen)
    assert 906 in sheet._views(range(1000), stretches)
