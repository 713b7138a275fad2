"""Agreement with the official toolkit, on the real annotations and layouts."""

import csv

import pytest

from benchmarks import Still
from lassotrack.evaluation import evaluate
from lassotrack.evaluation.datasets import open_dataset, otb


def read_tsv(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_every_sequence_matches_the_matlab_toolkit(data_dir):
    results = [data_dir / "published" / name for name in ("SCM", "Struck")]
    report = evaluate(data_dir / "otb-annotations", subset="otb2013", results=results)
    overall = [round(report[name][key], 3) for name in report for key in ("auc", "precision")]
    assert overall == [0.499, 0.649, 0.474, 0.656]
    rows = read_tsv(data_dir / "published/toolkit-scores.tsv")
    assert len(rows) == 102
    for row in rows:
        ours = report[row["tracker"]]["sequences"][row["sequence"]]
        assert f"{ours['auc']:.6f} {ours['precision']:.6f}" == f"{row['auc']} {row['precision20']}"


@pytest.mark.parametrize(("tracker", "auc"), [("Nano", 0.613), ("Vit", 0.587), ("CSRT", 0.465)])
def test_absent_targets_and_edges_outside_the_benchmarks(data_dir, tracker, auc):
    name = f"OpenCV-{tracker}"
    found = evaluate(data_dir / "wild", results=data_dir / "wild-peers" / name)[name]
    rows = read_tsv(data_dir / "wild-peers/scores.tsv")
    expected = {row["sequence"]: float(row["auc"]) for row in rows if row["tracker"] == name}
    ours = {sequence: measures["auc"] for sequence, measures in found["sequences"].items()}
    assert ours == pytest.approx(expected, abs=0.001)
    assert (round(found["auc"], 3), found["attributes"]) == (auc, {})


def test_trimmed_copies_score_like_the_originals(data_dir):
    struck = data_dir / "published/Struck"
    trimmed = evaluate(data_dir / "otb", subset="otb2013", results=struck)["Struck"]
    whole = evaluate(data_dir / "otb-annotations", subset="otb2013", results=struck)["Struck"]
    assert len(trimmed["sequences"]) == 31
    assert trimmed["sequences"].items() <= whole["sequences"].items()


def test_the_table_of_facts_matches_the_annotations(data_dir):
    entries = {entry.name: entry for entry in open_dataset(data_dir / "otb-annotations").entries}
    rows = read_tsv(data_dir / "otb-annotations/sequences.tsv")
    assert set(entries) == {row["name"] for row in rows}
    for row in rows:
        scored = range(int(row["ope_start_frame"]), int(row["end_frame"]) + 1)
        assert otb.facts(row["name"]).scored == scored
        assert len(entries[row["name"]].load()) == len(scored)
        assert set(entries[row["name"]].attributes) == set(row["attributes"].split(","))


@pytest.mark.parametrize(
    ("folder", "count"),
    [
        ("layouts/otb", 3),
        ("layouts/otb/Football1", 1),
        ("layouts/vot", 1),
        ("layouts/got10k", 1),
        ("layouts/uav123", 1),
        ("drone", 2),
    ],
)
def test_each_layout_evaluates_as_it_is(data_dir, folder, count):
    found = evaluate(data_dir / folder, Still, max_frames=5)["Still"]
    assert (found["failed"], found["frames"]) == ({}, 5 * count)
    assert found["auc"] > 0
