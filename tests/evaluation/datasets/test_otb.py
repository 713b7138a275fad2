import numpy as np
import pytest

from benchmarks import (
    BOX,
    FAR,
    NONE,
    names,
    only,
    rows,
    scores,
    shown,
    write_boxes,
    write_numbered,
    write_text,
)
from lassotrack.evaluation import evaluate
from lassotrack.evaluation.datasets import open_dataset, otb


def test_the_otb_table_is_whole():
    subsets = otb.subsets()
    assert {key: len(set(value)) for key, value in subsets.items()} == {
        "otb2013": 51,
        "tb50": 50,
        "otb100": 100,
    }
    assert all(otb.facts(name).attributes for names in subsets.values() for name in names)


@pytest.mark.parametrize(
    ("name", "images", "annotated", "scored"),
    [
        ("Football1", (1, 81), (1, 74), (1, 74)),
        ("David", (1, 770), (300, 770), (300, 770)),
        ("BlurCar3", (3, 359), (3, 359), (3, 359)),
        ("Tiger1", (1, 354), (1, 354), (6, 354)),
        ("Tiger1", (6, 354), (6, 354), (6, 354)),
        ("David", (1, 9), (1, 9), (1, 9)),  # someone's own clip of that name
    ],
)
def test_otb_rows_meet_their_frames(tmp_path, name, images, annotated, scored):
    write_numbered(tmp_path / name / "img", *images)
    truth = rows(annotated[1] - annotated[0] + 1, annotated[0])
    write_boxes(tmp_path / name / "groundtruth_rect.txt", truth)
    sequence = only(tmp_path)
    assert shown(sequence) == sequence.truth[:, 2].tolist() == [*range(scored[0], scored[1] + 1)]
    assert sequence.truth[0, :2].tolist() == [5, 6]
    if name == "Tiger1":  # no run starts on the original frames 9 to 15
        assert np.flatnonzero(sequence.no_start)[:7].tolist() == [*range(3, 10)]


def test_several_targets_subsets_and_names(tmp_path):
    for path in ("Jogging/groundtruth_rect.1", "Jogging/groundtruth_rect.2"):
        write_boxes(tmp_path / f"{path}.txt", rows(307))
    write_text(tmp_path / "Human4/groundtruth_rect.1.txt", "")
    write_boxes(tmp_path / "Human4/groundtruth_rect.2.txt", rows(667))
    assert names(tmp_path) == ["Human4-2", "Jogging-1", "Jogging-2"]
    dataset = open_dataset(tmp_path, "OTB-2013")
    assert [entry.attributes for entry in dataset.entries] == [("OCC", "DEF", "OPR")] * 2
    assert "2 of the 51" in dataset.notes[0]
    assert names(tmp_path, names=["jogging"]) == ["Jogging-1", "Jogging-2"]
    listing = write_text(tmp_path / "mine.lst", "\ufeffjogging_2\r\n\r\n")
    assert names(tmp_path, str(listing)) == ["Jogging-2"]
    with pytest.raises(ValueError, match=r"no sequence 'Jog'; it has Human4-2"):
        names(tmp_path, names=["Jog"])
    with pytest.raises(ValueError, match="neither otb2013"):
        names(tmp_path, "otb2014")


@pytest.mark.parametrize("void", [NONE, (-1, 10, 20, 20), (10, 10, 0, 0)])
def test_void_truth_fails_success_and_passes_precision(tmp_path, void):
    found = scores(tmp_path, [BOX, void] * 60, [BOX, FAR] * 60, name="Crossing")
    assert (found["success_rate"], found["precision"], found["center_error"]) == (0.5, 1, 0)


def test_a_box_on_the_first_pixel_is_valid(tmp_path):
    edge = [(0, 0, 20, 20)] * 120
    assert scores(tmp_path, edge, edge, name="Crossing")["success_rate"] == 1


def test_an_empty_row_is_not_filled_across_missing_truth(tmp_path):
    found = scores(tmp_path, [BOX, NONE, BOX] * 40, [BOX, NONE, NONE] * 40, name="Crossing")
    assert (found["success_rate"], found["precision"]) == (1 / 3, 2 / 3)


@pytest.mark.parametrize(("name", "count"), [("Basketball", 725), ("Car4", 659), ("Dog", 127)])
def test_a_name_alone_does_not_make_a_sequence_otbs(tmp_path, name, count):
    def evaluated(count):
        truth = [BOX] * (count - 1) + [NONE]
        found = scores(tmp_path, truth, truth, name=name)
        return set(found["attributes"]), found["success_rate"]

    assert evaluated(count) == (set(otb.facts(name).attributes), (count - 1) / count)
    assert evaluated(count - 30) == (set(), 1)


def test_a_sequence_cut_short_among_otbs_is_named(tmp_path):
    scores(tmp_path, [BOX] * 120, [BOX] * 120, name="Crossing")
    scores(tmp_path, [BOX] * 9, [BOX] * 9, name="Dog")
    report = evaluate(tmp_path / "data", results=tmp_path / "T")
    assert report.notes == ["Scored by OTB rules for Crossing; plain rules for Dog."]


def test_a_broken_sequence_stays_in_its_attributes_means(tmp_path):
    write_text(tmp_path / "data/Dog/groundtruth_rect.txt", "1,2,3")
    found = scores(tmp_path, [BOX] * 120, [BOX] * 120, name="Crossing")
    assert found["attributes"]["SV"]["success_rate"] == 0.5
