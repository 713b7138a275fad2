"""CVAT and MOT files as other tools write them."""

import zipfile

import pytest

from lassotrack.formats import keyframes
from lassotrack.formats.keyframes import Keyframe, read_keyframes


def box(frame, x=10, outside=0, keyframe=1, more=""):
    edges = f'xtl="{x}.00" ytl="20.00" xbr="{x + 30}.00" ybr="60.00"'
    return (
        f'<box frame="{frame}" keyframe="{keyframe}" outside="{outside}" occluded="0" {edges} '
        f'z_order="0" {more}>\n<attribute name="team">red</attribute></box>\n'
    )


def cvat(*tracks, start=0):
    meta = f"<meta><job><start_frame>{start}</start_frame></job></meta>"
    body = "".join(
        f'<track id="{id}" label="car" source="manual">\n{track}</track>\n'
        for id, track in enumerate(tracks)
    )
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotations>{meta}\n{body}</annotations>'


def read(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_keyframes(tmp_path / name)


def places(keys):
    return sorted((key.id, key.frame, key.box and key.box[0]) for key in keys)


DRAWN = cvat(box(0) + box(1, 11, keyframe=0) + box(2, 12) + box(3, outside=1), box(5, 50))
DRAWN_PLACES = [("0", 0, 10), ("0", 2, 12), ("0", 3, None), ("1", 0, None), ("1", 5, 50)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (DRAWN, "utf-8"),
        (DRAWN.replace("\n", "\r\n"), "utf-8-sig"),
        ("\n " + DRAWN.replace('"', "'"), "utf-8"),
        (DRAWN.replace("utf-8", "utf-16"), "utf-16"),
    ],
)
def test_cvat_gives_the_drawn_boxes_and_where_tracks_begin_and_end(tmp_path, text, encoding):
    keys = read(tmp_path, "a.XML", text, encoding)
    assert places(keys) == DRAWN_PLACES
    assert keys[0] == Keyframe(0, "0", (10, 20, 30, 40), "car")


def test_cvat_says_nothing_of_the_frames_before_its_task(tmp_path):
    assert places(read(tmp_path, "a.xml", cvat(box(5), start=5))) == [("0", 5, 10)]


def test_a_turned_cvat_box_is_enclosed(tmp_path):
    (key,) = read(tmp_path, "a.xml", cvat(box(0, more='rotation="90.00"')))
    assert key.box == (5, 25, 40, 30)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><annotations>&e12;</annotations>', "entities"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><annotations/>', "entities"),
        ("<annotation><object/></annotation>", "starts with <annotations>"),
        ('<annotations><image id="0"/></annotations>', "CVAT for images"),
        (DRAWN[:-30], r"line \d+: this is not well-formed"),
        (cvat(), "no track with a box"),
        (cvat('<polygon frame="0" points="1,2;3,4;5,9"/>'), "line 4: a track of <polygon>"),
        (cvat(box(0).replace("20.00", "20,5")), "'20,5' is not a number"),
        (cvat(box(0).replace("ytl", "top")), "ytl is missing"),
        (cvat(box(-1)), "frame '-1'"),
        (DRAWN.replace('id="1"', 'id="0"'), "two tracks have the id '0'"),
        (DRAWN.replace('id="1"', 'id="1" task_id="2"'), "several tasks"),
    ],
)
def test_bad_xml_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, "a.xml", text)


@pytest.mark.parametrize("ending", ["", ",1", ",1,1,0.5", ",0,-1,-1,-1"])
@pytest.mark.parametrize("separator", [",", " ", ", ", "\t"])
def test_mot_objects_are_gone_where_a_full_file_lacks_them(tmp_path, ending, separator):
    rows = [(1, 1), (2, 1), (3, 1), (5, 1), (2, 7), (3, 7)]
    text = "".join(f"{frame},{id},{frame}.5,2,3,4{ending}\r\n" for frame, id in rows)
    assert places(read(tmp_path, "a.txt", text.replace(",", separator))) == [
        *[("1", 0, 1.5), ("1", 1, 2.5), ("1", 2, 3.5), ("1", 3, None), ("1", 4, 5.5)],
        *[("7", 0, None), ("7", 1, 2.5), ("7", 2, 3.5), ("7", 3, None)],
    ]


def test_a_few_mot_rows_are_keyframes_and_ignored_rows_are_not(tmp_path):
    text = "1,1,5,2,3,4,1,3,1\n31,1,6,2,3,4,1,3,1\n1,2,7,2,3,4,0,8,1\n"
    keys = read(tmp_path, "a.txt", text)
    assert (places(keys), keys[0].label) == ([("1", 0, 5), ("1", 30, 6)], "class 3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-1,1,1,2,3,4\n", "line 1: frame '-1' must be a whole number from 1"),
        ("1,-1,1,2,3,4,0.9,-1,-1,-1\n", "detections"),
        ("1,1,1,2,3,4\n1,1,2,2,3,4\n", "line 2: track 1 has two boxes"),
        ("1,2,3,4\n", "line 1: expected 6 or"),
        ("", "neither a header"),
    ],
)
def test_bad_mot_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, "a.txt", text)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def test_archives_are_read_as_cvat_exports_them_and_people_repack_them(tmp_path):
    members = {"job/annotations.xml": DRAWN, "__MACOSX/job/._annotations.xml": "\0"}
    assert places(read_keyframes(zipped(tmp_path / "a.zip", members))) == DRAWN_PLACES
    members = {"gt/gt.txt": "1,1,1,2,3,4,1,2,1.0\n", "gt/labels.txt": "cat\r\ndog"}
    assert read_keyframes(zipped(tmp_path / "a.zip", members))[0].label == "dog"


def test_bad_archives_are_named(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="not a readable ZIP"):
        read(tmp_path, "a.zip", "text")
    with pytest.raises(ValueError, match=r"must hold one CVAT \.xml or one gt\.txt, not 0"):
        read_keyframes(zipped(tmp_path / "a.zip", {"a.json": "{}"}))
    monkeypatch.setattr(keyframes, "MAX_XML_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="over the limit of 1 MB"):
        read_keyframes(zipped(tmp_path / "a.zip", {"a.xml": " " * (2 << 20)}))
