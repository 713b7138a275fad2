"""Which frames a set takes, and what a failed export leaves."""

import errno
import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

from clips import SquareTracker, square_box, squares, write_video
from lassotrack.pipeline import Stretch, absences, track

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
        counts = {
            int(p.stem[-6:]): len(p.read_text().splitlines()) for p in folder.glob("labels/*")
        }
    else:
        coco = json.loads((folder / "annotations/instances_default.json").read_text())
        ids = [box["image_id"] for box in coco["annotations"]]
        counts = {
            int(image["file_name"][-10:-4]): ids.count(image["id"]) for image in coco["images"]
        }
    assert set(counts) == {int(path.stem[-6:]) for path in folder.glob("images/*.jpg")}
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
    picture = cv2.imread(str(*Path("set/images").glob("*_000006.jpg"))).astype(int)
    assert np.abs(picture - list(squares(7, 2))[6]).mean() < 2.5

    assert export(every=3).left_out == 1
    assert boxes_by_frame() == {0: 2, 6: 2, 9: 0}
    export(every=3, keep_doubtful=True)
    assert boxes_by_frame() == {0: 2, 3: 1, 6: 2, 9: 0}
    assert os.listdir() == ["set"]


@both
@pytest.mark.parametrize("source", ["file", "iterable", "pipe"])
def test_frames_that_show_an_object_before_its_box_are_left_out_and_listed(format, source):
    frames = squares(30, hidden={0, 1, *range(10, 18), 20})
    if source != "iterable":
        frames = write_video(Path("a.mkv"), frames)
    keys = [(0, "a", None), (4, "a", square_box(4)), (10, "a", None), (25, "a", square_box(25))]
    with open("a.mkv" if source == "pipe" else os.devnull, "rb") as pipe:
        summary = track(pipe if source == "pipe" else frames, keyframes=keys).save(
            "set", format=format
        )
    empty, boxed = (0, 1, *range(10, 18), 20), (*range(4, 10), *range(25, 30))
    assert boxes_by_frame() == dict.fromkeys(empty, 0) | dict.fromkeys(boxed, 1)
    assert summary.stretches == [
        Stretch("a", 18, 24, unboxed=True),
        Stretch("a", 2, 3, unboxed=True),
    ]
    assert summary.left_out == 8
    assert "8 on which an object is in view before its box" in summary.notes[0]


def test_the_box_that_ends_an_absence_may_lie_beyond_the_range():
    path = write_video(Path("a.mp4"), squares(30, hidden=range(10, 18)))
    keys = [(0, "a", BOX), (10, "a", None), (25, "a", square_box(25))]
    track(path, keyframes=keys, start=12, end=21).save("set", format="yolo", sheet="a.jpg")
    assert boxes_by_frame() == dict.fromkeys(range(12, 18), 0)


def test_a_second_gone_row_confirms_an_absence():
    keys = [(0, "a", BOX), (2, "a", None), (5, "a", None), (8, "a", square_box(8))]
    track(squares(9), keyframes=keys).save("set", format="yolo")
    assert boxes_by_frame() == {0: 1, 1: 1, 2: 0, 3: 0, 4: 0, 5: 0, 8: 1}


def test_the_search_through_an_absence_ends_when_it_finds_nothing(monkeypatch):
    monkeypatch.setattr(absences, "_PATIENCE", 4)
    keys = [(0, "a", None), (12, "a", square_box(12))]
    summary = track(squares(13, hidden=range(3, 10)), keyframes=keys).save("set", format="yolo")
    assert summary.stretches == [Stretch("a", 10, 11, unboxed=True)]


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
    write = Path.write_bytes

    def filling(path, data):
        write(path, data)
        if path.name.endswith("3.jpg"):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(OSError, match="No space"):
        track(squares(9), BOX).save("set", format=format)
    assert boxes_by_frame() == {0: 1, 1: 1, 2: 1}


@both
def test_names_steer_no_path(format):
    path = write_video(Path("..[a]*.b c.mp4"), squares(1))
    track(path, keyframes=[(0, "../a", BOX, "../../b")]).save("set", format=format)
    assert set(os.listdir()) == {path.name, "set"}
    assert boxes_by_frame() == {0: 1}
    assert os.listdir("set/images")[0].startswith("a_b_c-")
