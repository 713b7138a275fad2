import json
import sys

import pytest

from benchmarks import square_truth, write_boxes, write_otb
from lassotrack.cli import main
from lassotrack.trackers import DEFAULT_METHOD


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.chdir(tmp_path)
    write_otb(tmp_path / "data", count=4)
    return lambda words: main(["evaluate", "data", "--out", "out", *words.split()])


def summary():
    with open("out/summary.json") as file:
        return json.load(file)


def test_the_default_method(run, capsys):
    assert run("--sequence a") == 0
    assert list(summary()) == [DEFAULT_METHOD]
    assert f"{summary()[DEFAULT_METHOD]['auc']:.3f}" in capsys.readouterr().out


def test_variants_seeds_and_sequences(run):
    assert run("--method mjdl --method hog=mjdl:features=hog --seed 0-1,5 --sequence a,c") == 0
    plain, hog = summary()["mjdl"], summary()["hog"]
    assert (list(hog["sequences"]), list(hog["per_seed"])) == (["a", "c"], ["0", "1", "5"])
    assert hog["versus"]["mjdl"]["auc"]["mean"] == pytest.approx(hog["auc"] - plain["auc"])
    assert hog["mean_overlap"] != plain["mean_overlap"]


def test_a_failure_is_written_up_and_gives_status_2(run, tmp_path, capsys):
    write_boxes(tmp_path / "theirs/a.txt", square_truth(4))
    assert run("--results theirs --results again=theirs") == 2
    assert list(summary()) == ["theirs", "again"]
    (line,) = capsys.readouterr().err.splitlines()
    assert "b.txt is missing" in line


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--method nope", "nope"),
        ("--method mjdl:nope=1", "nope"),
        ("--seed 3-1", "3-1"),
        ("--seed 0-99999999999", "1000 seeds"),
        ("--sequence z", "'z'"),
        ("--subset otb2013", "no sequence of the subset"),
    ],
)
def test_bad_usage_is_one_line(run, tmp_path, capsys, words, cause):
    assert run(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()
