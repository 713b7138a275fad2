import cv2
import numpy as np
import pytest

from clips import square_box, squares, write_video
from lassotrack.pipeline import sheet, track

pytestmark = pytest.mark.usefixtures("exact")


def test_the_sheet_shows_each_track_and_the_frames_around_a_loss(tmp_path, monkeypatch):
    video = write_video(tmp_path / "a.mp4", squares(300, 2, hidden=range(140, 145)))
    keys = [(0, "a", square_box(0)), (0, "b", square_box(0, 1)), (100, "b", None)]
    tiles, draw = [], sheet._draw_tile

    def recording(tile, image, entry):
        draw(tile, image, entry)
        tiles.append((int(entry[0]), entry[2] > 20, tile[:124].copy()))

    monkeypatch.setattr(sheet, "_draw_tile", recording)
    track(video, keyframes=keys).save(sheet=tmp_path / "sheet.png")
    first, second = ([frame for frame, lane, _ in tiles if lane == each] for each in (0, 1))
    assert {0, 137, 142, 150, 299} <= set(first)
    assert np.diff(first).max() < 15
    assert (second[0], second[-1]) == (0, 99)
    picture = cv2.imread(str(tmp_path / "sheet.png"))
    for frame, _, crop in tiles:
        assert (crop[40:84, 40:84].mean() > 150) == (frame not in range(140, 145))
    assert np.array_equal(picture[30:154, 4:128], tiles[0][2])


def test_boxes_over_the_edge_and_objects_that_never_show(tmp_path):
    video = write_video(tmp_path / "a.mp4", squares(3))
    keys = [(0, "edge", (-50, -50, 51, 52)), (0, "late", None), (2, "late", square_box(2))]
    track(video, keyframes=keys, end=0).save(sheet=tmp_path / "sheet.jpg")
    assert cv2.imread(str(tmp_path / "sheet.jpg")).shape[0] < 300


def test_frames_that_pass_only_once_give_no_sheet(tmp_path):
    with pytest.raises(ValueError, match="needs to seek"):
        track(squares(3), square_box(0)).save(sheet=tmp_path / "sheet.jpg")
