import base64
import io
import re
import sys

import numpy as np
from PIL import Image

from benchmarks import (
    BOX,
    NONE,
    Still,
    scores,
    write_boxes,
    write_numbered,
    write_otb,
    write_text,
)
from clips import write_video
from lassotrack.evaluation import evaluate


def test_report_shows_failures_and_keeps_names_as_text(tmp_path, out):
    data = write_otb(tmp_path / "data", ["<i>"], count=30)
    write_text(data / "<i>/attributes.txt", "<u>, occ")
    report = evaluate(data, {"<script>": Still}, out=out)
    page = (out / "report.html").read_text()
    assert "fails at frame 14" in page  # 16 px wide, moving 1 px a frame: 2/30 < 0.1
    assert "data:image/jpeg;base64," in page
    assert not re.search(r'<script|<i>|<u>|(href|src)="(?!#|data:)', page)
    assert list(report["<script>"]["attributes"]) == ["<u>", "OCC"]
    assert "lassotrack[plot]" in str(report)
    assert not (out / "plots").exists()


def test_pictures_show_the_frame_in_its_colours_without_opencv(tmp_path, out, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    write_video(tmp_path / "clip.mp4", [np.full((64, 96, 3), (200, 100, 20), np.uint8)] * 3)
    write_boxes(tmp_path / "boxes.txt", [BOX, (60, 30, 20, 20), (60, 30, 20, 20)], origin=0)
    evaluate(tmp_path, Still, out=out)
    (jpeg,) = re.findall(r'base64,([^"]+)"', (out / "report.html").read_text())
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(jpeg))))
    np.testing.assert_allclose(picture.mean(axis=(0, 1)), (20, 100, 200), atol=6)


def test_a_failure_with_no_box_is_shown(tmp_path, out):
    write_numbered(tmp_path / "data/s", 1, 3)
    scores(tmp_path, [BOX] * 3, [BOX, NONE, NONE], "groundtruth.txt", **{"cover.label": "8,8,8"})
    evaluate(tmp_path / "data", results=tmp_path / "T", out=out)
    page = (out / "report.html").read_text()
    assert "T, frame 1</figcaption>" in page
    assert '"nan"' not in page
