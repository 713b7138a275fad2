import pytest

from benchmarks import (
    BOX,
    FAR,
    NONE,
    scores,
)


def test_a_perfect_run_scores_20_of_21(tmp_path):
    found = scores(tmp_path, [BOX] * 3, [FAR, BOX, BOX])  # the first row becomes the truth
    assert found["auc"] == pytest.approx(20 / 21)
    assert (found["precision"], found["mean_overlap"], found["center_error"]) == (1, 1, 0)
    assert found["fps"] is None
    assert "visible" not in found


def test_rounding_lifts_no_frame_but_the_first_above_an_overlap_of_1(tmp_path):
    boxes = [(0.1, 0.1, 0.2, 0.2)] * 10
    assert scores(tmp_path, boxes, boxes, "groundtruth.txt", 0)["success_curve"][-1] == 0.1


def test_thresholds_are_strict_for_overlap_and_not_for_error(tmp_path):
    half, twenty = (10, 10, 10, 20), (22, 26, 20, 20)
    found = scores(tmp_path, [BOX] * 4, [BOX, half, twenty, FAR])
    assert (found["success_rate"], found["precision"]) == (0.25, 0.75)
    assert found["center_error"] == (0 + 5 + 20 + 90) / 4
    assert found["mean_overlap"] == pytest.approx((1 + 0.5 + 32 / 768) / 4)


def test_a_row_with_no_box_repeats_the_row_before(tmp_path):
    found = scores(tmp_path, [BOX] * 6, [BOX, NONE, FAR, (1, 1, 0, 0), NONE, BOX])
    assert found["success_rate"] == 0.5
