"""A run's output as the next run's keyframes."""

from xml.etree import ElementTree

import pytest

from clips import square_box, squares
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
    assert [(key.frame, key.gone) for key in found] == [(key[0], not key[2]) for key in keys]


def test_corrections_made_in_cvat_become_keyframes(tmp_path):
    def edit(boxes):
        boxes[4].set("xbr", str(float(boxes[4].get("xbr")) + 0.05))
        boxes[6].set("outside", "0")
        boxes[10].set("outside", "1")

    run(KEYS).save(tmp_path / "a.xml")
    found = read_keyframes(through_cvat(tmp_path / "a.xml", edit))
    assert [(key.frame, key.gone) for key in found if key.id == "0"] == [
        *[(2, False), (4, False), (6, False)],
        *[(10, True), (14, True), (17, False)],
    ]
