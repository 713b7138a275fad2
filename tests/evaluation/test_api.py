import numpy as np
import pytest

from benchmarks import (
    Jitter,
    Still,
    write_text,
)
from clips import SquareTracker
from lassotrack.evaluation import evaluate


def test_seeds_give_a_mean_and_spread(data, out):
    found = evaluate(data, Jitter, seeds=[3, 4, 5], out=out)["Jitter"]
    alone = [evaluate(data, Jitter, seeds=[seed])["Jitter"]["auc"] for seed in (3, 4, 5)]
    assert found["auc"] == pytest.approx(np.mean(alone))
    assert found["std"]["auc"] == pytest.approx(np.std(alone, ddof=1))
    assert found["std"]["auc"] > 0
    assert (out / "boxes/Jitter/seed-5/a.txt").exists()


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


def test_total_failure_keeps_the_earlier_report(data, out):
    class Wrong(Still):
        def update(self, frame):
            return 1, 2, 3

    evaluate(data, Still, out=out)
    before = (out / "summary.json").read_text()
    with pytest.raises(ValueError, match=r"Wrong on a: frame 1: update returned \(1, 2, 3\)"):
        evaluate(data, Wrong, out=out)
    assert (out / "summary.json").read_text() == before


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
