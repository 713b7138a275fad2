import numpy as np
import pytest

from benchmarks import write_boxes, write_numbered, write_otb, write_text
from clips import number_of, numbered_image, write_video
from lassotrack.evaluation.datasets import open_dataset, otb


def rows(count, first=1):
    """Boxes whose width is the number of their frame."""
    return [(5, 6, number, 8) for number in range(first, first + count)]


def names(*args, **options):
    return [entry.name for entry in open_dataset(*args, **options).entries]


def only(folder):
    (entry,) = open_dataset(folder).entries
    return entry.load()


def shown(sequence):
    return [number_of(frame.image) for frame in sequence.clip().frames(0, len(sequence))]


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


def test_vot_follows_its_list(tmp_path):
    write_text(tmp_path / "list.txt", "ball\ngone\n")
    for name in ("ball", "unlisted"):
        write_text(tmp_path / name / "groundtruth.txt", "0,0,4,0,4,6,0,6\n0\n")
        write_numbered(tmp_path / name / "color", 1, 2)
    ball, gone = open_dataset(tmp_path).entries
    sequence = ball.load()
    assert sequence.truth[0].tolist() == [0, 0, 4, 6]
    assert (sequence.valid.tolist(), sequence.absent.tolist()) == ([True, False], [False, True])
    assert shown(sequence) == [1, 2]
    with pytest.raises(ValueError, match="missing"):
        gone.load()


def test_lasot(tmp_path):
    folder = tmp_path / "cat" / "cat-1"
    write_boxes(folder / "groundtruth.txt", rows(4))
    write_text(folder / "full_occlusion.txt", "0,1,0,0")
    write_text(folder / "out_of_view.txt", "0,0,0,1")
    write_numbered(folder / "img", 1, 4)
    sequence = only(tmp_path)
    assert (sequence.benchmark.name, sequence.truth[0, 0]) == ("LaSOT", 5)
    assert sequence.absent.tolist() == [False, True, False, True]
    write_text(folder / "out_of_view.txt", "0,0,0")
    with pytest.raises(ValueError, match="3 labels where 4"):
        only(tmp_path)


def test_uav123_parts_need_the_toolkits_ranges(tmp_path):
    write_numbered(tmp_path / "data_seq/UAV123/car1", 1, 9)
    write_boxes(tmp_path / "anno/UAV123/car1_2.txt", rows(4, 5))
    write_text(tmp_path / "anno/UAV123/att/car1_2.txt", "1,0,0,0,0,0,0,0,0,0,0,1")
    write_boxes(tmp_path / "anno/UAV20L/car1.txt", rows(9))
    assert open_dataset(tmp_path).entries[0].attributes == ("SV", "SOB")
    with pytest.raises(ValueError, match=r"9 frames.* 4 rows.*configSeqs\.m"):
        only(tmp_path).clip()
    line = "struct('name','car1_2','path',[root '\\car1\\'],'startFrame',{},'endFrame',{}),...\n"
    config = "%" + line.format(1, 4) + line.format(2, 3) + line.format(5, 8)
    write_text(tmp_path / "configSeqs.m", config)
    assert shown(only(tmp_path)) == shown(only(tmp_path / "data_seq/UAV123/car1")) == [5, 6, 7, 8]
    assert shown(only(tmp_path / "anno/UAV20L")) == [*range(1, 10)]


@pytest.mark.parametrize("video", ["clip.mp4", "clip.mkv", None])
def test_plain_folder_counts_from_zero(tmp_path, video):
    if video:
        write_video(tmp_path / video, map(numbered_image, range(1, 6)))
    else:
        write_numbered(tmp_path, 1, 5)
    write_text(tmp_path / "README.txt", "A clip.")
    write_boxes(tmp_path / "boxes.csv", rows(5), origin=0)
    sequence = only(tmp_path)
    assert (sequence.truth[0, 0], shown(sequence)) == (5, [1, 2, 3, 4, 5])
    for count in (4, 6):
        write_boxes(tmp_path / "boxes.csv", rows(count))
        with pytest.raises(ValueError, match=f"5 frames, but its box file has {count} rows"):
            shown(only(tmp_path))


def test_frames_without_boxes_are_not_passed_over(tmp_path):
    write_otb(tmp_path, "ab", count=2)
    (tmp_path / "b/groundtruth_rect.txt").unlink()
    _, broken = open_dataset(tmp_path).entries
    with pytest.raises(ValueError, match="needs one box file"):
        broken.load()


@pytest.mark.parametrize("name", ["", "nowhere"])
def test_wrong_folder_names_the_path_and_layouts(tmp_path, name):
    with pytest.raises(ValueError, match=r"OTB.*VOT.*GOT-10k.*LaSOT.*UAV123") as error:
        open_dataset(tmp_path / name)
    assert str(tmp_path / name) in str(error.value)


def test_two_sequences_of_one_name_are_refused(tmp_path):
    for part in ("train", "val"):
        write_otb(tmp_path / part, "a", count=2)
    with pytest.raises(ValueError, match="two sequences are called a"):
        open_dataset(tmp_path)
