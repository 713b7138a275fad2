"""A set that is exported to again: it grows, keeps its numbers, and loses nothing of the user's."""

import errno
import json
import os
import shutil
from pathlib import Path

import PIL.Image
import pytest
import yaml

from clips import square_box, squares, write_video
from lassotrack.pipeline import track, video_name

pytestmark = pytest.mark.usefixtures("exact")
both = pytest.mark.parametrize("format", ["yolo", "coco"])
COCO = Path("set/annotations/instances_default.json")


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Of the same name, and with the same first frame."""
    folders = tmp_path_factory.mktemp("a"), tmp_path_factory.mktemp("b")
    return [
        write_video(folder / "video.mp4", squares(length))
        for folder, length in zip(folders, (4, 3), strict=True)
    ]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(source, format="yolo", label="person", end=None, width=16, folder="set", **options):
    box = (*square_box(0)[:2], width, 16)
    return track(source, box, label=label, end=end).save(folder, format=format, **options)


def contents(folder="set"):
    """Each picture's frame and its boxes' labels and widths, in order, as a reader finds them."""
    folder, found = Path(folder), {}
    if (folder / "data.yaml").exists():
        names = yaml.safe_load((folder / "data.yaml").read_bytes())["names"]
        for path in folder.glob("labels/*"):
            rows = map(str.split, path.read_text().splitlines())
            found[path.stem] = [(names[int(row[0])], round(float(row[3]) * 96)) for row in rows]
    else:
        root = json.loads((folder / COCO.relative_to("set")).read_text())
        for name in ("images", "annotations", "categories"):
            assert len({entry["id"] for entry in root[name]}) == len(root[name])
        names = {category["id"]: category["name"] for category in root["categories"]}
        for image in root["images"]:
            boxes = (box for box in root["annotations"] if box["image_id"] == image["id"])
            found[image["file_name"][:-4]] = [
                (names[b["category_id"]], b["bbox"][2]) for b in boxes
            ]
    assert set(found) <= {path.stem for path in folder.glob("images/*")}
    return sorted((int(name[-6:]), *box) for name, boxes in found.items() for box in boxes)


def boxes(frames, label="person", width=16):
    return [(frame, label, width) for frame in frames]


def tree(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def picture(frame):
    (path,) = Path("set/images").glob(f"*_{frame:06d}.jpg")
    return path


def label_file(frame):
    (path,) = Path("set/labels").glob(f"*_{frame:06d}.txt")
    return path


def edit_coco(change):
    root = json.loads(COCO.read_text())
    change(root)
    COCO.write_text(json.dumps(root, indent=2, sort_keys=True))


@both
def test_a_second_video_joins_and_each_replaces_only_its_own(videos, format):
    export(videos[0], format, "car", overlay="set/a.mp4")
    assert "beside those of 1 other video" in export(videos[1], format).notes[1]
    assert contents() == sorted(boxes(range(4), "car") + boxes(range(3)))

    moved = shutil.copy(videos[0], ".")
    assert "Removed: 2 frames" in export(moved, format, "car", end=1, width=20).notes[2]
    assert contents() == sorted(boxes(range(2), "car", 20) + boxes(range(3)))
    assert len(os.listdir("set/images")) == 5
    assert all(name.startswith("video-") for name in os.listdir("set/images"))
    assert (sorted(os.listdir()), Path("set/a.mp4").exists()) == (["set", "video.mp4"], True)


def test_the_tracks_of_two_videos_have_numbers_of_their_own_that_last(videos):
    def tracks():
        found = json.loads(COCO.read_text())["annotations"]
        assert all(box["track_id"] == box["attributes"]["track_id"] for box in found)
        return {box["category_id"]: box["track_id"] for box in found}

    export(videos[0], "coco", "car")
    assert "Track numbers: 2 = 1" in export(videos[1], "coco").notes
    export(squares(1), "coco", "bus")
    export(videos[1], "coco")
    assert tracks() == {1: 1, 2: 2, 3: 3}


def test_folders_of_one_name_and_streams_are_told_apart(monkeypatch):
    monkeypatch.setattr(video_name, "_BLOCKS", 4)
    monkeypatch.setattr(video_name, "_BLOCK_BYTES", 4096)
    for lanes in (1, 2):
        os.makedirs(f"{lanes}/img")
        for index, image in enumerate(squares(3, lanes)):
            PIL.Image.fromarray(image).save(f"{lanes}/img/{index}.bmp")
        export(f"{lanes}/img")
        export(squares(3, lanes))
    assert contents() == sorted(4 * boxes(range(3)))

    before = tree("set")
    with pytest.raises(ValueError, match="another stream that begins with the same picture"):
        export(squares(3, hidden={1}), keep_doubtful=True)
    assert tree("set") == before


def test_two_sets_can_be_copied_into_one_and_then_grow(videos):
    export(videos[0], classes=["car", "person"])
    export(videos[1], label="car", folder="other", classes=["car", "person"])
    shutil.copytree("other", "set", dirs_exist_ok=True)
    export(videos[1], label="car", end=0)
    assert contents() == sorted(boxes(range(4)) + boxes([0], "car"))


def test_copied_labels_with_other_numbers_are_named(videos):
    export(videos[0], classes=["car", "person"])
    export(videos[1], folder="other")
    shutil.copytree("other", "set", dirs_exist_ok=True)
    assert "classes had other numbers: video-" in export(videos[1]).notes[-1]
    assert "classes had other numbers" not in export(videos[0]).notes[-1]
    assert contents() == sorted(boxes(range(4)) + boxes(range(3)))


def test_what_the_user_added_or_changed_in_yolo_stays(videos):
    export(videos[0])
    mine = {
        Path("set/images/20240612.jpg"): b"picture",
        Path("set/labels/20240612.txt"): b"0 0.5 0.5 0.5 0.5\n",
        Path("set/data.yaml"): b"train: images\nval: ../other/images\nnames: [person]\n",
        label_file(1): b"0 0.5 0.5 0.25 0.25\n",
        picture(3): b"retouched",
    }
    for path, data in mine.items():
        path.write_bytes(data)
    picture(2).unlink()
    label_file(2).unlink()
    Path("set/labels.cache").touch()
    for end in (None, 0, None):
        notes = export(videos[0], end=end, width=20).notes
        assert notes[-1] == "Left as you changed or deleted them: 3 frames (1, 2, 3)."
        assert {path: path.read_bytes() for path in mine} == mine
        assert contents()[:3] == [(0, "person", 20), (1, "person", 24), (3, "person", 16)]
    assert not Path("set/labels.cache").exists()


def test_what_the_user_added_or_changed_in_coco_stays(videos):
    def change(root):
        root["info"]["year"] = 2024
        root["annotations"][1]["bbox"][2] = 24
        del root["annotations"][2]
        root["categories"].append({"id": 7, "name": "dog"})
        root["images"].append({"id": 5, "file_name": "mine_000009.jpg"})
        root["annotations"].append({"id": 5, "image_id": 5, "category_id": 7, "bbox": [1] * 4})

    export(videos[0], "coco")
    edit_coco(change)
    Path("set/images/mine_000009.jpg").touch()
    export(videos[1], "coco", "dog", end=0)
    for _ in range(2):
        export(videos[0], "coco", "cat", width=20)
        assert contents() == [
            *[(0, "cat", 20), (0, "dog", 16), (1, "person", 24), (3, "cat", 20), (9, "dog", 1)]
        ]
    assert json.loads(COCO.read_text())["info"]["year"] == 2024


def test_a_file_of_the_user_s_under_a_name_of_ours_stays(videos):
    export(videos[0], end=0)
    mine = picture(0).with_stem(picture(0).stem[:-1] + "1")
    mine.write_text("mine")
    export(videos[0])
    assert (mine.read_text(), contents()) == ("mine", boxes([0, 2, 3]))


@pytest.mark.parametrize(
    ("format", "name"),
    [("yolo", "images"), ("yolo", "labels"), ("yolo", "data.yaml"), ("coco", "annotations")],
)
def test_a_part_that_is_deleted_whole_is_made_anew(videos, format, name):
    export(videos[0], format, classes=["car", "person"])
    before = tree()
    (shutil.rmtree if "." not in name else os.remove)(f"set/{name}")
    export(videos[0], format)
    assert tree() == before


def test_pictures_that_were_moved_to_a_split_do_not_come_back(videos):
    export(videos[0])
    os.rename("set/images", "val")
    os.renames("val", "set/images/val")
    export(videos[0])
    assert os.listdir("set/images") == ["val"]


@pytest.mark.parametrize(
    "names",
    [
        "names:\n  0: car  # any\n  1: 'no'\n",
        "names:\r\n- car\r\n- 'no'\r\nnc: 2",
        "nc: 2\nnames: [car, 'no', ]\n",
        "names: {1: 'no', 0: car}\n",
    ],
)
def test_a_new_class_is_added_to_the_index_as_the_user_wrote_it(videos, names):
    export(videos[0], label="car")
    text = f"\ufeff# é\ntrain: images\nval: elsewhere\n{names}"
    Path("set/data.yaml").write_bytes(text.encode())
    export(videos[1], label="a: b")
    assert contents() == sorted(boxes(range(4), "car") + boxes(range(3), "a: b"))
    index = yaml.safe_load(saved := Path("set/data.yaml").read_bytes())
    assert (index["val"], index["names"][1], index.get("nc", 3)) == ("elsewhere", "no", 3)
    assert saved.count(b"#") == text.count("#")


@both
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["person", "car"]}, "has 'car' where this run has 'person'"),
        ({"classes": ["person"]}, r"in its order \(car,person\)"),
        ({"label": "Person"}, "look alike"),
    ],
)
def test_classes_that_contradict_the_set_are_refused(videos, format, options, message):
    export(videos[0], format, classes=("car", "person"))
    before = tree()
    with pytest.raises(ValueError, match=message):
        export(videos[1], format, **options)
    assert tree() == before


def test_classes_need_an_order(videos):
    for classes in ("car,person", {"car", "person"}):
        with pytest.raises(TypeError, match="list of names"):
            export(videos[0], classes=classes)


@pytest.mark.parametrize(("label", "fits"), [("person", True), ("car", False)])
def test_a_run_that_ends_after_another_does_not_undo_it(videos, label, fits):
    def meanwhile(done, total):
        if done == 1:
            export(videos[1], label=label)

    run = track(videos[0], square_box(0), label="person", progress=meanwhile)
    if fits:
        run.save("set", format="yolo")
    else:
        with pytest.raises(ValueError, match="has 'car' where"):
            run.save("set", format="yolo")
        assert contents("set.partial") == boxes(range(4))
    assert contents() == sorted(boxes(range(3), label) + boxes(range(4 * fits)))


@pytest.mark.parametrize("format", ["yolo", "coco"])
@pytest.mark.parametrize("released", ["yolo", "coco"])
def test_a_set_of_release_0_2_0_is_refused_and_untouched(videos, released, format):
    shutil.copytree(Path(__file__).parent / "version2" / released, "set")
    before = tree()
    with pytest.raises(FileExistsError, match=r"no manifest.* 0\.2\.0: choose another folder"):
        export(videos[0], format)
    assert tree() == before


@pytest.mark.parametrize(
    ("first", "pattern", "text", "message"),
    [
        ("coco", "manifests/*", None, "holds a coco set"),
        ("yolo", "manifests/*", "{}", "is damaged"),
        ("yolo", "data.yaml", "names: [a", "line 1 is not YAML"),
        ("yolo", "data.yaml", "names: {1: a}", "numbered from 0"),
        ("coco", "annotations/*", '{"images": []}', "'categories' is missing"),
    ],
)
def test_a_set_that_cannot_be_added_to_is_refused(videos, first, pattern, text, message):
    export(videos[0], first)
    if text:
        next(Path("set").glob(pattern)).write_text(text)
    before = tree()
    with pytest.raises(ValueError, match=message):
        export(videos[1], first if text else "yolo")
    assert tree() == before


@pytest.mark.parametrize("name", ["images/000001.jpg", "data.yaml", "labels/a.txt"])
def test_the_set_of_another_program_is_refused(videos, name):
    Path("set", name).parent.mkdir(parents=True)
    Path("set", name).write_text("mine")
    before = tree()
    with pytest.raises(FileExistsError, match="no manifest"):
        export(videos[0])
    assert tree() == before


@both
@pytest.mark.parametrize("failing", [1, 2, 4])
def test_a_failure_while_the_files_move_leaves_the_set_as_it_was(
    monkeypatch, videos, format, failing
):
    export(videos[0], format, end=1)
    before, rename, calls = tree("set"), Path.rename, []

    def failing_once(path, target):
        calls.append(path)
        if len(calls) == failing:
            raise OSError(errno.EIO, "Input/output error")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", failing_once)
    with pytest.raises(OSError, match="Input/output"):
        export(videos[0], format, width=20)
    assert (tree("set"), sorted(os.listdir())) == (before, ["set", "set.partial"])
    assert contents("set.partial") == boxes(range(4), width=20)
