import pytest

from benchmarks import (
    write_otb,
)
from lassotrack.evaluation.datasets import open_dataset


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
