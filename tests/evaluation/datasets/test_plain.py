import pytest

from benchmarks import (
    BOX,
    FAR,
    NONE,
    only,
    rows,
    scores,
    shown,
    write_boxes,
    write_numbered,
    write_text,
)
from clips import numbered_image, write_video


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


OUTSIDE_THE_TOOLKITS = pytest.mark.parametrize(
    ("file", "origin"), [("groundtruth_rect.txt", 1), ("groundtruth.txt", 0), ("boxes.csv", 0)]
)


@OUTSIDE_THE_TOOLKITS
@pytest.mark.parametrize("gone", [NONE, (0, 0, 0, 0)])
def test_an_absent_target_counts_in_visibility_alone(tmp_path, file, origin, gone):
    write_numbered(tmp_path / "data/s", 1, 4)
    found = scores(tmp_path, [BOX, BOX, gone, gone], [BOX, FAR, BOX, NONE], file, origin)
    assert (found["success_rate"], found["precision"]) == (0.5, 0.5)
    assert found["visible"]["absent_recall"] == 0.5


@OUTSIDE_THE_TOOLKITS
def test_a_box_past_the_edge_is_a_box(tmp_path, file, origin):
    write_numbered(tmp_path / "data/s", 1, 4)
    left, top = (-5, 10, 20, 20), (10, -1, 20, 20)
    found = scores(tmp_path, [left, left, top, top], [left, left, top, FAR], file, origin)
    assert (found["success_rate"], found["precision"]) == (0.75, 0.75)
