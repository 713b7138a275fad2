import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from benchmarks import square_truth, write_boxes, write_otb
from lassotrack.cli import main
from lassotrack.cli.evaluate import evaluate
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
    assert hog["mean_overlap"] != plain["mean_overlap"]


def test_the_comparison_is_the_mean_over_unlike_sequences(run, tmp_path, capsys):
    held, lost = square_truth(4), [(70, 40, 16, 16)] * 4
    for tracker, runs in {"A": (held, lost, lost), "B": (lost, held, held)}.items():
        for name, boxes in zip("abc", runs, strict=True):
            write_boxes(tmp_path / tracker / f"{name}.txt", boxes)
    assert run("--results A --results B") == 0
    assert summary()["A"]["versus"]["B"]["precision"]["mean"] == pytest.approx(-0.25)
    assert "-0.250" in capsys.readouterr().out


@pytest.mark.usefixtures("run")
def test_without_out_nothing_is_written(tmp_path, capsys):
    before = set(tmp_path.rglob("*"))
    assert main(["evaluate", "data", "--sequence", "a"]) == 0
    assert "AUC" in (printed := capsys.readouterr().out)
    assert "report.html" not in printed
    assert set(tmp_path.rglob("*")) == before


def documented_commands():
    """The words after `lassotrack evaluate`, in the code blocks and code spans of every page."""
    root = Path(__file__).parents[2]
    for page in [root / "README.md", *sorted(root.glob("docs/**/*.md"))]:
        parts = page.read_text(encoding="utf-8").split("```")
        lines = [line for block in parts[1::2] for line in block.replace("\\\n", "").splitlines()]
        spans = [span for prose in parts[::2] for span in prose.split("`")[1::2]]
        for code in lines + spans:
            if found := re.search(r"\blassotrack\s+evaluate\s+(\S.*)", code, re.DOTALL):
                words = shlex.split(found[1], comments=True)
                yield pytest.param(words, id=page.name)


def test_the_commands_in_the_docs_are_found():
    assert "evaluation.md" in {command.id for command in documented_commands()}


@pytest.mark.parametrize("words", list(documented_commands()))
@pytest.mark.usefixtures("run")
def test_every_command_in_the_docs_runs(tmp_path, capsys, words):
    """As written, but in this process, and on tiny stand-ins for the folders that it names."""
    context = evaluate.make_context("evaluate", list(words))
    given = context.params
    names, count = given["sequences"] or ["Deer"], 20 if given["protocol"] == "tre" else 2
    write_otb(tmp_path / "stand-in", names, count)
    results = {f"theirs-{place}": tmp_path / "theirs" for place in range(len(given["results"]))}
    for name in names:
        write_boxes(tmp_path / "theirs" / f"{name}.txt", square_truth(count))
    given.update(dataset="stand-in", results=results, scheduler=None, jobs=1)
    given.update(out=given["out"] and "out")
    evaluate.invoke(context)
    assert "AUC" in capsys.readouterr().out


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
