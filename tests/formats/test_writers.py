import csv
import errno
import io
import json
import zipfile
from xml.etree import ElementTree

import pytest

from lassotrack.formats.cvat import CvatWriter
from lassotrack.formats.keyframes import read_keyframes
from lassotrack.formats.lines import CsvWriter, JsonLinesWriter
from lassotrack.formats.mot import LoneMotWriter, MotWriter, MotZipWriter, mot_labels
from lassotrack.formats.rows import Row
from lassotrack.formats.writer import Job
from lassotrack.geometry import box_corners

AWKWARD = ["=1+1", "<b>", "'=2", "'tis", 'a "b", c', "x;=3", "-4", "@é&", "007", "7"]


def row(frame, id="1", visible=True, box=None, keyframe=False):
    box = box or (10.5 + frame, 20.0, 30.0, 40.25)
    return Row(frame, frame / 25, id, box, 0.625, visible, box_corners(box), keyframe)


def text_of(file):
    if not zipfile.is_zipfile(file):
        return file.getvalue().decode()
    archive = zipfile.ZipFile(file)
    names = sorted(archive.namelist(), key=lambda name: name != "gt/labels.txt")
    return "".join(archive.read(name).decode() for name in names)


def written(kind, frames, length=None, labels=None):
    file = io.BytesIO()
    writer = kind(file, Job("a<b>.mp4", [row.id for row in frames[0]], 320, 240, labels or {}))
    for rows in frames:
        writer.write(rows)
    writer.finish(length)
    return text_of(file)


def flickering():
    """Five frames: "ball" shows on frames 1 and 3, and "1" on all."""
    return [[row(frame, "ball", frame in (1, 3)), row(frame)] for frame in range(5)]


def test_csv_rounds_tracked_boxes_and_keeps_given_ones():
    box = (1 / 3, -0.0, 2.0, 1e-7 + 3)
    frames = [[row(0, box=box, keyframe=True)], [row(1, visible=False, box=box)]]
    assert written(CsvWriter, frames).splitlines() == [
        "frame,time,id,x,y,w,h,confidence,visible",
        "0,0,1,0.3333333333333333,0,2,3.0000001,0.625,1",
        "1,0.04,1,0.333,0,2,3,0.625,0",
    ]


def test_rounding_makes_no_tracked_row_gone_given_or_sure():
    box = (1, 2, 3, 4)
    rows = [Row(0, 0, "1", box, value, value > 0.5, None) for value in (0, 0.69999, 0.7, 1)]
    records = csv.DictReader(io.StringIO(written(CsvWriter, [[each] for each in rows])))
    assert [record["confidence"] for record in records] == ["0.0001", "0.6999", "0.7", "0.9999"]


def test_ids_stay_text_and_read_back(tmp_path):
    frames = [[row(0, name) for name in AWKWARD]]
    text = written(CsvWriter, frames)
    assert not any(record["id"][0] in "=+-@" for record in csv.DictReader(io.StringIO(text)))
    (tmp_path / "boxes.csv").write_bytes(text.encode())
    assert [key.id for key in read_keyframes(tmp_path / "boxes.csv")] == AWKWARD
    lines = written(JsonLinesWriter, frames).splitlines()
    assert [json.loads(line)["id"] for line in lines] == AWKWARD
    tracks = ElementTree.fromstring(written(CvatWriter, frames)).findall("track")
    assert [track.get("label") for track in tracks] == [*AWKWARD[:-1], "object"]
    assert [int(track.get("id")) for track in tracks] == [1, 2, 3, 4, 5, 6, 8, 9, 10, 7]


def test_labels_stay_text_and_read_back(tmp_path):
    labels = {str(id): label for id, label in enumerate(AWKWARD, 1)}
    frames = [[row(0, id, keyframe=True) for id in labels]]
    text = written(CsvWriter, frames, labels=labels)
    assert not any(record["label"][0] in "=+-@" for record in csv.DictReader(io.StringIO(text)))
    (tmp_path / "a.csv").write_bytes(text.encode())
    (tmp_path / "a.xml").write_bytes(written(CvatWriter, frames, labels=labels).encode())
    for name in ("a.csv", "a.xml"):
        assert [key.label for key in read_keyframes(tmp_path / name)] == AWKWARD
    lines = written(JsonLinesWriter, frames, labels=labels).splitlines()
    assert [json.loads(line)["label"] for line in lines] == AWKWARD
    assert written(MotZipWriter, frames, labels=labels).splitlines()[:10] == AWKWARD


@pytest.mark.parametrize(
    ("labels", "classes"), [({}, "111"), ({"a": "p", "b": "q", "c": "p"}, "121")]
)
def test_in_a_lone_mot_file_only_labels_make_classes(labels, classes):
    lines = written(LoneMotWriter, [[row(0, id) for id in "abc"]], labels=labels).splitlines()
    assert "".join(line.split(",")[7] for line in lines) == classes


def test_json_lines():
    assert json.loads(written(JsonLinesWriter, [[row(1)]])) == {
        **{"frame": 1, "time": 0.04, "id": "1", "x": 11.5, "y": 20, "w": 30, "h": 40.25},
        **{"confidence": 0.625, "visible": True, "keyframe": False},
        "corners": [[11.5, 20], [41.5, 20], [41.5, 60.25], [11.5, 60.25]],
    }


def test_mot_counts_frames_from_one_and_omits_lost_rows():
    assert written(MotWriter, flickering()[:2]).splitlines() == [
        "1,1,10.5,20,30,40.25,1,2,1",
        "2,2,11.5,20,30,40.25,1,1,1",
        "2,1,11.5,20,30,40.25,1,2,1",
    ]
    assert mot_labels(Job("", ["ball", "1"], 1, 1)) == b"ball\nobject\n"


@pytest.mark.parametrize(("length", "closing"), [(5, []), (9, [(5, 1)]), (None, [(5, 1)])])
def test_cvat_tracks_start_visible_and_end_outside(length, closing):
    ball, other = (
        [(int(box.get("frame")), int(box.get("outside"))) for box in track]
        for track in ElementTree.fromstring(written(CvatWriter, flickering(), length)).iter("track")
    )
    assert ball == [(1, 0), (2, 1), (3, 0), (4, 1)]
    assert other == [(frame, 0) for frame in range(5)] + closing


class SmallDisk(io.BytesIO):
    def write(self, data):
        if self.tell() >= 5000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data[: 5000 - self.tell()])


@pytest.mark.parametrize("kind", [CsvWriter, JsonLinesWriter, MotWriter, MotZipWriter, CvatWriter])
def test_a_full_disk_leaves_a_complete_file_of_the_frames_before(kind):
    frames = [[row(frame, "a"), row(frame, "b")] for frame in range(500)]
    file, done = SmallDisk(), []
    writer = kind(file, Job("a<b>.mp4", ["a", "b"], 320, 240))
    with pytest.raises(OSError, match="No space"):
        done.extend(map(writer.write, frames))
    writer.finish(500)
    assert len(done) > 5
    assert text_of(file) == written(kind, frames[: len(done)], 500)
