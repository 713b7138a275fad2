"""The demo, and the docs' examples run as they are written."""

import csv
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from lassotrack.demo import scene
from lassotrack.formats.keyframes import read_keyframes
from lassotrack.geometry import iou
from lassotrack.media import open_source


def blocks(language, page="annotating"):
    text = (Path(__file__).parents[2] / "docs" / f"{page}.md").read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """The folder in which the page's commands ran, and what they printed."""
    folder = tmp_path_factory.mktemp("walkthrough")
    (folder / "keys.csv").write_text(*blocks("csv"))
    command = f'lassotrack() {{ {shlex.quote(sys.executable)} -m lassotrack "$@"; }}\n'
    script = command + "".join(blocks("sh"))
    return folder, subprocess.check_output(["sh", "-ec", script], cwd=folder, text=True)


@pytest.fixture(scope="module")
def truth():
    boxes, exposed = zip(*(shot[1:] for shot in scene.render()), strict=True)
    return np.array(boxes), np.array(exposed)


def read(path, id):
    with path.open() as file:
        rows = [row for row in csv.DictReader(file) if row["id"] == id]
    return np.array([[float(row[key]) for key in (*"xywh", "visible")] for row in rows])


def test_the_demo_prints_what_it_measured(done, truth):
    (folder, printed), (boxes, exposed) = done, truth
    rows = read(folder / "demo/boxes.csv", "balloon")
    overlap = iou(rows[:, :4], boxes)[1:][exposed[1:] >= 0.5].mean()
    assert float(re.search(r"overlap +([\d.]+)", printed)[1]) == pytest.approx(overlap, abs=0.006)
    assert open_source(folder / "demo/overlay.mp4").length() == scene.LENGTH
    assert cv2.imread(str(folder / "demo/strip.png")).shape == (225, 1208, 3)


def test_the_demo_loses_the_balloon_and_finds_it_again(done, truth):
    rows, (boxes, exposed) = read(done[0] / "demo/boxes.csv", "balloon"), truth
    overlap = iou(rows[:, :4], boxes)
    assert overlap[:130].mean() > 0.7
    assert rows[exposed < 0.01, 4].mean() < 0.2
    assert overlap[-30:].mean() > 0.6


def test_the_commands_write_what_the_page_says(done, truth):
    folder, boxes = done[0], truth[0]
    red, purple = (read(folder / "boxes.csv", id) for id in ("red", "purple"))
    assert len(red) == scene.LENGTH - (182 - 139)
    assert len(purple) == open_source(folder / "boxes.mp4").length() == scene.LENGTH
    assert iou(red[:60, :4], boxes[:60]).mean() > 0.7
    tracks = ElementTree.parse(folder / "tracks.xml").findall("track")
    assert [track.get("label") for track in tracks] == ["balloon", "balloon"]
    assert [(track[0].get("frame"), track[-1].get("frame")) for track in tracks] == [
        ("20", "101")
    ] * 2
    assert tracks[0].find("box[@frame='70']").get("xtl") == "297"
    given = [(30, "red"), (70, "red"), (30, "purple")]
    assert [(key.frame, key.id) for key in read_keyframes(folder / "second.xml")] == given
    assert cv2.imread(str(folder / "sheet.jpg")).shape[0] > 900


def test_the_training_set_has_the_true_boxes(done, truth):
    labels = {int(path.stem[-6:]): path for path in (done[0] / "balloons/labels").iterdir()}
    assert len(labels) > 30
    assert set(labels) <= set(range(0, scene.LENGTH, 5))
    overlaps = []
    for frame, path in labels.items():
        rows = np.loadtxt(path, ndmin=2)
        assert len(rows) == (1 if 138 <= frame < 182 else 2)
        if len(rows) == 2:
            x, y, w, h = rows[0, 1:] * (scene.WIDTH, scene.HEIGHT, scene.WIDTH, scene.HEIGHT)
            overlaps.append(iou((x - w / 2, y - h / 2, w, h), truth[0][frame]))
    assert np.mean(overlaps) > 0.7


def test_the_label_is_what_cvat_s_raw_editor_accepts():
    """It takes a list, and these are the fields that it checks."""
    (label,) = json.loads(*blocks("json", "files"))
    assert label["name"]
    assert label["type"] in ("any", "rectangle")
    (attribute,) = label["attributes"]
    assert (attribute["name"], attribute["input_type"]) == ("lassotrack", "text")
    assert attribute["mutable"] is True
    assert attribute["values"] == [attribute["default_value"]] == [""]


def test_the_python_examples_run(done, monkeypatch, capsys):
    monkeypatch.chdir(done[0])
    names = {}
    exec("".join(blocks("python")), names)
    assert "30 1.0 1 (157.0, 83.0, 54.0, 72.0) 1.0 True" in capsys.readouterr().out
    assert len(Path("red.jsonl").read_text().splitlines()) == 41
    assert len(list(Path("red/images").iterdir())) == names["summary"].exported > 2
    assert list(names["results"]) == ["red"]


def test_the_tracker_examples_run(done, monkeypatch, truth):
    monkeypatch.chdir(done[0])
    names = {}
    exec("".join(blocks("python", "trackers")), names)
    assert iou(names["result"].box, truth[0][39]) > 0.8
    assert names["tracker"].updates == 9
