"""`lassotrack track -`."""

import gc
import io
import select
import signal
import subprocess
import sys
import tracemalloc

import av
import pytest

from clips import SquareTracker, square_box, squares, truncate, write_video
from lassotrack.cli import main
from lassotrack.pipeline import track

ARGUMENTS = ["track", "-", "--box", "64,12,16,16"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lassotrack.trackers.multi.create", SquareTracker)


def piped(monkeypatch, path, *flags):
    with open(path) as file:
        monkeypatch.setattr("sys.stdin", file)
        return main([*ARGUMENTS, *flags])


def raw_frames(count):
    for image in squares(count):
        planes = av.VideoFrame.from_ndarray(image, "bgr24").to_ndarray(format="yuv420p")
        yield b"FRAME\n" + planes.tobytes()


def started(*flags):
    command = [sys.executable, "-m", "lassotrack", *ARGUMENTS, *flags]
    process = subprocess.Popen(command, bufsize=0, **PIPES)
    process.stdin.write(b"YUV4MPEG2 W96 H64 F25:1 Ip A1:1 C420jpeg\n")
    return process


def next_line(process):
    assert select.select([process.stdout], [], [], 60)[0], "no row came"
    return process.stdout.readline().decode()


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.nut", "a.h264", "a.flv"])
def test_a_piped_video_gives_the_rows_of_its_file(tmp_path, monkeypatch, capsys, name):
    write_video(tmp_path / name, squares(30))
    assert main(["track", name, *ARGUMENTS[2:]]) == 0
    expected = capsys.readouterr().out
    assert piped(monkeypatch, name, "--overlay", "out.mp4") == 0
    assert capsys.readouterr().out == expected


def test_each_row_is_written_before_the_next_frame_is_sent():
    with started() as process:
        for index, frame in enumerate(raw_frames(8)):
            process.stdin.write(frame)
            if index == 0:
                assert next_line(process).startswith("frame,")
            assert next_line(process).startswith(f"{index},{index / 25:g},1,")
        process.stdin.close()
        assert process.wait(60) == 0


def test_jpegs_in_a_pipe_give_rows_as_they_arrive(tmp_path):
    data = write_video(tmp_path / "a.mjpeg", squares(60), codec="mjpeg", options={}).read_bytes()

    class Camera(io.BytesIO):
        def read1(self, size):
            return self.read(min(size, 100))

    camera = Camera(data)
    sent = [data.count(b"\xff\xd8", 0, camera.tell()) for _ in track(camera, square_box(0))]
    assert len(sent) == 60
    assert all(count <= max(index + 3, 8) for index, count in enumerate(sent))


@pytest.mark.parametrize("through_a_pipe", [False, True])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.y4m", {"codec": "rawvideo", "options": {}}),
        ("a.mkv", {}),
        ("live.mkv", {"muxing": {"live": "1"}}),
    ],
)
def test_a_cut_inside_a_frame_replaces_no_result(
    tmp_path, monkeypatch, capsys, name, settings, through_a_pipe
):
    def run():
        if through_a_pipe:
            return piped(monkeypatch, name, "-o", "a.csv")
        return main(["track", name, *ARGUMENTS[2:], "-o", "a.csv"])

    write_video(tmp_path / name, squares(60), **settings)
    assert run() == 0
    whole = (tmp_path / "a.csv").read_text()
    with av.open(name) as container:
        packet = list(container.demux(video=0))[40]
    truncate(tmp_path / name, (packet.pos + packet.size // 2) / (tmp_path / name).stat().st_size)
    assert run() == 2
    assert "the file is truncated" in capsys.readouterr().err
    assert (tmp_path / "a.csv").read_text() == whole


def test_a_silent_pipe_does_not_hold_up_a_signal():
    with started() as process:
        process.stdin.write(b"".join(raw_frames(3)))
        for _ in range(4):
            next_line(process)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
        assert b"kept 3 rows" in process.stderr.read()


def test_memory_is_flat():
    def peak(count):
        data = io.BytesIO(b"YUV4MPEG2 W96 H64 F25:1\n" + next(raw_frames(1)) * count)
        gc.collect()  # empties the interpreter's free lists, which then fill up to 2,000 tuples
        tracemalloc.start()
        assert track(data, square_box(0)).save("a.csv").rows == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(2100) + 20_000 > peak(4000)


def test_objects_can_enter_and_leave_a_stream(tmp_path):
    keys = [(0, "a", None), (5, "a", square_box(5)), (8, "a", None), (10, "a", square_box(10))]
    with write_video(tmp_path / "a.ts", squares(12)).open("rb") as file:
        assert [row.frame for row in track(file, keyframes=keys) if row.visible] == [
            5,
            6,
            7,
            10,
            11,
        ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--at 5", "only forwards: start at frame 5"),
        ("--box 60,12,16,16 --at 0 --at 4 --id a --id a", "only forwards: give it one box"),
        ("--sheet a.jpg", "needs to seek"),
        ("--format csv -o a.ts", "would overwrite"),
        ("--start 40 --at 40", "no frame 40"),
    ],
)
def test_what_a_stream_cannot_do_is_named(tmp_path, monkeypatch, capsys, flags, cause):
    assert piped(monkeypatch, write_video(tmp_path / "a.ts", squares(12)), *flags.split()) == 2
    assert cause in capsys.readouterr().err


def test_what_cannot_be_piped_is_named(tmp_path, monkeypatch, capsys):
    (tmp_path / "empty").touch()
    assert piped(monkeypatch, "empty") == 2
    assert "standard input is not a readable video" in capsys.readouterr().err
    assert piped(monkeypatch, write_video(tmp_path / "a.mp4", squares(900))) == 2
    assert "needs seeking" in capsys.readouterr().err
