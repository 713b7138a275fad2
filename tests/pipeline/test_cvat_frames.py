"""Jobs, stepped tasks and projects: a box must be on the same picture here and in CVAT."""

import os
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import PIL.Image
import pytest

from clips import square_box, squares, write_video
from lassotrack.cli import main
from lassotrack.formats.keyframes import read_keyframes
from lassotrack.pipeline import track

pytestmark = pytest.mark.usefixtures("exact")
LENGTH = 40
tasks = pytest.mark.parametrize(
    "frames", [range(10, 20), range(20), range(0, LENGTH, 5), range(7, 33, 5)], ids=str
)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "a.mp4", squares(LENGTH))


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def described(frames, id=1, subset="default"):
    step = f"step={frames.step}" if frames.step > 1 else ""
    return (
        f"<id>{id}</id><size>{len(frames)}</size><subset>{subset}</subset>"
        f"<start_frame>{frames.start}</start_frame><stop_frame>{frames.stop - 1}</stop_frame>"
        f"<frame_filter>{step}</frame_filter>"
        f"<segments><segment><id>9</id><start>0</start><stop>{len(frames) - 1}</stop></segment>"
        "</segments>"
    )


def sized(width=96, height=64):
    return f"<original_size><width>{width}</width><height>{height}</height></original_size>"


def box(frame, offset=0, outside=0, keyframe=1):
    x, y, w, h = square_box(frame)
    return (
        f'<box frame="{frame + offset}" keyframe="{keyframe}" outside="{outside}" occluded="0" '
        f'xtl="{x:.2f}" ytl="{y:.2f}" xbr="{x + w:.2f}" ybr="{y + h:.2f}" z_order="0"></box>'
    )


def exported(meta, boxes, more=""):
    track = f'<track id="0" label="car" source="manual" {more}>{boxes}</track>'
    Path("in.xml").write_text(f"<annotations><meta>{meta}</meta>{track}</annotations>")
    return "in.xml"


def drawn(frames, offset=0):
    """A track with a key frame on the first of `frames`."""
    return "".join(box(n, offset, keyframe=int(n == frames[0])) for n in frames)


def shown_in(frames, name):
    """The left edge that a task of these frames shows on each, once it has imported the file."""
    if name.endswith(".zip"):
        rows = [line.split(b",") for line in zipfile.ZipFile(name).read("gt/gt.txt").split()]
        return {frames[int(row[0]) - 1]: float(row[2]) for row in rows}
    boxes = {int(each.get("frame")): each for each in ElementTree.parse(name).iter("box")}
    assert set(boxes) <= set(frames), "CVAT raises: Unknown frame"
    assert len(boxes) == Path(name).read_text().count("<box ")
    latest = {n: boxes[max(m for m in boxes if m <= n)] for n in frames if n >= min(boxes)}
    return {n: float(each.get("xtl")) for n, each in latest.items() if each.get("outside") == "0"}


def edges(frames):
    return {frame: square_box(frame)[0] for frame in frames}


@tasks
@pytest.mark.parametrize("name", ["a.xml", "a.zip"])
@pytest.mark.parametrize("kind", ["job", "task"])
def test_keyframes_from_cvat_give_a_file_for_the_same_frames(video, frames, name, kind):
    keys = exported(f"<{kind}>{described(frames)}</{kind}>{sized()}", drawn(frames))
    assert main(["track", str(video), "--keyframes", keys, "-o", name]) == 0
    assert shown_in(frames, name) == edges(frames)
    track(video, keyframes=name).save("b.xml")
    assert shown_in(frames, "b.xml") == edges(frames)


@tasks
def test_xml_has_no_frame_but_the_run_s_own_if_nothing_describes_the_task(video, frames):
    keys = [(frames[0], "a", square_box(frames[0]))]
    run = track(video, keyframes=keys, start=frames.start, end=frames.stop - 1)
    notes = run.save("a.xml", every=frames.step).notes
    assert shown_in(frames, "a.xml") == edges(frames)
    assert any("--cvat-frames 0-" in note for note in notes) == (frames.stop < LENGTH)


def test_a_range_within_a_task_is_closed_on_the_task_s_next_frame(video):
    frames = range(0, LENGTH, 5)
    track(video, square_box(10), at=10, start=8, end=22, cvat_frames=frames).save("a.xml")
    assert shown_in(frames, "a.xml") == edges([10, 15, 20])


@pytest.mark.parametrize("name", ["a.xml", "a.zip"])
def test_keyframes_between_a_task_s_frames_and_losses_stay_on_its_frames(name):
    keys = [(1, "a", square_box(1)), (12, "a", None), (21, "a", square_box(21))]
    keys += [(26, "a", None), (28, "a", square_box(28)), (33, "a", None)]
    frames = range(0, LENGTH, 5)
    track(squares(LENGTH, hidden={5}), keyframes=keys, cvat_frames=frames).save(name)
    assert shown_in(frames, name) == edges([0, 10, 25, 30])
    again = {row.frame for row in track(squares(LENGTH), keyframes=name) if row.visible}
    assert {0, 11, 25, 30, 32} <= again
    assert again.isdisjoint([*range(12, 21), *range(33, LENGTH)])


