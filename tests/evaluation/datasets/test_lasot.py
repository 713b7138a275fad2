import pytest

from benchmarks import (
    BOX,
    FAR,
    only,
    rows,
    scores,
    write_boxes,
    write_numbered,
    write_text,
)
from lassotrack.evaluation import evaluate


def test_lasot(tmp_path):
    folder = tmp_path / "cat" / "cat-1"
    write_boxes(folder / "groundtruth.txt", rows(4))
    write_text(folder / "full_occlusion.txt", "0,1,0,0")
    write_text(folder / "out_of_view.txt", "0,0,0,1")
    write_numbered(folder / "img", 1, 4)
    sequence = only(tmp_path)
    assert (sequence.benchmark.name, sequence.truth[0, 0]) == ("LaSOT", 5)
    assert sequence.absent.tolist() == [False, True, False, True]
    write_text(folder / "out_of_view.txt", "0,0,0")
    with pytest.raises(ValueError, match="3 labels where 4"):
        only(tmp_path)


def test_lasot_fails_absent_frames(tmp_path):
    labels = {"full_occlusion.txt": "0,1", "out_of_view.txt": "0,0"}
    found = scores(tmp_path, [BOX] * 2, [BOX] * 2, "groundtruth.txt", **labels)
    assert (found["success_rate"], found["precision"]) == (0.5, 0.5)


def lasot_scores(tmp_path, truth, result, hidden=()):
    flags = ",".join(str(int(frame in hidden)) for frame in range(len(truth)))
    labels = {"full_occlusion.txt": flags, "out_of_view.txt": flags.replace("1", "0")}
    return scores(tmp_path, truth, result, "groundtruth.txt", **labels)


def test_normalized_precision_is_in_units_of_the_true_size(tmp_path):
    wide, past_edge = (10, 10, 200, 10), (-1, 10, 200, 10)
    along, across = (41, 10, 200, 10), (10, 12.55, 200, 10)  # off by 0.155 and 0.255
    truth, result = [wide] * 4 + [past_edge], [wide, along, across, wide, FAR]
    found = lasot_scores(tmp_path, truth, result, hidden=[3])
    assert found["normalized_precision_curve"] == [0.4] * 16 + [0.6] * 10 + [0.8] * 25
    assert found["normalized_precision"] == found["sequences"]["s"]["normalized_precision"] == 0.6
    assert "normalized" in str(evaluate(tmp_path / "data", results=tmp_path / "T"))


def test_long_results_are_trimmed_and_short_ones_refused(tmp_path):
    assert lasot_scores(tmp_path, [BOX] * 3, [BOX] * 3 + [FAR] * 2)["success_rate"] == 1
    with pytest.raises(ValueError, match="2 rows, but the run has 3 frames"):
        lasot_scores(tmp_path, [BOX] * 3, [BOX] * 2)


def test_other_benchmarks_refuse_long_results(tmp_path):
    with pytest.raises(ValueError, match="4 rows, but the run has 3 frames"):
        scores(tmp_path, [BOX] * 3, [BOX] * 4)
