import csv
import os
import resource
import shutil
import subprocess
from pathlib import Path

import av
import numpy as np
import PIL.Image
import pytest

from clips import SquareTracker, square_box, squares, truncate, write_video
from lassotrack.media import DamagedSource, StreamSource, open_source
from lassotrack.pipeline import Stretch, track

pytestmark = pytest.mark.usefixtures("exact")
BOX = square_box(0)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def frames_in(path):
    with open(path) as file:
        return [int(row["frame"]) for row in csv.DictReader(file)]


def test_success_replaces_the_earlier_result_and_lists_lost_stretches(tmp_path):
    (tmp_path / "boxes.csv").write_text("earlier")
    summary = track(squares(40, hidden={5, 6, 8, 30}), BOX).save("boxes.csv")
    assert frames_in("boxes.csv") == list(range(40))
    assert os.listdir() == ["boxes.csv"]
    assert (summary.rows, summary.frames) == (40, range(40))
    assert summary.stretches == [Stretch("1", 5, 8, lost=3), Stretch("1", 30, 30, lost=1)]


def test_failures_keep_their_rows_and_every_earlier_result(tmp_path):
    path = truncate(write_video(tmp_path / "clip.avi", squares(60), codec="mjpeg", options={}))
    for mark in ("", ".partial", ".partial-2"):
        before = {file: file.read_bytes() for file in tmp_path.iterdir()}
        with pytest.raises(DamagedSource) as caught:
            track(path, BOX).save("boxes.csv", overlay="out.mp4")
        assert f"in boxes{mark}.csv and" in caught.value.__notes__[0]
        assert frames_in(f"boxes{mark}.csv") == list(range(caught.value.frame))
        assert open_source(f"out{mark}.mp4").length() == caught.value.frame
        assert all(file.read_bytes() == data for file, data in before.items())


@pytest.mark.parametrize(
    "outputs",
    [
        *({"output": f"out/a.{suffix}"} for suffix in ("csv", "jsonl", "xml", "txt", "zip")),
        *({"output": "out/a", "format": format} for format in ("mot", "yolo", "coco")),
        *({"sheet": "out/a.jpg"}, {"sheet": "out/a.png"}, {"overlay": "out/a.mp4"}),
    ],
    ids=str,
)
def test_a_write_that_is_cut_short_fails_and_keeps_the_earlier_result(tmp_path, outputs):
    path = write_video(tmp_path / "clip.mp4", squares(3))
    os.mkdir("out")
    for _ in range(2):  # which imports all that the runs below need
        track(path, keyframes=[(0, "ann", BOX)]).save(**outputs)
    before = {file: file.read_bytes() for file in Path("out").rglob("*") if file.is_file()}
    size, usual = max(map(len, before.values())), resource.getrlimit(resource.RLIMIT_FSIZE)
    for limit in (0, size // 2, size - 20):
        run = track(path, keyframes=[(0, "ann", BOX)])
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
        try:
            with pytest.raises(OSError, match="File too large"):
                run.save(**outputs)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert {file: file.read_bytes() for file in before} == before
        for picture in Path("out").rglob("*.jpg"):
            with PIL.Image.open(picture) as image:
                image.load()


def test_a_failure_without_rows_leaves_nothing():
    with pytest.raises(ValueError, match="no frame 9"):
        track(squares(3), BOX, at=9).save("boxes.xml", overlay="out.mp4")
    with pytest.raises(FileNotFoundError, match=r"nowhere/out\.mp4"):
        track(squares(3), BOX).save("boxes.csv", overlay="nowhere/out.mp4")
    assert not os.listdir()


@pytest.mark.parametrize(
    "outputs",
    [
        {"overlay": "clip.mp4"},
        {"overlay": "soft.mp4"},
        {"overlay": "hard.mp4"},
        {"output": "./keys.csv"},
        {"output": "clip.mp4", "format": "csv"},
        {"output": "new.mp4", "format": "csv", "overlay": "new.mp4"},
    ],
)
def test_an_output_never_overwrites_an_input(tmp_path, outputs):
    write_video(tmp_path / "clip.mp4", squares(3))
    os.symlink("clip.mp4", "soft.mp4")
    os.link("clip.mp4", "hard.mp4")
    (tmp_path / "keys.csv").write_text("frame,id,x,y,w,h\n0,1,64,12,16,16\n")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(ValueError, match="would overwrite"):
        track("clip.mp4", keyframes="keys.csv").save(**outputs)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "real.csv").write_text("earlier")
    os.symlink("real.csv", "link.csv")
    track(squares(3), BOX).save("link.csv")
    assert os.path.islink("link.csv")
    assert frames_in("real.csv") == [0, 1, 2]


def test_the_overlay_keeps_uneven_timing(tmp_path):
    millis = np.cumsum([0] + [20, 95, 33] * 7)
    path = write_video(tmp_path / "clip.mkv", squares(22), millis=millis)
    track(path, square_box(10), at=10, start=2).save(overlay="out.mp4")
    times = [frame.time for frame in open_source("out.mp4").frames()]
    assert times == pytest.approx((millis[2:] - millis[2]) / 1000)


