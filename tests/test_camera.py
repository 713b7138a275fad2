"""examples/camera.py, on a video file. The tests' OpenCV has no windows, so they are recorded."""

import runpy
from pathlib import Path

import cv2
import numpy as np
import pytest

from clips import square_box, squares, write_video
from lassotrack.geometry import iou


@pytest.fixture
def camera(tmp_path, monkeypatch, capsys):
    def run(*flags):
        video = write_video(tmp_path / "clip.mp4", squares(12))
        monkeypatch.setattr("sys.argv", ["camera.py", str(video), *flags])
        runpy.run_path(str(Path(__file__).parents[1] / "examples/camera.py"), run_name="__main__")
        return np.array([line.split()[:4] for line in capsys.readouterr().out.splitlines()], float)

    return run


def test_a_given_box_is_followed_without_a_window(camera):
    boxes = camera("--no-window", "--box", *map(str, square_box(0)))
    assert iou(boxes, [square_box(index) for index in range(1, 12)]).mean() > 0.7


def test_a_dragged_box_is_shown_until_escape(camera, monkeypatch):
    shown = []
    monkeypatch.setattr(cv2, "selectROI", lambda *_: square_box(0))
    monkeypatch.setattr(cv2, "imshow", lambda _, frame: shown.append(frame))
    monkeypatch.setattr(cv2, "waitKey", lambda _: 27 if len(shown) == 5 else -1)
    boxes = camera()
    assert len(boxes) == len(shown) == 5
    x, y = boxes[-1, :2].astype(int)
    assert tuple(shown[-1][y, x]) == (110, 235, 70)
