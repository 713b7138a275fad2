import json

import pytest

from benchmarks import (
    Jitter,
    Still,
    boxes_decide,
    square_truth,
    write_boxes,
    write_images,
    write_otb,
    write_text,
)
from clips import SquareTracker, squares
from lassotrack.evaluation import evaluate


@pytest.mark.parametrize(("protocol", "files"), [("ope", 1), ("tre", 20), ("sre", 12)])
def test_written_boxes_score_the_same(tmp_path, out, protocol, files):
    data = write_otb(tmp_path / "data", "a", count=40)
    ran = evaluate(data, Jitter, protocol=protocol, out=out)
    assert json.loads((out / "summary.json").read_text()) == ran.summary
    assert len(list((out / "boxes/Jitter").iterdir())) == files
    read = evaluate(data, results=out / "boxes/Jitter", protocol=protocol)
    assert read["Jitter"]["success_curve"] == ran["Jitter"]["success_curve"]
    assert 0.3 < ran["Jitter"]["auc"] < 0.9


def test_boxes_are_written_in_the_benchmarks_form(tmp_path, out):
    data = write_otb(tmp_path / "data", "a")
    for name, origin in (("vot", 0), ("got", 1)):
        write_images(data / name, squares(12))
        write_boxes(data / name / "groundtruth.txt", square_truth(12), origin)
    write_text(data / "got/cover.label", "8\n" * 12)
    evaluate(data, {"../t": SquareTracker}, out=out)
    (boxes,) = (out / "boxes").iterdir()
    assert (boxes / "a.txt").read_text() == (data / "a/groundtruth_rect.txt").read_text()
    assert (boxes / "vot.txt").read_text() == (data / "vot/groundtruth.txt").read_text()
    assert (boxes / "got/got_001.txt").read_text() == (data / "got/groundtruth.txt").read_text()


def test_a_failed_run_sets_its_earlier_boxes_aside(data, out):
    evaluate(data, Still, out=out)
    write_text(data / "b/img/0005.png", "damaged")
    evaluate(data, Still, out=out)
    assert sorted(p.name for p in (out / "boxes/Still").iterdir()) == [
        "a.txt",
        "b.earlier",
        "c.txt",
    ]


def test_result_files_that_are_missing_or_short(data, tmp_path):
    write_boxes(tmp_path / "T/A.TXT", square_truth(12))
    write_boxes(tmp_path / "T/b.txt", square_truth(11))
    failed = evaluate(data, results=tmp_path / "T")["T"]["failed"]
    assert list(failed) == ["b", "c"]
    assert "11 rows, but the run has 12 frames" in failed["b"]


class Doubtful(Jitter):
    """Always gives a box, and says that it is a guess when the square is gone."""

    def update(self, frame):
        return frame.max() > 100, super().update(frame)


@pytest.mark.parametrize(
    "settings",
    [{}, {"protocol": "sre"}, {"protocol": "tre"}, {"max_frames": 9}, {"seeds": [2, 10]}],
)
def test_the_boxes_folder_gives_the_same_summary(tmp_path, out, settings):
    data = write_otb(tmp_path / "data", "a", count=22, hidden=(0, 5, 6))
    ran = evaluate(data, [Doubtful, Still], out=out, **settings)
    assert ran["Doubtful"]["visible"]["absent_recall"] == 1
    read = evaluate(data, results=out / "boxes", **settings)
    assert boxes_decide(read.summary) == pytest.approx(boxes_decide(ran.summary))
    named = evaluate(data, results={"old": out / "boxes/Doubtful"}, **settings)
    assert named["old"]["visible"] == read["Doubtful"]["visible"]


def test_flags_do_not_outlive_their_boxes(tmp_path, out):
    data = write_otb(tmp_path / "data", "a", hidden=(5, 6))
    evaluate(data, {"T": Doubtful}, out=out)
    evaluate(data, {"T": Still}, out=out)
    assert evaluate(data, results=out / "boxes/T")["T"]["visible"]["absent_recall"] == 0


def test_seed_folders_that_are_passed_over_are_named(data, out):
    evaluate(data, Jitter, seeds=[0, 1], out=out)
    ran = evaluate(data, Jitter, seeds=[2], out=out)
    read = evaluate(data, results=out / "boxes")
    assert read["Jitter"]["auc"] == ran["Jitter"]["auc"]
    assert "not its seed-N folders" in read.notes[0]