def test_the_overlay_shows_held_and_lost_boxes():
    frames = StreamSource(squares(8, hidden={6}, size=(200, 120)), rate=10)
    track(frames, square_box(2), at=2).save(overlay="out.mp4")
    shown = list(open_source("out.mp4").frames())
    assert shown[-1].time == pytest.approx(0.7)
    green, red = (
        [(frame.image[..., channel] - frame.image.mean(axis=2) > 60).sum() for frame in shown]
        for channel in (1, 2)
    )
    assert [count > 100 for count in red] == [index == 6 for index in range(8)]
    assert [count > 100 for count in green] == [index != 6 for index in range(8)]


def test_the_overlay_shows_a_scene_of_low_contrast_and_nothing_that_is_gone():
    images = list(squares(4, size=(200, 120)))
    keyframes = [(0, "a", BOX), (1, "a", None)]
    track((7700 + image.astype(np.uint16) for image in images), keyframes=keyframes).save(
        overlay="out.mp4"
    )
    shown = [frame.image[:100].astype(int) for frame in open_source("out.mp4").frames()]
    errors = [np.abs(a - b[:100]).max() for a, b in zip(shown, images, strict=True)]
    assert errors[0] > 150 > 100 > max(errors[1:])


@pytest.mark.parametrize(("method", "frames"), [("init", 4), ("update", 5)])
def test_running_out_of_memory_keeps_the_rows(monkeypatch, method, frames):
    calls, real = [], getattr(SquareTracker, method)

    def failing(*arguments):
        calls.append(1)
        if len(calls) == {"init": 2, "update": 6}[method]:
            raise MemoryError
        return real(*arguments)

    monkeypatch.setattr(SquareTracker, method, failing)
    keyframes = [(0, "a", BOX), (0, "b", None), (3, "b", square_box(3, 1))]
    with pytest.raises(MemoryError, match="track fewer") as caught:
        track(squares(9, 2), keyframes=keyframes).save("boxes.csv")
    assert set(frames_in("boxes.csv")) == set(range(frames))
    assert "in boxes.csv" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("names", "advice"),
    [
        ("1 2 10", "Natural"),
        ("01 02 10", None),
        ("1.04 1.2 1.25", None),
        ("1.05 1.5 2.25 10.2", "Natural"),
        ("2.25 2.5 10.2", "Predefined"),
    ],
)
def test_the_run_says_how_cvat_must_sort_the_images(tmp_path, names, advice):
    for name, image in zip(names.split(), squares(9), strict=False):
        PIL.Image.fromarray(image).save(f"{name}.png")
    notes = [note for note in track(".", BOX).save("a.xml").notes if "sorting" in note]
    assert [advice in note for note in notes] == [True] * bool(advice)
    assert not track(".", BOX).save("a.csv").notes


def test_every_thins_the_rows_but_keeps_the_keyframes():
    summary = track(squares(12), square_box(3), at=3, start=1).save("boxes.csv", every=5)
    assert (frames_in("boxes.csv"), summary.rows) == ([1, 3, 6, 11], 4)


def test_an_odd_sized_overlay_is_what_browsers_need(tmp_path):
    track(squares(10, size=(319, 191)), BOX).save(overlay="out.mp4")
    with av.open("out.mp4") as container:
        video = container.streams.video[0].codec_context
        assert (video.name, video.pix_fmt) == ("h264", "yuv420p")
        assert (video.width, video.height) == (320, 192)
    data = (tmp_path / "out.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_overlay_plays_in_chromium(tmp_path):
    track(squares(15, size=(319, 191)), BOX).save(overlay="out.mp4")
    page = tmp_path / "page.html"
    page.write_text(
        '<video src="out.mp4" autoplay muted onerror="console.log(`played nothing`)" onended="'
        'console.log(`played ${this.videoWidth}x${this.videoHeight} for ${this.currentTime}`)">'
    )
    flags = (
        "--headless --no-sandbox --disable-gpu --enable-logging=stderr --no-first-run "
        "--disable-background-networking --disable-component-update --no-proxy-server"
    )
    command = ["timeout", "60", "chromium", *flags.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += [f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        outcome = next((line for line in browser.stderr if "played" in line), "")
        browser.terminate()
    assert "played 320x192 for 0.5" in outcome


@pytest.mark.parametrize(("end", "closed"), [(8, True), (9, False), (None, False)])
def test_cvat_closes_a_track_only_on_a_frame_that_exists(tmp_path, end, closed):
    millis = [*range(9), 2000]  # so that the header suggests many more frames
    path = write_video(tmp_path / "clip.mkv", squares(10), millis=millis)
    track(path, BOX, end=end, cvat_frames=range(999)).save("tracks.xml")
    assert ('frame="9" outside="1"' in (text := (tmp_path / "tracks.xml").read_text())) == closed
    assert 'frame="10"' not in text
