import numpy as np
import pytest

from lassotrack.pipeline import join, track
from scenes import Scene, centred

LENGTH = 20
TRUE_X = 5.0 * np.arange(LENGTH + 2)
FIRST, LAST = (TRUE_X[0], 0, 40, 40), (TRUE_X[-1], 0, 40, 40)


def trail(offsets=0.0, confidence=0.9):
    """A track that is `offsets` below the truth, and lost where its confidence is under 0.5."""
    states = np.array(
        [join.given((x, y, 40, 40)) for x, y in np.broadcast(TRUE_X[1:-1], offsets)],
    )
    states[:, join.CONFIDENCE] = confidence
    states[:, join.VISIBLE] = states[:, join.CONFIDENCE] >= 0.5
    return states


def errors(forward, backward):
    joined = join.join(FIRST, forward, backward, LAST)
    np.testing.assert_allclose(joined[:, 0], TRUE_X[1:-1])
    return joined[:, 1], joined


def test_a_correction_overrules_a_confident_drift():
    drifted = trail(np.where(np.arange(LENGTH) < 6, 0, 200), confidence=0.99)
    error, _ = errors(drifted, trail(confidence=0.75))
    assert not error.any()


def test_the_switch_is_where_the_tracks_lost_confidence():
    frames = np.arange(LENGTH)
    confidence = np.where(frames == 4, 0.5, 0.95)
    forward = trail(np.where(frames > 4, 200, 0), confidence)
    backward = trail(np.where(frames < 4, -200, 0), confidence)
    error, _ = errors(forward, backward)
    assert not error.any()


def test_slow_drifts_are_blended_and_meet_both_keyframes():
    error, _ = errors(trail(np.linspace(0, 10, LENGTH)), trail(np.linspace(10, 0, LENGTH)))
    assert max(error[0], error[-1]) < 1
    assert np.abs(np.diff(error)).max() < 1.5


def test_a_gap_lost_from_both_ends_is_interpolated_and_stays_lost():
    gap = (np.arange(LENGTH) >= 8) & (np.arange(LENGTH) < 13)
    error, joined = errors(*(trail(side * gap, np.where(gap, 0.1, 0.9)) for side in (90, -90)))
    assert not error.any()
    assert np.array_equal(joined[:, join.VISIBLE], ~gap)


def test_tracks_that_disagree_are_doubtful_in_the_middle():
    _, joined = errors(trail(np.linspace(0, 900, LENGTH)), trail(np.linspace(-900, 0, LENGTH)))
    assert joined[LENGTH // 2, join.CONFIDENCE] < 0.7 < joined[0, join.CONFIDENCE]


def turning(degrees, sides=(60, 24), start=0):
    """The true rows of a target that turns steadily, both keyframes included. Their corners begin
    `start` places on, as do those of a track that began on the turned target."""
    spokes = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    spokes = (spokes.real * sides[0] + 1j * spokes.imag * sides[1]) / 2
    rows = []
    for x, angle in zip(TRUE_X, np.radians(np.linspace(0, degrees, LENGTH + 2)), strict=True):
        corners = np.roll(x + spokes * np.exp(1j * angle), start).view(float).reshape(4, 2)
        rows.append(join.given((*corners.min(axis=0), *np.ptp(corners, axis=0))))
        rows[-1][join.CORNERS] = corners.ravel()
    return np.array(rows)


def lost_on(rows, frames):
    rows[frames, join.CONFIDENCE], rows[frames, join.VISIBLE] = 0.1, 0
    return rows


def joined_whole(forward, backward):
    return join.join(forward[0, join.BOX], forward[1:-1], backward[1:-1], backward[-1, join.BOX])


@pytest.mark.parametrize("sides", [(60, 24), (40, 40)])
@pytest.mark.parametrize("degrees", [180, -180, 90, 270, 360])
@pytest.mark.parametrize(
    ("forward_lost", "backward_lost"),
    [([], []), (range(9, 13), range(9, 13)), (range(5, 21), []), ([20], range(1, 21))],
)
def test_a_target_that_turns_keeps_its_true_corners(degrees, sides, forward_lost, backward_lost):
    forward = lost_on(turning(degrees, sides), forward_lost)
    backward = lost_on(turning(degrees, sides, degrees // 90), backward_lost)
    found, truth = joined_whole(forward, backward), turning(degrees, sides)[1:-1]
    np.testing.assert_allclose(found[:, : join.CONFIDENCE], truth[:, : join.CONFIDENCE], atol=1e-9)


def test_a_turn_made_while_hidden_does_not_shrink_the_corners():
    forward = lost_on(turning(180), range(2, 20))
    backward = lost_on(turning(180, start=2), range(2, 20))
    found = joined_whole(forward, backward)[:, join.CORNERS]
    np.testing.assert_allclose(found, turning(180)[1:-1, join.CORNERS], atol=1e-9)


def test_tracks_that_differ_in_angle_give_a_rectangle_that_fits_its_box():
    found = joined_whole(turning(180, (40, 40)), turning(0, (40, 40)))
    corners = found[:, join.CORNERS].reshape(-1, 4, 2)
    np.testing.assert_allclose(corners.min(axis=1), found[:, :2], atol=1e-9)
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    np.testing.assert_allclose(sides, sides[:, :1].repeat(4, axis=1))
    assert sides.min() > 30


def test_the_default_tracker_s_corners_follow_a_half_turn_between_keyframes():
    scene, box, degrees = Scene(noise=1), centred(160, 120, 70, 36), np.linspace(0, 180, 61)
    frames = [scene.draw(box, angle) for angle in degrees]
    rows = track(frames, keyframes=[(0, "a", box), (60, "a", box)], threads=1)
    found = np.array([complex(*row.corners[0]) for row in rows])
    truth = 160 + 120j - (35 + 18j) * np.exp(1j * np.radians(degrees))
    assert abs(found - truth)[:-1].max() < 6
