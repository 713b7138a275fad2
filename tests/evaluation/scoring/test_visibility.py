import pytest

from benchmarks import (
    BOX,
    FAR,
    NONE,
    scores,
)


def test_the_flag_and_the_overlap_that_it_earns(tmp_path):
    half = (10, 10, 10, 20)
    found = scores(tmp_path, [BOX] * 5 + [NONE] * 2, [BOX, BOX, half, NONE, NONE, BOX, NONE])
    assert found["visible"] == pytest.approx(
        {
            "precision": 2 / 3,
            "recall": 2 / 4,
            "absent_recall": 1 / 2,
            "tracking_precision": 1.5 / 3,
            "tracking_recall": 1.5 / 4,
            "f_score": 3 / 7,
        }
    )


def test_always_visible_and_always_wrong_has_no_f_score(tmp_path):
    found = scores(tmp_path, [BOX] * 10 + [NONE], [FAR] * 11)["visible"]
    assert (found["precision"], found["recall"], found["f_score"]) == (0.9, 1, 0)


def test_the_f_score_is_that_of_the_means_over_sequences(tmp_path):
    scores(tmp_path, [BOX] * 50, [BOX] * 50, name="held")
    found = scores(tmp_path, [BOX, BOX, NONE], [BOX, NONE, NONE], name="silent")["visible"]
    assert (found["tracking_precision"], found["tracking_recall"]) == (1, 0.5)
    assert found["f_score"] == pytest.approx(2 / 3)
