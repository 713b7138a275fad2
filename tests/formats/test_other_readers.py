"""Other projects' libraries read our files, and we read theirs."""

import importlib.util
import shutil

import pytest

from clips import SquareTracker, square_box, squares, write_video
from lassotrack.formats.keyframes import read_keyframes
from lassotrack.pipeline import track

TEXT = 'no: "[1]" # é\\ \u2028😀'
KEYS = [
    (1, "ball", square_box(1), TEXT),
    *[(0, "1", square_box(0, 1), "no"), (4, "1", None)],
    *[(0, "edge", None), (3, "edge", None), (4, "edge", (-4, 50, 20, 30), "no")],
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
            item.attributes["frame"]
            if format == "cvat"
            else int(item.id[-6:]) - (format == "mot_seq"),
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
    (tmp_path / "ours/gt/gt.txt.lassotrack").unlink()
    theirs, ours = (
        {(key.frame, key.box, key.label) for key in read_keyframes(tmp_path / name)}
        for name in ("theirs", "ours")
    )
    assert theirs == ours  # but for the ids, since Datumaro numbers the tracks anew


def test_datumaro_reads_the_yolo_set(tmp_path):
    run().save(tmp_path / "set", format="yolo")
    expected = {(frame, None, label, box) for frame, _, label, box in expected_in_a_set()}
    assert read_by_datumaro(tmp_path / "set", "yolo")[1] == expected


def test_datumaro_finds_the_coco_set_and_its_tracks(tmp_path):
    run().save(tmp_path / "set", format="coco")
    dataset, boxes = read_by_datumaro(tmp_path / "set", "coco_instances")
    assert boxes == expected_in_a_set()
    assert all(item.media.data.shape == (64, 96, 3) for item in dataset)
    # CVAT makes loose shapes of boxes without this attribute, and drops those where it is false.
    assert all(box.attributes["keyframe"] is True for item in dataset for box in item.annotations)
    assert type(dataset).detect(str(tmp_path / "set")) == "coco_instances"


def two_videos(folder, format):
    """A set of a video with a person and a car, and of one of the same name with a person."""
    for lanes in (2, 1):
        (folder / str(lanes)).mkdir()
        video = write_video(folder / f"{lanes}/instances_video.mp4", squares(3, lanes))
        keys = [(0, n + 1, square_box(0, n), ("person", "car")[n]) for n in range(lanes)]
        track(video, keyframes=keys).save(folder / "set", format=format, classes=["car", "person"])
    people = [("person", square_box(frame)) for frame in range(3)]
    return sorted(2 * people + [("car", square_box(frame, 1)) for frame in range(3)])


@pytest.mark.parametrize("format", ["yolo", "coco"])
def test_datumaro_reads_a_set_of_two_videos(tmp_path, format):
    expected = two_videos(tmp_path, format)
    dataset, _ = read_by_datumaro(tmp_path / "set", format)
    labels = list(*dataset.categories().values())
    boxes = [box for item in dataset for box in item.annotations]
    found = [(labels[b.label].name, tuple(round(v, 2) for v in b.get_bbox())) for b in boxes]
    assert (len(dataset), sorted(found)) == (6, expected)
    if format == "coco":
        assert len({box.attributes["track_id"] for box in boxes}) == 3


@pytest.fixture(scope="module")
def read_by_ultralytics(tmp_path_factory):
    if not importlib.util.find_spec("ultralytics"):
        pytest.skip("needs Ultralytics")
    with pytest.MonkeyPatch.context() as patch:
        # Otherwise importing it looks for a network, and it may install packages.
        patch.setenv("YOLO_OFFLINE", "true")
        patch.setenv("YOLO_AUTOINSTALL", "false")
        patch.setenv("YOLO_CONFIG_DIR", str(tmp_path_factory.mktemp("ultralytics")))
        from ultralytics.cfg import get_cfg
        from ultralytics.data import build_yolo_dataset, utils

        patch.setattr(utils, "check_font", lambda name: None)  # which would download one

        def read(folder, split="train"):
            """Each picture's frame, with the labels and boxes that training would get."""
            data = utils.check_det_dataset(str(folder / "data.yaml"), autodownload=False)
            dataset = build_yolo_dataset(get_cfg(), data[split], 1, data, mode="val")
            for place, picture in enumerate(dataset.labels):
                assert dataset[place]["ori_shape"] == (64, 96)
                assert len(dataset[place]["cls"]) == len(picture["cls"])
                for (kind,), box in zip(picture["cls"], picture["bboxes"], strict=True):
                    x, y, w, h = (box * (96, 64, 96, 64)).tolist()
                    box = tuple(round(value, 2) for value in (x - w / 2, y - h / 2, w, h))
                    yield int(picture["im_file"][-10:-4]), data["names"][int(kind)], box

        yield read


def test_ultralytics_reads_the_yolo_set(tmp_path, read_by_ultralytics):
    run().save(tmp_path / "set", format="yolo")
    expected = {(frame, label, box) for frame, _, label, box in expected_in_a_set()}
    assert set(read_by_ultralytics(tmp_path / "set")) == expected


def test_ultralytics_reads_a_set_that_grows_and_validates_on_another(tmp_path, read_by_ultralytics):
    expected = two_videos(tmp_path, "yolo")
    assert sorted(each[1:] for each in read_by_ultralytics(tmp_path / "set")) == expected

    other = track(squares(1), square_box(0), label="person")
    other.save(tmp_path / "other", format="yolo", classes=["car", "person"])
    index = tmp_path / "set/data.yaml"
    index.write_text(index.read_text().replace("val: images", "val: ../other/images"))
    track(squares(1), square_box(0), label="bus").save(tmp_path / "set", format="yolo")
    assert list(read_by_ultralytics(tmp_path / "set", "val")) == [(0, "person", square_box(0))]
    found = sorted(each[1:] for each in read_by_ultralytics(tmp_path / "set"))
    assert found == [("bus", square_box(0)), *expected]


def test_pycocotools_reads_the_coco_set(tmp_path):
    run().save(tmp_path / "set", format="coco")
    coco = pytest.importorskip("pycocotools.coco").COCO(
        tmp_path / "set/annotations/instances_default.json"
    )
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
