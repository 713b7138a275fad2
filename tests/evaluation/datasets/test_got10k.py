import pytest

from benchmarks import (
    BOX,
    FAR,
    Still,
    only,
    scores,
    write_boxes,
    write_numbered,
    write_text,
)
from lassotrack.evaluation import evaluate


def test_got10k_drops_clips_and_pools(tmp_path):
    labels = {"cover.label": "8\n8\n0\n", "meta_info.ini": "resolution: (31, 31)"}
    scores(tmp_path, [BOX] * 3, [BOX, (10, 10, 90, 90), FAR], "groundtruth.txt", **labels)
    labels = {"cover.label": "8\n8\n8\n8\n"}
    found = scores(tmp_path, [BOX] * 4, [FAR] * 4, "groundtruth.txt", name="t", **labels)
    assert (found["ao"], found["sr50"], found["mean_overlap"]) == (0.25, 0.25, 0.5)


def write_got10k(folder, truth):
    write_boxes(folder / "groundtruth.txt", truth)
    write_text(folder / "cover.label", "8\n" * len(truth))
    return folder


@pytest.mark.parametrize("empty", ["0,0,0,0", "nan,nan,nan,nan", ""])
def test_an_empty_row_scores_zero(tmp_path, empty):
    write_got10k(tmp_path / "data/s", [BOX] * 5)
    write_text(tmp_path / "T/s/s_001.txt", "11,11,20,20\n" + f"{empty}\n11,11,20,20\n" * 2)
    found = evaluate(tmp_path / "data", results=tmp_path / "T")["T"]
    assert (found["ao"], found["sr50"], found["precision"]) == (0.5, 0.5, 0.5)


def test_repetitions_are_pooled(tmp_path):
    for name, boxes in {"a": [BOX, FAR, FAR], "b": [BOX]}.items():
        write_got10k(tmp_path / "data" / name, [BOX] * 3)
        write_text(tmp_path / "T" / name / f"{name}_time.txt", "0.1\n" * 3)
        for number, box in enumerate(boxes, start=1):
            write_boxes(tmp_path / "T" / name / f"{name}_{number:03}.txt", [box] * 3)
    found = evaluate(tmp_path / "data", results=tmp_path / "T")["T"]
    assert (found["ao"], found["sequences"]["a"]["mean_overlap"]) == (0.5, 1 / 3)


def test_a_failed_sequence_keeps_its_frames_in_the_average(tmp_path):
    write_got10k(tmp_path / "data/missing", [BOX] * 7)
    found = scores(tmp_path, [BOX] * 3, [BOX] * 3, "groundtruth.txt", **{"cover.label": "8,8,8"})
    assert found["ao"] == 0.25


def test_the_toolkits_copy_holds_no_nan(tmp_path, out):
    class Lost(Still):
        def update(self, frame):
            return None

    write_numbered(write_got10k(tmp_path / "s", [BOX] * 2), 1, 2)
    evaluate(tmp_path / "s", Lost, out=out)
    assert (out / "boxes/Lost/s/s_001.txt").read_text() == "11,11,20,20\n0,0,0,0\n"


@pytest.mark.parametrize(
    "line", ["resolution: (64, 48)", "\ufeff  Resolution = 64x48\r", '"RESOLUTION: (64"," 48)",,']
)
def test_the_resolution_however_it_is_typed(tmp_path, line):
    write_text(write_got10k(tmp_path, [BOX]) / "meta_info.ini", f"{line}\nanno_fps: 10Hz\n")
    assert only(tmp_path).benchmark.image_size == (64, 48)


@pytest.mark.parametrize("line", ["", "resolution: (64)", "resolution: (1,280, 720)"])
def test_a_missing_resolution_is_not_passed_over(tmp_path, line):
    write_text(write_got10k(tmp_path, [BOX]) / "meta_info.ini", f"{line}\nanno_fps: 10Hz\n")
    with pytest.raises(ValueError, match=r"meta_info\.ini needs a line"):
        only(tmp_path)