def test_a_job_is_tracked_into_from_a_box_outside_it(video):
    summary = track(video, square_box(3), at=3, cvat_frames=range(10, 20)).save("a.xml")
    assert (summary.frames, shown_in(range(10, 20), "a.xml")) == (
        range(3, 20),
        edges(range(10, 20)),
    )
    assert [key.frame for key in read_keyframes("a.xml")] == [10]


def project(*described):
    return (
        f"<project><tasks>{''.join(f'<task>{each}</task>' for each in described)}</tasks></project>"
    )


@tasks
@pytest.mark.parametrize(("subset", "offset"), [("train", 15 + 2 + 3 * 4), ("val", 0)])
def test_a_project_s_offset_is_removed(video, frames, subset, offset):
    meta = project(
        described(range(15), 1, "train") + sized(640, 480),
        described(range(2, 12, 3), 2, "train"),
        described(frames, 3, subset) + sized(),
    )
    keys = exported(meta, drawn(frames[1:], offset), f'task_id="3" subset="{subset}"')
    track(video, keyframes=keys).save("a.xml")
    assert shown_in(frames, "a.xml") == edges(frames[1:])


@pytest.mark.parametrize(
    ("task", "message"), [("2", "beyond its task's frames"), ("3", "does not describe")]
)
def test_a_project_whose_offset_is_in_doubt_is_refused(task, message):
    meta = project(described(range(15), 1), described(range(20), 2))
    with pytest.raises(ValueError, match=message):
        read_keyframes(exported(meta, drawn(range(20)), f'task_id="{task}"'))


@pytest.mark.parametrize(
    "meta", ["<job></job>{}", "<task>{}</task>", project("<id>1</id><size>9</size>{}")]
)
@pytest.mark.parametrize("size", [(192, 128), (64, 96)])
def test_boxes_drawn_on_pictures_of_another_size_are_refused(video, capsys, meta, size):
    keys = exported(meta.format(sized(*size)), box(0))
    assert main(["track", str(video), "--keyframes", keys, "-o", "a.csv"]) == 2
    assert f"{size[0]}x{size[1]} (their original_size)" in capsys.readouterr().err
    with pytest.raises(ValueError, match="the video's are 96x64"):
        track(squares(2), keyframes=keys).save("a.csv")
    assert os.listdir() == [keys]


@pytest.mark.parametrize(
    ("boxes", "named"),
    [
        (box(10) + box(15, outside=1), True),
        (box(35), True),
        (box(10) + box(15, keyframe=0) + box(20, outside=1), False),
        (box(10), False),
    ],
)
def test_the_summary_names_a_box_that_was_drawn_as_a_shape(video, capsys, boxes, named):
    keys = exported(f"<task>{described(range(0, LENGTH, 5))}</task>", boxes)
    assert main(["track", str(video), "--keyframes", keys]) == 0
    assert ("as a Shape and not as a Track: 0 on frame" in capsys.readouterr().err) == named


def mot(numbered):
    """As CVAT exports it, from each row's number and the frame that it is of."""
    rows = (f"{n},1,{square_box(frame)[0]},12.0,16.0,16.0,1,1,1.0\r\n" for n, frame in numbered)
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr("gt/gt.txt", "".join(rows))
        archive.writestr("gt/labels.txt", "car")
    return "in.zip"


def given(run):
    return {row.frame: row.box[0] for row in run if row.keyframe and row.visible}


@tasks
def test_mot_is_counted_as_the_job_counts(video, frames):
    keys = mot(each for each in enumerate(frames, 1) if each[0] != 3)
    rows = list(track(video, keyframes=keys, cvat_frames=frames))
    assert given(rows) == edges({*frames} - {frames[2]})
    assert [row.frame for row in rows if row.gone] == [frames[2]]


def test_mot_that_may_be_of_a_job_is_not_guessed_at(video):
    keys = mot(enumerate(range(5, 25), 1))
    with pytest.raises(ValueError, match="give --cvat-frames 5-24 if"):
        track(video, keyframes=keys, start=5, end=24)
    with pytest.raises(ValueError, match="has a frame 20, but the job has only 4 frames"):
        track(video, keyframes=keys, cvat_frames=range(5, 25, 5))
    assert "taken to be of the whole video" in track(video, keyframes=keys).save().notes[0]


@pytest.mark.parametrize(("first", "step"), [(0, 1), (1, 1), (100, 1), (0, 5)])
@pytest.mark.parametrize("frames", [range(6), range(2, 5)], ids=str)
def test_mot_of_numbered_images_is_on_the_same_pictures_both_ways(first, step, frames):
    os.mkdir("img")
    for index, image in enumerate(squares(6)):
        PIL.Image.fromarray(image).save(f"img/{first + step * index:04d}.png")
    keys = mot((first + step * index, index) for index in frames)
    assert given(track("img", keyframes=keys)) == edges(frames)
    track("img", keyframes=keys).save("a.zip")
    assert shown_in(range(6), "a.zip") == given(track("img", keyframes="a.zip")) == edges(range(6))


def test_mot_with_a_frame_0_counts_from_there(video):
    assert given(track(video, keyframes=mot(enumerate(range(3))))) == edges(range(3))
