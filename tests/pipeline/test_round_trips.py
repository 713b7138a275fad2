"""A run's output as the next run's keyframes."""

import dataclasses
from pathlib import Path
from xml.etree import ElementTree

import pytest

from clips import SquareTracker, square_box, squares
from lassotrack.formats.keyframes import read_keyframes
from lassotrack.pipeline import track

pytestmark = pytest.mark.usefixtures("exact")
# "ann" is lost on 6 and 7, and again from 12 until she is gone; 7 enters on frame 4.
KEYS = [
    (2, "ann", square_box(2), "player"),
    (14, "ann", None),
    (17, "ann", square_box(17)),
    (0, "7", None),
    (4, "7", square_box(4, 1), "player"),
]
RELEASED = Path(__file__).parent / "version2"


def run(keyframes, **options):
    return track(squares(20, 2, hidden={6, 7, 12, 13}), keyframes=keyframes, **options)


def shown(rows):
    return sorted((row.frame, row.box, row.label) for row in rows if row.visible)


def through_cvat(path, edit=lambda boxes: None):
    """What CVAT's importer keeps of a file and its exporter writes, with an edit in between."""
    root = ElementTree.parse(path).getroot()
    for number, element in enumerate(root.iter("track")):
        element.attrib = {"id": str(number), "label": element.get("label"), "source": "file"}
        assert all(box.get("keyframe") == "1" for box in element)  # or it would be dropped
        if number == 0:
            edit({int(box.get("frame")): box for box in element})
        for box in element:
            for edge in ("xtl", "ytl", "xbr", "ybr"):
                box.set(edge, f"{float(box.get(edge)):.2f}")
    ElementTree.ElementTree(root).write(path)
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.xml", "a.zip", "a/gt/gt.txt"])
def test_a_second_round_gives_the_same_tracks(tmp_path, name):
    run(KEYS).save(tmp_path / name)
    assert shown(run(tmp_path / name)) == shown(run(KEYS))


def test_rows_that_were_not_visible_stay_so(tmp_path):
    run(KEYS).save(tmp_path / "a.csv")
    again = track(squares(20, 2), keyframes=tmp_path / "a.csv")  # here she could be found
    assert [(r.frame, r.id, r.visible) for r in again] == [
        (r.frame, r.id, r.visible) for r in run(KEYS)
    ]


def test_cvat_gives_back_only_what_was_given(tmp_path):
    keys = [*KEYS[:4], (4, "7", (50.125, 36.005, 16.335, 16), "player")]
    run(keys, end=18).save(tmp_path / "a.xml")
    assert [(key.frame, key.id, key.box) for key in read_keyframes(tmp_path / "a.xml")] == [
        key[:3] for key in keys
    ]
    found = read_keyframes(through_cvat(tmp_path / "a.xml"))
    assert [(k.frame, k.id, k.gone) for k in found] == [(*key[:2], not key[2]) for key in keys]


def test_corrections_made_in_cvat_become_keyframes(tmp_path):
    def edit(boxes):
        boxes[4].set("xbr", str(float(boxes[4].get("xbr")) + 0.05))
        boxes[6].set("outside", "0")
        boxes[10].set("outside", "1")

    run(KEYS).save(tmp_path / "a.xml")
    found = read_keyframes(through_cvat(tmp_path / "a.xml", edit))
    assert [(key.frame, key.gone) for key in found if key.id == "ann"] == [
        *[(2, False), (4, False), (6, False)],
        *[(10, True), (14, True), (17, False)],
    ]


@pytest.mark.parametrize("ids", [("0", "1"), ("1", "0"), ("<a> id=b", "5"), ("é & è", "1")])
@pytest.mark.parametrize("name", ["a.xml", "a.zip", "a.txt"])
def test_each_object_keeps_its_id(tmp_path, ids, name):
    keys = [(0, id, square_box(0, lane), "player") for lane, id in enumerate(ids)]
    for _ in range(2):
        run(keys).save(tmp_path / name)
        keys = read_keyframes(through_cvat(tmp_path / name) if name == "a.xml" else tmp_path / name)
        found = {key.id: key.box for key in keys if key.frame == 0}
        assert found == {id: square_box(0, lane) for lane, id in enumerate(ids)}


def test_cvat_s_own_ids_come_back_even_without_the_mark(tmp_path):
    run([(0, "1", square_box(0)), (0, "0", square_box(0, 1))]).save(tmp_path / "a.xml")
    tracks = ElementTree.parse(tmp_path / "a.xml").iter("track")
    assert [each.get("id") for each in tracks] == ["0", "1"]


def test_tracks_that_are_drawn_or_copied_in_cvat_take_no_other_s_id(tmp_path):
    run([(0, "1", square_box(0))], end=0).save(tmp_path / "a.xml")
    text = (tmp_path / "a.xml").read_text()
    ours = text[text.index("<track") : text.index("</annotations>")]
    more = ours.replace("given id=1", "") + ours.replace('id="1"', 'id="2"')
    (tmp_path / "a.xml").write_text(text.replace(ours, ours.replace('id="1"', 'id="0"') + more))
    assert [key.id for key in read_keyframes(tmp_path / "a.xml")] == ["1", "2", "3"]


@pytest.fixture
def doubting(monkeypatch):
    """The next run doubts lane 1 on frames 9 to 11. Later ones would be sure there."""

    class Doubting(SquareTracker):
        def update(self, frame):
            result = super().update(frame)
            doubt = result.box in [square_box(index, 1) for index in (9, 10, 11)]
            return dataclasses.replace(result, confidence=0.6) if doubt else result

    monkeypatch.setattr("lassotrack.trackers.multi.create", Doubting)
    return lambda: monkeypatch.setattr("lassotrack.trackers.multi.create", SquareTracker)


