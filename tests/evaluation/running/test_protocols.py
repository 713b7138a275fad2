import numpy as np
import pytest

from lassotrack.evaluation.datasets.otb import OTB
from lassotrack.evaluation.datasets.sequence import Sequence
from lassotrack.evaluation.running.protocols import plan_trials


def still(count, box=(99, 49, 25, 40), **labels):
    return Sequence(OTB, np.tile(np.array(box, float), (count, 1)), None, **labels)


def test_ope_starts_on_the_first_box():
    sequence = still(9)
    sequence.truth[:2] = np.nan
    (trial,) = plan_trials(sequence, "ope", max_frames=6)
    assert (trial.start, trial.stop) == (2, 6)


def test_tre_starts_as_the_toolkit_spaces_them():
    # 120 frames leave E = 101 starts: floor(1 : 101/19 : 101) and 101, counted from 1.
    expected = [1, 6, 11, 16, 22, 27, 32, 38, 43, 48, 54, 59, 64, 70, 75, 80, 86, 91, 96, 101]
    trials = plan_trials(still(120), "tre")
    assert [trial.start + 1 for trial in trials] == expected
    assert {trial.stop for trial in trials} == {120}


def test_tre_avoids_hidden_and_void_frames():
    sequence = still(120, no_start=np.arange(120) < 30)
    sequence.truth[60:105] = np.nan
    starts = [trial.start for trial in plan_trials(sequence, "tre")]
    assert (len(starts), starts[0], starts[-1]) == (20, 30, 59)
    with pytest.raises(ValueError, match="20 frames left"):
        plan_trials(still(19), "tre")


def test_sre_boxes_round_as_in_matlab():
    boxes = {t.label: t.first_box(480, 640) for t in plan_trials(still(3), "sre")}
    assert boxes == {
        "sre-left": (96, 49, 25, 40),
        "sre-right": (102, 49, 25, 40),
        "sre-up": (99, 45, 25, 40),
        "sre-down": (99, 53, 25, 40),
        "sre-top-left": (97, 45, 27, 44),
        "sre-top-right": (99, 45, 28, 44),
        "sre-bottom-left": (97, 49, 27, 44),
        "sre-bottom-right": (99, 49, 28, 44),
        "sre-scale-0.8": (102, 53, 20, 32),
        "sre-scale-0.9": (100, 51, 23, 36),
        "sre-scale-1.1": (98, 47, 28, 44),
        "sre-scale-1.2": (97, 45, 30, 48),
    }


def test_sre_boxes_stay_in_the_image():
    for trial in plan_trials(still(3, box=(0, 0, 40, 30)), "sre"):
        x, y, w, h = trial.first_box(30, 40)
        assert 0 <= x < x + w <= 40
        assert 0 <= y < y + h <= 30
