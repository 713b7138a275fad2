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
    assert cv2.imread(str(tmp_path / "sheet.jpg")).shape[0] < 700


def test_chosen_frames_are_shown_whole(tmp_path):
    video = write_video(tmp_path / "a.mp4", squares(60))
    summary = track(video, square_box(0)).save(sheet=tmp_path / "a.png", sheet_at=[50, 20, 99])
    assert summary.notes == ["Not on the sheet, being outside that range: 99."]
    scale, views = 508 / 96, cv2.imread(str(tmp_path / "a.png"))[-343:-4]
    for left, frame in ((4, 20), (516, 50)):
        bright = np.flatnonzero(views[round(23 * scale), left + 30 : left + 508].min(axis=1) > 140)
        assert (bright.mean() + 30) / scale == pytest.approx(square_box(frame)[0] + 8, abs=1)
    assert views[:, 1028:].max() == 20


def test_the_frames_at_either_end_of_an_absence_are_shown_whole(tmp_path, monkeypatch):
    video, shown, view = write_video(tmp_path / "a.mp4", squares(99)), [], sheet.ruled_view
    monkeypatch.setattr(sheet, "ruled_view", lambda *a: shown.append(a[1]) or view(*a))
    keys = [(0, "a", square_box(0)), (31, "a", None), (38, "a", square_box(38))]
    track(video, keyframes=keys).save(sheet=tmp_path / "a.jpg")
    assert {31, 37, 98} <= set(shown)


def test_frames_that_pass_only_once_give_no_sheet(tmp_path):
    with pytest.raises(ValueError, match="needs to seek"):
        track(squares(3), square_box(0)).save(sheet=tmp_path / "sheet.jpg")
