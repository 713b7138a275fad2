import json
import re
import time

import numpy as np
import pytest

import lassotrack
from benchmarks import Jitter, Still, square_truth, write_boxes, write_images, write_otb, write_text
from clips import SquareTracker, squares
from lassotrack.evaluation import Method, evaluate
from lassotrack.evaluation.datasets.clips import Clip
from lassotrack.evaluation.running import store


@pytest.fixture
def data(tmp_path):
    return write_otb(tmp_path / "data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


class Pairs(SquareTracker):
    def update(self, frame):
        result = super().update(frame)
        return result.visible, result.box


class Nones(SquareTracker):
    def update(self, frame):
        result = super().update(frame)
        return np.array(result.box) if result.visible else None


@pytest.mark.parametrize("tracker", [SquareTracker, SquareTracker(), Pairs, Nones])
def test_any_tracker(tmp_path, tracker):
    found = evaluate(write_otb(tmp_path, "a", hidden=(4, 5, 6)), {"mine": tracker})["mine"]
    assert (found["success_rate"], found["visible"]["f_score"]) == (0.75, 1)
    assert found["visible"]["absent_recall"] == 1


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


def test_seeds_give_a_mean_and_spread(data, out):
    found = evaluate(data, Jitter, seeds=[3, 4, 5], out=out)["Jitter"]
    alone = [evaluate(data, Jitter, seeds=[seed])["Jitter"]["auc"] for seed in (3, 4, 5)]
    assert found["auc"] == pytest.approx(np.mean(alone))
    assert found["std"]["auc"] == pytest.approx(np.std(alone, ddof=1))
    assert found["std"]["auc"] > 0
    assert (out / "boxes/Jitter/seed-5/a.txt").exists()


def test_speed_is_all_frames_over_the_time_inside_the_tracker(tmp_path, monkeypatch):
    clock = [0.0]
    frames = Clip.frames

    def slow_frames(*args):
        for frame in frames(*args):
            clock[0] += 100
            yield frame

    class Timed(Still):
        def init(self, frame, box):
            clock[0] += 2
            self.box = box

        def update(self, frame):
            clock[0] += 0.5
            return self.box

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(Clip, "frames", slow_frames)
    write_otb(tmp_path, "a", count=3)
    write_otb(tmp_path, "b", count=9)
    assert evaluate(tmp_path, Timed)["Timed"]["fps"] == 12 / 9


@pytest.mark.parametrize(
    ("file", "reason"), [("groundtruth_rect.txt", "line 1"), ("img/0005.png", "0005.png")]
)
def test_a_broken_sequence_scores_zero_and_costs_no_other(data, out, file, reason):
    write_text(data / "b" / file, "1,2,3")
    report = evaluate(data, SquareTracker, out=out)
    found = report["SquareTracker"]
    assert reason in found["failed"]["b"]
    assert found["auc"] == pytest.approx(2 / 3 * 20 / 21)
    assert found["completed"]["auc"] == pytest.approx(20 / 21)
    assert found["center_error"] is None
    assert "FAILED" in str(report)
    assert "FAILED" in (out / "report.html").read_text()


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


def test_total_failure_keeps_the_earlier_report(data, out):
    class Wrong(Still):
        def update(self, frame):
            return 1, 2, 3

    evaluate(data, Still, out=out)
    before = (out / "summary.json").read_text()
    with pytest.raises(ValueError, match=r"Wrong on a: frame 1: update returned \(1, 2, 3\)"):
        evaluate(data, Wrong, out=out)
    assert (out / "summary.json").read_text() == before


def test_resuming_reuses_only_what_is_the_same(data, out, monkeypatch):
    made = []

    def factory():
        made.append(1)
        if len(made) == interrupt_at:
            raise KeyboardInterrupt
        return Still()

    def runs(version="1", **settings):
        made.clear()
        evaluate(data, Method("t", factory, version), out=out, **settings)
        return len(made)

    interrupt_at = 3
    with pytest.raises(KeyboardInterrupt):
        runs()
    interrupt_at = None
    assert [runs(), runs()] == [1, 0]
    next((out / "runs").iterdir()).write_bytes(b"PK\x03\x04 damaged")
    assert runs() == 1
    assert [runs("2"), runs(seeds=[1]), runs(max_frames=5), runs(None), runs(None)] == [3] * 5
    write_images(data / "a/img", squares(1, lanes=2))
    assert runs() == 1
    monkeypatch.setattr(lassotrack, "__version__", "99")
    assert runs() == 3
    monkeypatch.setattr(store, "code_digest", lambda *suffixes: "rebuilt")
    assert runs() == 3


def test_report_shows_failures_and_keeps_names_as_text(tmp_path, out):
    data = write_otb(tmp_path / "data", ["<i>"], count=30)
    write_text(data / "<i>/attributes.txt", "<u>, occ")
    report = evaluate(data, {"<script>": Still}, out=out)
    page = (out / "report.html").read_text()
    assert "fails at frame 14" in page  # 16 px wide, moving 1 px a frame: 2/30 < 0.1
    assert "data:image/jpeg;base64," in page
    assert not re.search(r'<script|<i>|<u>|(href|src)="(?!#|data:)', page)
    assert list(report["<script>"]["attributes"]) == ["<u>", "OCC"]
    assert "lassotrack[plot]" in str(report)
    assert not (out / "plots").exists()


def test_plots(data, out, plots):
    write_text(data / "a/attributes.txt", "OCC")
    evaluate(data, {r"_$\bad$": Still}, out=out)
    assert len(list((out / "plots").iterdir())) == 8
    assert (out / "plots/success-by-attribute.png").read_bytes().startswith(b"\x89PNG")


def test_output_never_replaces_the_results_being_read(data, out):
    evaluate(data, Still, out=out)
    with pytest.raises(ValueError, match="would overwrite"):
        evaluate(data, Still, results={"old": out / "boxes/Still"}, out=out)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": {"a:b": Still, "A/b": Still}}, "its own name"),
        ({"protocol": "vot"}, "protocol"),
        ({"seeds": []}, "seeds"),
        ({"jobs": 0}, "jobs"),
        ({"jobs": 2, "executor": object()}, "only one"),
        ({"max_frames": 1}, "max_frames"),
        ({"results": "nowhere"}, "not a folder"),
    ],
)
def test_bad_settings(data, settings, message):
    with pytest.raises(ValueError, match=message):
        evaluate(data, **{"methods": Still, **settings})
