"""Jumps beside fast motion and losses. test_review.py has the frames that depend on them."""

import pytest

from lassotrack.formats.rows import Row
from lassotrack.pipeline import track
from lassotrack.pipeline.jumps import Jumps
from scenes import Scene

both_ways = pytest.mark.parametrize("backward", [False, True])


def listed(places, backward, reported, lost=()):
    """The jumps of a 12 px box, as (step, distance). Places and steps are in the order of tracking,
    from a keyframe; step n ends on place n."""
    end, rows = len(places) - 1, []
    for n, place in enumerate(map(complex, places)):
        box, held = (place.real, place.imag, 12, 12), n not in lost
        state = {"keyframe": not n, "jump": reported.get(n, 0), "backward": backward and n > 0}
        rows.append(Row(end - n if backward else n, 0, "a", box, 0.9 * held, held, None, **state))
    first, *others = rows[::-1] if backward else rows
    jumps = Jumps(first)
    for row in others:
        jumps.add(row)
    found = jumps.finish()
    for s in found:
        assert (s.first, s.last) == ((0, s.jump_at - 1) if backward else (s.jump_at, end))
    return sorted((end + 1 - s.jump_at if backward else s.jump_at, round(s.jump)) for s in found)


@both_ways
@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([0] * 5 + [80] * 7, [(5, 80)]),
        ([0] * 8 + [80] * 4, [(8, 80)]),  # as the tracker takes it up
        ([0] * 3 + [80] * 9, [(3, 80)]),  # as it is lost
        ([0] * 4 + [300j] * 2 + [80] * 6, [(6, 310)]),  # after a wrong guess
        ([0] * 5 + [73] * 3 + [80] * 4, [(5, 73)]),
        ([0, 0, 0, 13, 27, 40, 53, 67, 80, 80, 80, 80], [(8, 80)]),  # no row leaps
    ],
)
def test_a_jump_that_ends_a_loss_is_listed_once_where_the_rows_leap(backward, places, expected):
    assert listed(places, backward, {8: 80}, lost=range(3, 8)) == expected


@both_ways
def test_each_loss_has_its_own_jump(backward):
    places = [0] * 3 + [80] * 5 + [30] * 5
    assert listed(places, backward, {5: 80, 10: 50}, lost=range(2, 10)) == [(3, 80), (8, 50)]


def thrown(across, gravity):
    return [complex(across * n, gravity * (n - 5.5) ** 2 / 2) for n in range(11)]


@both_ways
@pytest.mark.parametrize(("across", "gravity"), [(40, 8), (40, 20), (0, 20)])
def test_a_thrown_ball_does_not_jump_however_it_surprises_the_tracker(backward, across, gravity):
    places = thrown(across, gravity)
    reported = dict.fromkeys(range(11), gravity * (gravity > 14)) | {1: abs(places[1] - places[0])}
    assert listed(places, backward, reported | {0: 0}) == []
    assert listed([places[0]] * 3 + places, backward, {4: reported[1]}) == []  # from rest


@both_ways
@pytest.mark.parametrize("step", [1, 3, 5, 10])
@pytest.mark.parametrize("reported", [0, 50])
def test_a_thrown_ball_s_box_that_leaves_it_does_jump(backward, step, reported):
    places = thrown(40, 8)
    beside = places[:step] + [place + 50 for place in places[step:]]
    assert listed(beside, backward, {step: reported}) == [(step, pytest.approx(50, abs=1))]


@both_ways
@pytest.mark.parametrize("short", [20, 40])
def test_a_fast_box_that_stops_on_something_in_its_way_does_jump(backward, short):
    places = [0, 40, 80, 120] + [160 - short] * 4
    assert listed(places, backward, {4: short}) == [(4, short)]


@both_ways
@pytest.mark.parametrize("frames", [1, 2, 3])
def test_a_short_visit_elsewhere_is_no_acceleration(backward, frames):
    places = [0] * 4 + [50] * frames + [0] * 4
    assert listed(places, backward, {}) == [(4, 50), (4 + frames, 50)]


@pytest.mark.parametrize("keys", [[0], [12], [6], [0, 12], [0, 5, 12]])
def test_the_default_tracker_follows_a_thrown_ball_without_a_jump(keys):
    scene = Scene(0, (640, 360), noise=1)
    scene.ground, scene.target[:] = scene.ground / 4, (120, 240, 230)
    truth = [(30 + 45 * i, 300 - 50 * i + 4 * i * i, 12, 12) for i in range(13)]
    run = track(map(scene.draw, truth), keyframes=[(n, "a", truth[n]) for n in keys], threads=1)
    assert run.save().stretches == []
