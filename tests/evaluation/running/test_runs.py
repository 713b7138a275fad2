import base64
import io
import re
import time

import numpy as np
import pytest
from PIL import Image

from benchmarks import (
    Still,
    square_truth,
    write_boxes,
    write_otb,
)
from clips import SquareTracker, squares
from lassotrack.evaluation import evaluate
from lassotrack.evaluation.datasets.clips import Clip


class Pairs(SquareTracker):
    def update(self, frame):
        result = super().update(frame)
        return result.visible, result.box


class Nones(SquareTracker):
    def update(self, frame):
        result = super().update(frame)
        return np.array(result.box) if result.visible else None


@pytest.mark.parametrize("tracker", [SquareTracker, SquareTracker(), Pairs, Nones])
def test_any_tracker(tmp_path, tracker):
    found = evaluate(write_otb(tmp_path, "a", hidden=(4, 5, 6)), {"mine": tracker})["mine"]
    assert (found["success_rate"], found["visible"]["f_score"]) == (1, 1)
    assert found["visible"]["absent_recall"] == 1


def test_a_dim_16_bit_stack_is_tracked_and_shown(tmp_path, out):
    pages = [Image.fromarray(image[..., 0].astype(np.uint16) + 7700) for image in squares(20)]
    pages[0].save(tmp_path / "stack.tif", save_all=True, append_images=pages[1:])
    write_boxes(tmp_path / "boxes.txt", square_truth(20), origin=0)
    report = evaluate(tmp_path, [SquareTracker, Still, "guided"], out=out)
    assert report["SquareTracker"]["mean_overlap"] == report["guided"]["success_rate"] == 1
    jpeg = re.search(r'base64,([^"]+)"', (out / "report.html").read_text())[1]
    assert np.ptp(Image.open(io.BytesIO(base64.b64decode(jpeg)))) > 200


def test_speed_is_all_frames_over_the_time_inside_the_tracker(tmp_path, monkeypatch):
    clock = [0.0]
    frames = Clip.frames

    def slow_frames(*args):
        for frame in frames(*args):
            clock[0] += 100
            yield frame

    class Timed(Still):
        def init(self, frame, box):
            clock[0] += 2
            self.box = box

        def update(self, frame):
            clock[0] += 0.5
            return self.box

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(Clip, "frames", slow_frames)
    write_otb(tmp_path, "a", count=3)
    write_otb(tmp_path, "b", count=9)
    assert evaluate(tmp_path, Timed)["Timed"]["fps"] == 12 / 9
