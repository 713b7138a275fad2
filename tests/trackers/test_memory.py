"""When the earlier models may take the track from what is being followed."""

from types import SimpleNamespace

import pytest

from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.memory import Memory
from lassotrack.trackers.guided.presence import Decision, State

HERE, THERE = Pose.of_box((0, 0, 20, 20)), Pose.of_box((100, 0, 20, 20))


def candidate(pose, odds, response=0.3):
    return SimpleNamespace(
        pose=pose, odds=odds, response=response, recalled_response=0.2, is_near=True, offset=0
    )


def recalled(memory, other):
    """The earlier models find `other` in any window but that of the thing followed."""
    followed = candidate(HERE, -4)
    observer = SimpleNamespace(
        expected=HERE, look=lambda pose, _: [other if pose.apart(HERE) else followed]
    )
    search = SimpleNamespace(
        observer=observer, for_target=lambda *_: [THERE], for_recall=lambda *_: THERE
    )
    return memory.recall(search, 3, Decision(State.HELD, followed, False), [followed])


@pytest.mark.parametrize(
    ("earlier_odds", "taken"), [([-3, -3, -3], True), ([2, 2, -3], False), ([9, -3, -3, -3], True)]
)
def test_after_a_long_loss_a_rival_must_beat_the_mean_of_what_is_followed(earlier_odds, taken):
    memory = Memory(HERE, doubted_for=30, missed_for=20, odds=earlier_odds, followed_for=3)
    other = candidate(THERE, -1)
    assert (recalled(memory, other) is other) == taken


@pytest.mark.parametrize(("response", "taken"), [(0.3, False), (0.9, True)])
def test_a_track_that_was_never_lost_yields_only_to_the_target_s_pattern(response, taken):
    memory = Memory(HERE, doubted_for=30, odds=[-4], followed_for=30)
    other = candidate(THERE, 1, response)
    assert (recalled(memory, other) is other) == taken


def test_a_jump_or_a_loss_starts_the_count_of_what_is_followed_again():
    memory, counts = Memory(HERE), []
    for state, jump in ("held", 0), ("held", 0), ("held", 1), ("lost", 0), ("held", 0):
        memory.weigh(None, Decision(State(state), candidate(HERE, len(counts)), jump))
        counts.append(memory.followed_odds)
    assert counts == [[0], [0, 1], [2], [3], [4]]