def states(rows):
    return {(row.frame, row.id): (row.sure, row.visible, row.gone) for row in rows}


def exported(run, folder):
    run.save(folder, format="yolo")
    return {int(p.stem[-6:]): len(p.read_text().splitlines()) for p in folder.glob("labels/*")}


@pytest.mark.parametrize("name", ["a.csv", "a.zip", "a.txt", "a/gt/gt.txt"])
def test_lost_stays_apart_from_gone_and_doubtful_from_given(tmp_path, doubting, name):
    expected, pictures = states(run(KEYS)), exported(run(KEYS), tmp_path / "first")
    assert set(pictures) == {*range(20)} - {6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 0, 1, 2, 3}
    run(KEYS).save(tmp_path / name)
    doubting()
    for _ in range(2):
        assert exported(run(tmp_path / name), tmp_path / "second") == pictures
        assert states(track(squares(20, 2), keyframes=tmp_path / name)) == expected
        track(squares(20, 2), keyframes=read_keyframes(tmp_path / name)).save(tmp_path / name)


def test_a_track_from_a_doubtful_row_is_no_surer_and_a_correction_is_given(tmp_path, doubting):
    run([(0, "7", square_box(0, 1))]).save(tmp_path / "a.csv", every=2)
    doubting()
    keys = [key for key in read_keyframes(tmp_path / "a.csv") if key.frame == 10]
    assert {row.confidence for row in run(keys)} == {0.6}
    assert all(row.sure for row in run([*keys, (10, "7", (45, 36, 16, 16))]))


def test_boxes_that_collapsed_do_not_come_back_as_given_on_one_another(tmp_path):
    keys = [(0, "a", square_box(0)), (0, "b", (4, 12, 16, 16))]
    track(squares(20), keyframes=keys).save(tmp_path / "a.csv")
    assert exported(track(squares(20), keyframes=tmp_path / "a.csv"), tmp_path / "set") == {0: 2}


@pytest.mark.parametrize("name", ["a.txt", "a.zip", "a/gt/gt.txt", "a.csv", "a.xml"])
@pytest.mark.parametrize("every", [1, 5, 7])
def test_what_was_given_as_gone_is_still_gone(tmp_path, name, every):
    keys = [(0, 1, None), (3, 1, square_box(3)), (12, 1, None), (22, 1, square_box(22))]
    keys.append((33, 1, None))
    track(squares(40), keyframes=keys).save(tmp_path / name, every=every)
    again = track(squares(40), keyframes=tmp_path / name)
    assert [row.frame for row in again if not row.gone] == [*range(3, 12), *range(22, 33)]


def test_white_space_does_not_part_a_mot_file_from_its_sidecar(tmp_path):
    run(KEYS).save(path := tmp_path / "a.txt")
    expected = read_keyframes(path)
    path.write_bytes(path.read_bytes().replace(b"\n", b" \r\n") + b"\r\n")
    assert read_keyframes(path) == expected
    path.write_bytes(path.read_bytes().replace(b",16,16,", b",17,16,", 1))
    assert "doubtful boxes count as given" in run(path).save().notes[0]


def test_a_mot_file_that_was_replaced_is_not_read_with_the_earlier_sidecar(tmp_path):
    run(KEYS).save(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_text("1,1,64,12,16,16,1,1,1\n")
    assert [(key.frame, key.id) for key in read_keyframes(tmp_path / "a.txt")] == [(0, "1")]
    (tmp_path / "a.txt.lassotrack").write_text("[]")
    with pytest.raises(ValueError, match=r"a\.txt\.lassotrack is damaged"):
        read_keyframes(tmp_path / "a.txt")
    track(squares(3), square_box(0)).save(tmp_path / "a.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


@pytest.mark.parametrize("frames", [(0, 10, 20, 30, 50), (0, 3)])
def test_keyframes_drawn_at_even_steps_are_no_full_annotation(tmp_path, frames):
    rows = [f"{n + 1},1,{square_box(n)[0]},12,16,16,1,1,1\n" for n in frames]
    (tmp_path / "a.txt").write_text("".join(rows) + "1,2,54,36,16,16,1,1,1")
    assert all(row.sure for row in track(squares(51, 2), keyframes=tmp_path / "a.txt"))


# Release 0.2.0 wrote the files in version2/. In them ann is gone from frame 17 to 31, and lost on
# 6, 7 and from 37.


def test_the_released_csv_tells_lost_from_gone():
    rows = [row for row in track(squares(40, 2), keyframes=RELEASED / "rows.csv") if not row.sure]
    assert [(row.frame, row.gone) for row in rows] == [(n, n == 17) for n in (6, 7, 17, 37, 38, 39)]


def test_the_released_mot_of_every_fifth_frame_is_not_sure_of_what_was_gone():
    rows = [
        row for row in track(squares(40, 2), keyframes=RELEASED / "every5.txt") if row.id == "1"
    ]
    assert [row.frame for row in rows if row.sure] == [*range(16), *range(32, 40)]
    assert [row.frame for row in rows if row.gone] == [20]


def test_the_released_xml_describes_no_task(tmp_path):
    summary = track(squares(50, 2), keyframes=RELEASED / "tracks.xml").save(tmp_path / "a.xml")
    assert (summary.frames, summary.rows) == (range(50), 100)
