import numpy as np

from lassotrack.pipeline import join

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
