"""Other projects' libraries read our files, and we read theirs."""

import shutil

import pytest

from clips import SquareTracker, square_box, squares
from lassotrack.formats.keyframes import read_keyframes
from lassotrack.pipeline import track

TEXT = 'no: "[1]" # é\\ \u2028😀'
KEYS = [
    (1, "ball", square_box(1), TEXT),
    *[(0, "1", square_box(0, 1), "no"), (4, "1", None)],
    *[(0, "edge", None), (4, "edge", (-4, 50, 20, 30), "no")],
]
TRACKS = {"ball": 2, "1": 1, "edge": 3}


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    monkeypatch.setattr("lassotrack.trackers.multi.create", SquareTracker)


def run(keys=KEYS):
    return track(squares(5, 2, hidden={2}), keyframes=keys)


def expected_in_a_set():
    """Without frame 2, on which the ball is lost, and with the edge's box clipped."""
    rows = [row for row in run() if row.visible and row.frame != 2]
    return {
        (row.frame, TRACKS[row.id], row.label, (0, 50, 16, 14) if row.id == "edge" else row.box)
        for row in rows
    }


def read_by_datumaro(folder, format):
    datumaro = pytest.importorskip("datumaro")
    dataset = datumaro.Dataset.import_from(str(folder), format)
    labels = dataset.categories()[datumaro.AnnotationType.label]
    return dataset, {
        (
            item.attributes["frame"] if format == "cvat" else int(item.id) - (format == "mot_seq"),
            box.attributes.get("track_id"),
            labels[box.label].name,
            tuple(round(value, 2) for value in box.get_bbox()),
        )
        for item in dataset
        for box in item.annotations
        if not box.attributes.get("outside") and not box.attributes.get("ignored")
    }


@pytest.mark.parametrize(("name", "format"), [("a.zip", "mot_seq"), ("a.xml", "cvat")])
def test_datumaro_reads_the_same_tracks(tmp_path, name, format):
    run().save(tmp_path / name)
    if name == "a.zip":
        shutil.unpack_archive(tmp_path / name, tmp_path)
    rows = [row for row in run() if row.visible]
    expected = {(row.frame, TRACKS[row.id], row.label, row.box) for row in rows}
    assert read_by_datumaro(tmp_path, format)[1] == expected


def test_we_read_the_mot_that_datumaro_writes(tmp_path):
    run().save(tmp_path / "ours", format="mot")
    read_by_datumaro(tmp_path / "ours", "mot_seq")[0].export(str(tmp_path / "theirs"), "mot_seq_gt")
    theirs, ours = (
        {(key.frame, key.box, key.label) for key in read_keyframes(tmp_path / name)}
        for name in ("theirs", "ours")
    )
    assert theirs == ours  # but for the ids, since Datumaro numbers the tracks anew


def test_datumaro_reads_the_yolo_set(tmp_path):
    run().save(tmp_path / "set", format="yolo")
    expected = {(frame, None, label, box) for frame, _, label, box in expected_in_a_set()}
    assert read_by_datumaro(tmp_path / "set", "yolo")[1] == expected


def test_pycocotools_reads_the_coco_set(tmp_path):
    run().save(tmp_path / "set", format="coco")
    coco = pytest.importorskip("pycocotools.coco").COCO(tmp_path / "set/annotations.json")
    found = set()
    for box in coco.loadAnns(coco.getAnnIds()):
        image, label = coco.imgs[box["image_id"]], coco.cats[box["category_id"]]["name"]
        assert (tmp_path / "set/images" / image["file_name"]).is_file()
        assert (image["width"], image["height"]) == (96, 64)
        found.add((image["frame_id"], box["track_id"], label, tuple(box["bbox"])))
    assert found == expected_in_a_set()


def test_trackeval_reads_every_named_object(tmp_path):
    trackeval = pytest.importorskip("trackeval")
    for folder in ("truth/clip/gt", "runs/ours/data"):
        (tmp_path / folder).mkdir(parents=True)
    result = tmp_path / "runs/ours/data/clip.txt"
    run([key[:3] for key in KEYS]).save(result)
    shutil.copy(result, tmp_path / "truth/clip/gt/gt.txt")
    dataset = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(tmp_path / "truth"),
            "TRACKERS_FOLDER": str(tmp_path / "runs"),
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {"clip": 5},
        }
    )
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("ours", "clip"), "pedestrian")
    assert data["num_gt_ids"] == data["num_tracker_ids"] == 3
    assert data["num_gt_dets"] == data["num_tracker_dets"] == sum(row.visible for row in run())
