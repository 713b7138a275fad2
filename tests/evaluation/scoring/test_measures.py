import numpy as np
import pytest

from benchmarks import write_boxes, write_text
from lassotrack.evaluation import evaluate, paired_bootstrap
from lassotrack.evaluation.scoring.failures import failure_starts

BOX, FAR, NONE = (10, 10, 20, 20), (100, 10, 20, 20), (np.nan,) * 4


def scores(tmp_path, truth, result, file="groundtruth_rect.txt", origin=1, name="s", **labels):
    write_boxes(tmp_path / "data" / name / file, truth, origin)
    write_boxes(tmp_path / "T" / f"{name}.txt", result, origin)
    for label, text in labels.items():
        write_text(tmp_path / "data" / name / label, text)
    return evaluate(tmp_path / "data", results=tmp_path / "T")["T"]


def test_a_perfect_run_scores_20_of_21(tmp_path):
    found = scores(tmp_path, [BOX] * 3, [FAR, BOX, BOX])  # the first row becomes the truth
    assert found["auc"] == pytest.approx(20 / 21)
    assert (found["precision"], found["mean_overlap"], found["center_error"]) == (1, 1, 0)
    assert found["fps"] is None
    assert "visible" not in found


def test_thresholds_are_strict_for_overlap_and_not_for_error(tmp_path):
    half, twenty = (10, 10, 10, 20), (22, 26, 20, 20)
    found = scores(tmp_path, [BOX] * 4, [BOX, half, twenty, FAR])
    assert (found["success_rate"], found["precision"]) == (0.25, 0.75)
    assert found["center_error"] == (0 + 5 + 20 + 90) / 4
    assert found["mean_overlap"] == pytest.approx((1 + 0.5 + 32 / 768) / 4)


def test_a_row_with_no_box_repeats_the_row_before(tmp_path):
    found = scores(tmp_path, [BOX] * 6, [BOX, NONE, FAR, (1, 1, 0, 0), NONE, BOX])
    assert found["success_rate"] == 0.5


@pytest.mark.parametrize("void", [NONE, (-1, 10, 20, 20)])
def test_void_truth_fails_success_and_passes_precision(tmp_path, void):
    found = scores(tmp_path, [BOX, void], [BOX, FAR])
    assert (found["success_rate"], found["precision"], found["center_error"]) == (0.5, 1, 0)


@pytest.mark.parametrize(("file", "origin"), [("groundtruth_rect.txt", 1), ("groundtruth.txt", 0)])
def test_a_box_on_the_first_pixel_is_valid(tmp_path, file, origin):
    edge = [(0, 0, 20, 20)] * 2
    assert scores(tmp_path, edge, edge, file, origin)["success_rate"] == 1


def test_lasot_fails_absent_frames(tmp_path):
    labels = {"full_occlusion.txt": "0,1", "out_of_view.txt": "0,0"}
    found = scores(tmp_path, [BOX] * 2, [BOX] * 2, "groundtruth.txt", **labels)
    assert (found["success_rate"], found["precision"]) == (0.5, 0.5)


def test_got10k_drops_clips_and_pools(tmp_path):
    labels = {"cover.label": "8\n8\n0\n", "meta_info.ini": "resolution: (31, 31)"}
    scores(tmp_path, [BOX] * 3, [BOX, (10, 10, 90, 90), FAR], "groundtruth.txt", **labels)
    labels = {"cover.label": "8\n8\n8\n8\n"}
    found = scores(tmp_path, [BOX] * 4, [FAR] * 4, "groundtruth.txt", name="t", **labels)
    assert (found["ao"], found["sr50"], found["mean_overlap"]) == (0.25, 0.25, 0.5)


def test_visibility(tmp_path):
    found = scores(tmp_path, [BOX] * 5 + [NONE] * 2, [BOX, BOX, BOX, NONE, NONE, BOX, NONE])
    expected = {"precision": 2 / 3, "recall": 0.5, "f_score": 4 / 7, "absent_recall": 0.5}
    assert found["visible"] == pytest.approx(expected)


def test_bootstrap_pairs_sequences():
    random = np.random.default_rng(0)
    difficulty, gain = random.uniform(0, 0.8, 100), random.normal(0.02, 0.01, 100)
    found = paired_bootstrap(difficulty + gain, difficulty)
    margin = 1.96 * gain.std() / 10
    assert (found.low, found.high) == pytest.approx(gain.mean() + np.r_[-margin, margin], abs=2e-4)
    assert paired_bootstrap([1, 1], [0, 0.5]).low is None
    with pytest.raises(ValueError, match="equally long"):
        paired_bootstrap([1, 2], [1])


def test_a_failure_is_a_lasting_loss():
    blip, loss, flicker = [0] * 4, [0, 0, np.nan, 0, 0, 0], [0.2, *[0] * 6]
    overlaps = np.array([1, *blip, 1, *loss, *flicker, 0.8, 0, 0])
    assert failure_starts(overlaps) == [6, 20]
