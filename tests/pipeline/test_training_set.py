import errno
import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

from clips import SquareTracker, square_box, squares
from lassotrack.media import raster
from lassotrack.pipeline import track

pytestmark = pytest.mark.usefixtures("exact")
BOX = square_box(0)
both = pytest.mark.parametrize("format", ["yolo", "coco"])


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def boxes_by_frame(folder="set"):
    """How many boxes each picture has. Every picture must have its annotations, and no more."""
    folder = Path(folder)
    if (folder / "data.yaml").exists():
        counts = {int(p.stem): len(p.read_text().splitlines()) for p in folder.glob("labels/*")}
    else:
        coco = json.loads((folder / "annotations.json").read_text())
        ids = [box["image_id"] for box in coco["annotations"]]
        counts = {int(image["file_name"][:-4]): ids.count(image["id"]) for image in coco["images"]}
    assert set(counts) == {int(path.stem) for path in folder.glob("images/*.jpg")}
    return counts


def tree(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def failing(count):
    yield from squares(count)
    raise ValueError("the camera broke")


@both
def test_only_frames_on_which_all_are_sure_or_gone_are_exported(monkeypatch, format):
    update = SquareTracker.update

    def doubting(self, frame):
        result = update(self, frame)
        doubt = result.box == square_box(5, 1)
        return type(result)(result.box, True, 0.69, result.corners) if doubt else result

    monkeypatch.setattr(SquareTracker, "update", doubting)
    keys = [(0, "a", BOX), (7, "a", None), (0, "b", square_box(0, 1)), (9, "b", None)]

    def export(**options):
        frames = squares(11, 2, hidden={2, 3, 8})
        return track(frames, keyframes=keys).save("set", format=format, **options)

    summary = export()
    assert boxes_by_frame() == {0: 2, 1: 2, 4: 2, 6: 2, 7: 1, 8: 1, 9: 0, 10: 0}
    assert (summary.exported, summary.left_out) == (8, 3)
    assert "3 left out" in summary.notes[0]
    assert [(s.id, s.first, s.last) for s in summary.stretches] == [("a", 2, 3), ("b", 5, 5)]
    picture = cv2.imread("set/images/000006.jpg").astype(int)
    assert np.abs(picture - list(squares(7, 2))[6]).mean() < 2.5

    assert export(every=3).left_out == 1
    assert boxes_by_frame() == {0: 2, 6: 2, 9: 0}
    export(every=3, keep_doubtful=True)
    assert boxes_by_frame() == {0: 2, 3: 1, 6: 2, 9: 0}
    assert os.listdir() == ["set"]


def test_a_new_set_replaces_all_of_the_earlier_one_and_nothing_else():
    track(squares(9), BOX).save("set", format="yolo", overlay="set/a.mp4")
    Path("set/labels.cache").touch()
    track(squares(2), BOX).save("set", format="coco")
    assert sorted(os.listdir("set")) == ["a.mp4", "annotations.json", "images"]
    assert boxes_by_frame() == {0: 1, 1: 1}


@pytest.mark.parametrize(
    ("ours", "name"),
    [
        (False, "images/000001.jpg"),
        (False, "data.yaml"),
        (True, "images/my.jpg"),
        (True, "annotations.json"),
    ],
)
def test_the_files_of_others_are_never_replaced(ours, name):
    if ours:
        track(squares(2), BOX).save("set", format="yolo")
    Path("set", name).parent.mkdir(parents=True, exist_ok=True)
    Path("set", name).write_text("mine")
    before = tree()
    with pytest.raises(FileExistsError, match="not from an earlier export"):
        track(squares(3), BOX).save("set", format="yolo")
    assert tree() == before


def test_a_set_does_not_replace_its_source():
    track(squares(3), BOX).save("set", format="yolo")
    with pytest.raises(ValueError, match="would overwrite"):
        track("set/images", BOX).save("set", format="yolo")


@both
def test_a_failure_keeps_a_valid_set_and_the_earlier_one(format):
    with pytest.raises(ValueError, match="broke"):
        track(failing(4), BOX).save("set", format=format)
    assert len(boxes_by_frame()) == 4
    before = tree("set")
    with pytest.raises(ValueError, match="broke") as caught:
        track(failing(2), BOX).save("set", format=format)
    assert (tree("set"), len(boxes_by_frame("set.partial"))) == (before, 2)
    assert caught.value.__notes__[0].endswith("set.partial")


def test_a_failure_exports_no_picture_that_lacks_an_object():
    keys = [(0, "a", BOX), (8, "b", square_box(8, 1))]
    with pytest.raises(ValueError, match="no frame 8"):
        track(squares(5, 2), keyframes=keys).save("set", format="yolo")
    assert not os.listdir()


@both
def test_a_full_disk_leaves_no_half_picture(monkeypatch, format):
    save = raster.save_image

    def filling(file, *arguments, **options):
        save(file, *arguments, **options)
        if file.name.endswith("3.jpg"):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(raster, "save_image", filling)
    with pytest.raises(OSError, match="No space"):
        track(squares(9), BOX).save("set", format=format)
    assert boxes_by_frame() == {0: 1, 1: 1, 2: 1}


@both
def test_names_steer_no_path(format):
    track(squares(1), keyframes=[(0, "../a", BOX, "../../b")]).save("set", format=format)
    names = {"set", "images", "labels", "data.yaml", "annotations.json", "000000.jpg", "000000.txt"}
    assert {path.name for path in tree()} <= names
