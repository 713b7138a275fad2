"""Output of lassotrack 0.1.0, for `benchmarks.Jitter` on drawn squares, is in version1/."""

import json
from pathlib import Path

import pytest

from benchmarks import boxes_decide
from lassotrack.evaluation import Report, evaluate

STORED = Path(__file__).with_name("version1")


def stored_summary(name):
    return json.loads((STORED / name / "summary.json").read_text())


@pytest.mark.parametrize(
    ("name", "sequences"), [("one-seed", ["got", "vot"]), ("two-seeds", ["vot"])]
)
def test_stored_boxes_give_the_stored_scores(name, sequences):
    report = evaluate(STORED / "data", results=STORED / name / "boxes/Jitter", sequences=sequences)
    for sequence in sequences:
        then = stored_summary(name)["Jitter"]["sequences"][sequence]
        now = report["Jitter"]["sequences"][sequence]
        assert boxes_decide(now) == pytest.approx(boxes_decide(then))


def test_todays_summary_has_every_key_of_version_1():
    then = stored_summary("one-seed")["Jitter"]
    now = evaluate(STORED / "data", results=STORED / "one-seed/boxes")["Jitter"]
    assert (now["format"], now["failed"], now["frames"]) == (1, {}, then["frames"])
    assert boxes_decide(now).keys() >= boxes_decide(then).keys()
    assert (now.keys(), now["settings"].keys()) == (then.keys(), then["settings"].keys())
    assert now["mean_overlap"] == pytest.approx(then["mean_overlap"])


@pytest.mark.parametrize("name", ["one-seed", "two-seeds"])
def test_a_stored_summary_still_prints(name):
    summary = stored_summary(name)
    assert f"{summary['Jitter']['auc']:.3f}" in Report(name, summary, []).text(per_sequence=True)
