"""The default tracker's state machine, on made-up candidates."""

from typing import NamedTuple

import pytest

from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided.presence import Decision, Presence, State
from lassotrack.trackers.guided.tuning import TUNING

HERE = Pose.of_box((0, 0, 20, 20))
BESIDE, FAR = HERE + Pose(x=10), HERE + Pose(x=100)
KEEP, REGAIN = TUNING.keep_odds, TUNING.regain_odds


class Seen(NamedTuple):
    odds: float
    pose: Pose


@pytest.mark.parametrize(
    ("lost_for", "seen", "state"),
    [
        (0, Seen(KEEP, HERE), State.HELD),
        (0, Seen(KEEP - 0.01, HERE), State.LOST),
        (0, Seen(REGAIN - 0.01, FAR), State.LOST),
        (0, Seen(REGAIN, FAR), State.HELD),
        (3, Seen(REGAIN - 0.01, HERE), State.LOST),
        (3, Seen(REGAIN, HERE), State.HELD),
    ],
)
def test_keeping_takes_less_than_regaining_or_jumping(lost_for, seen, state):
    assert KEEP < REGAIN
    decision = Presence(lost_for).decide([seen], HERE)
    assert (decision.state, decision.best) == (state, seen)
    assert decision.jump == (state is State.HELD and seen.pose is FAR)


def test_the_nearest_has_a_start_only_while_the_target_is_held():
    held = Seen(REGAIN + 1, HERE)
    slightly, plainly = (Seen(held.odds + TUNING.switch_odds + d, BESIDE) for d in (-0.01, 0.01))
    assert Presence().decide([slightly, held], HERE).best is held
    assert Presence().decide([plainly, held], HERE).best is plainly
    assert Presence(1).decide([slightly, held], HERE).best is slightly


def test_a_jump_that_falls_short_does_not_cost_the_target_that_is_held():
    held = Seen(KEEP, HERE)
    assert Presence().decide([Seen(REGAIN - 0.01, FAR), held], HERE) == (State.HELD, held, False)


def test_lost_frames_are_counted_until_the_target_is_held():
    presence, seen = Presence(), []
    for state in (State.LOST, State.LOST, State.HELD, State.LOST):
        presence.enter(Decision(state, Seen(0, HERE), jump=False))
        seen.append((presence.state, presence.lost_for))
    assert seen == [(State.LOST, 1), (State.LOST, 2), (State.HELD, 0), (State.LOST, 1)]


@pytest.mark.parametrize(("clutter", "state"), [(-5, State.HELD), (-1.5, State.LOST)])
def test_a_weak_newcomer_is_taken_if_it_stays_and_stands_out_from_the_clutter(clutter, state):
    presence, states = Presence(), []
    for odds in [clutter] * 25 + [-1] * 3:
        presence.enter(decision := presence.decide([Seen(odds, HERE)], HERE))
        states.append(decision.state)
    assert states == [State.LOST] * 27 + [state]
