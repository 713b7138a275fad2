import csv
import io
import json
import os
import re
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from clips import square_box, squares, truncate, write_video
from lassotrack.cli import main
from lassotrack.geometry import iou
from lassotrack.pipeline import track

COMMAND = [sys.executable, "-m", "lassotrack", "track"]
BOX = ["--box", "64,12,16,16"]


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_video(tmp_path / "clip.mkv", squares(12, lanes=2))


def read(text):
    return list(csv.DictReader(io.StringIO(text)))


def boxes(rows):
    return np.array([[float(row[column]) for column in "xywh"] for row in rows])


def test_two_objects_from_the_middle(capsys):
    given = ["--box", "58,12,16,16", "--box", "(48, 36, 16, 16)", "--at", "6"]
    assert main(["track", "clip.mkv", *given, "--start", "1", "--end", "10"]) == 0
    out, err = capsys.readouterr()
    rows = read(out)
    assert [(int(row["frame"]), row["id"]) for row in rows] == [
        (frame, name) for frame in range(1, 11) for name in "12"
    ]
    truth = [square_box(int(row["frame"]), int(row["id"]) - 1) for row in rows]
    assert iou(boxes(rows), truth).mean() > 0.7
    assert err.startswith("20 rows: 2 objects on frames 1 to 10\n")


def test_boxes_add_to_a_keyframe_file(tmp_path, capsys):
    (tmp_path / "keys.csv").write_text("frame,id,x,y,w,h\n0,1,64,12,16,16\n")
    assert main(["track", "clip.mkv", "--keyframes", "keys.csv", "--box", "54,36,16,16"]) == 0
    assert {row["id"] for row in read(capsys.readouterr().out)} == {"1", "2"}
    assert main(["track", "clip.mkv", "--keyframes", "keys.csv", "-o", "keys.csv"]) == 2
    assert "would overwrite the input keys.csv" in capsys.readouterr().err


def test_labels_rate_and_numbering(tmp_path, capsys):
    two = [*BOX, "--box", "54,36,16,16", "--id", "ann", "--id", "bo", "--end", "1"]
    for labels, expected in ((["p"], "pp"), (["p", "q"], "pq")):
        flags = [word for label in labels for word in ("--label", label)]
        assert main(["track", "clip.mkv", *two, *flags, "--fps", "1/2"]) == 0
        rows = read(capsys.readouterr().out)[2:]
        assert [(row["time"], row["label"]) for row in rows] == [("2", each) for each in expected]
    assert main(["track", "clip.mkv", *two, "-o", "a.txt"]) == 0
    assert "Track numbers: 1 = ann, 2 = bo\n" in capsys.readouterr().err
    assert main(["track", "clip.mkv", "--keyframes", "a.txt", "--label", "p", "--end", "1"]) == 0
    assert {row["label"] for row in read(capsys.readouterr().out)} == {"p"}


def test_classes_and_the_frames_of_a_job_reach_mot(tmp_path):
    flags = ["--label", "a, b", "--classes", 'car, "a, b",bus', "--cvat-frames", "2-6/2"]
    assert main(["track", "clip.mkv", *BOX, *flags, "-o", "a", "--format", "mot"]) == 0
    assert (tmp_path / "a/gt/labels.txt").read_text() == "car\na, b\nbus\n"
    rows = np.loadtxt(tmp_path / "a/gt/gt.txt", delimiter=",")
    assert rows[:, [0, 7]].tolist() == [[1, 2], [2, 2], [3, 2]]
    assert rows[:, 2] == pytest.approx([square_box(n)[0] for n in (2, 4, 6)], abs=0.9)


def test_the_summary_lists_where_an_object_shows_before_its_box(tmp_path, capsys):
    (tmp_path / "keys.csv").write_text("frame,id,x,y,w,h,visible\n0,a,,,,,0\n4,a,60,12,16,16,1\n")
    flags = ["--keyframes", "keys.csv", "--end", "5", "--format", "yolo", "-o", "set"]
    assert main(["track", "clip.mkv", *flags]) == 0
    assert "  a: frames 0-3 in view, but given as gone\n" in capsys.readouterr().err


def test_running_out_of_memory_is_one_line(monkeypatch, capsys):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("lassotrack.MultiTracker.add", exhausted)
    assert main(["track", "clip.mkv", *BOX, "-o", "a.csv"]) == 2
    assert re.fullmatch(r".*out of memory.*; kept 1 rows .*\n", capsys.readouterr().err)


def test_method_seed_and_options_reach_the_tracker(capsys):
    def by_python(**settings):
        return np.array([r.box for r in track("clip.mkv", square_box(0), end=3, **settings)])

    flags = ["--end", "3", "--method", "mjdl", "--seed", "5", "--option", "particles=50", "-q"]
    assert main(["track", "clip.mkv", *BOX, *flags]) == 0
    out, err = capsys.readouterr()
    assert not err
    assert boxes(read(out)) == pytest.approx(
        by_python(method="mjdl", seed=5, particles=50), abs=1e-3
    )
    assert boxes(read(out)) != pytest.approx(by_python(method="mjdl", particles=50), abs=1e-3)


@pytest.mark.parametrize(
    ("flags", "files", "opening"),
    [
        ("-o a.CSV", ["a.CSV"], "frame,time"),
        ("-o a.jsonl", ["a.jsonl"], '{"frame": 0'),
        ("-o a.xml", ["a.xml"], "<?xml"),
        ("-o a.txt", ["a.txt"], "1,1,64,12,16,16,1,1,1"),
        ("-o a.txt --format CSV", ["a.txt"], "frame,time"),
        ("-o a --format mot", ["a/gt/gt.txt", "a/gt/labels.txt"], "1,1,64"),
        ("-o a/gt/gt.txt", ["a/gt/gt.txt", "a/gt/labels.txt"], "1,1,64"),
    ],
)
def test_formats(tmp_path, flags, files, opening):
    assert main(["track", "clip.mkv", *BOX, "--end", "1", *flags.split()]) == 0
    found = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*"))
    assert found == [*files, "clip.mkv"]
    assert (tmp_path / files[0]).read_text().startswith(opening)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("clip.mkv", "say what to track"),
        ("none.mp4 --box 1,1,9,9", "none.mp4: no such file"),
        ("clip.mkv --box 1,2,3", "four numbers"),
        ("clip.mkv --box 1,2,0,4", "too small"),
        ("clip.mkv --box 1,2,nan,4", "finite"),
        ("clip.mkv --box 500,2,9,9", "outside the 96x64 frame"),
        ("clip.mkv --box 1,1,9,9 --at 12", "no frame 12"),
        ("clip.mkv --box 1,1,9,9 --at 1 --at 2", "2 --at for 1 --box"),
        ("clip.mkv --box 1,1,9,9 --at 1 --start 2", "outside the range"),
        ("clip.mkv --box 1,1,9,9 --method best", "best"),
        ("clip.mkv --box 1,1,9,9 --option speed", "NAME=VALUE"),
        ("clip.mkv --box 1,1,9,9 --option speed=1", "speed"),
        ("clip.mkv --box 1,1,9,9 --option seed=1", "seed"),
        ("clip.mkv --box 1,1,9,9 --seed -1", "seed"),
        ("clip.mkv --box 1,1,9,9 -o boxes.json", "cannot tell the format"),
        ("clip.mkv --box 1,1,9,9 -o no/boxes.csv", "no/boxes.csv: No such file"),
        ("clip.mkv --box 1,1,9,9 -o new/ --format csv", "new/ names a folder"),
        ("clip.mkv --box 1,1,9,9 --keyframes=", "No such file"),
        ("clip.mkv --box 1,1,9,9 --overlay out.gif", ".mp4"),
        ("clip.mkv --box 1,1,9,9 --fps fast", "--fps 'fast'"),
        ("clip.mkv --box 1,1,9,9 --fps 1/0", "--fps '1/0'"),
        ("clip.mkv --box 1,1,9,9 --label a --label b", "2 --label for 1 --box"),
        ("clip.mkv --box 1,1,9,9 --format yolo", "written to a folder"),
        ("clip.mkv --box 1,1,9,9 --format coco -o clip.mkv", "is a file"),
        ("clip.mkv --box 1,1,9,9 --format cvat -o a.zip", "only MOT"),
        ("clip.mkv --box 1,1,9,9 --keep-doubtful", "only yolo and coco"),
        ("clip.mkv --box 1,1,9,9 --sheet a.gif", ".jpg or .png"),
        ("clip.mkv --box 1,1,9,9 --format yolo -o set --sheet no/a.jpg", "no/a.jpg: No such"),
        ("clip.mkv --box 1,1,9,9 --label cat --classes car,person", "'cat', which is not among"),
        ("clip.mkv --box 1,1,9,9 --classes car --format yolo -o set", "one of them as its label"),
        ("clip.mkv --box 1,1,9,9 --label a --classes a,b,a", "listed twice"),
        ("clip.mkv --box 1,1,9,9 --label a --classes a,A", "look alike"),
        ("clip.mkv --box 1,1,9,9 --label a --classes a,,b", "class '' must have"),
        ("clip.mkv --box 1,1,9,9 --cvat-frames 5", "must be FIRST-LAST"),
        ("clip.mkv --box 1,1,9,9 --cvat-frames 5-2", "must run upwards"),
        ("clip.mkv --box 1,1,9,9 --cvat-frames 5-9 --end 3 -o a.xml", "none of the frames"),
        ("- --select", "needs to seek"),
        ("clip.mkv --keyframes none.csv", "none.csv"),
    ],
)
def test_bad_input_is_one_line_and_status_2(capsys, line, cause):
    assert main(["track", *line.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert os.listdir() == ["clip.mkv"]


def test_a_truncated_video(tmp_path, capsys):
    truncate(write_video(tmp_path / "cut.avi", squares(40), codec="mjpeg", options={}))
    assert main(["track", "cut.avi", *BOX, "-o", "boxes.csv"]) == 2
    count = len(read((tmp_path / "boxes.csv").read_text()))
    assert capsys.readouterr().err == (
        f"lassotrack: cut.avi is damaged at frame {count}: the file is truncated; "
        f"kept {count} rows (frames 0 to {count - 1}) in boxes.csv\n"
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_keeps_the_rows_and_the_earlier_result(tmp_path, number):
    write_video(tmp_path / "long.mp4", squares(3000))
    earlier, partial = tmp_path / "boxes.csv", tmp_path / "boxes.partial.csv"
    earlier.write_text("earlier")
    with subprocess.Popen(
        [*COMMAND, "long.mp4", *BOX, "-o", "boxes.csv", "--overlay", "out.mp4"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (partial.exists() and partial.stat().st_size > 200):
            time.sleep(0.01)
        process.send_signal(number)
        err = process.stderr.read()
    count = len(read(partial.read_text()))
    assert process.returncode == 130
    assert err == (
        f"lassotrack: interrupted; kept {count} rows (frames 0 to {count - 1}) in "
        f"boxes.partial.csv and {count} overlay frames in out.mp4\n"
    )
    assert earlier.read_text() == "earlier"


@pytest.mark.parametrize(
    ("limit", "flags", "culprit"), [(1500, [], "a.jsonl"), (4000, ["--overlay", "o.mp4"], "o.mp4")]
)
def test_a_full_disk_keeps_whole_rows(tmp_path, limit, flags, culprit):
    noise = np.random.default_rng(0).integers(0, 256, (12, 64, 96, 3), np.uint8)
    write_video(tmp_path / "clip.mkv", noise)
    done = subprocess.run(
        [*COMMAND, "clip.mkv", *BOX, "-o", "a.jsonl", *flags],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    frames = [json.loads(line)["frame"] for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert frames == list(range(max(len(frames), 3)))
    assert done.returncode == 2
    assert done.stderr.startswith(f"lassotrack: {culprit}: File too large; kept {len(frames)} rows")
    assert sorted(os.listdir()) == ["a.jsonl", "clip.mkv"]


def test_a_pedestrian_on_real_video(data_dir, tmp_path):
    folder = data_dir / "otb" / "Crossing"
    flags = ["--box", "204,150,17,50", "-o", "boxes.csv", "--overlay", "out.mp4"]
    assert main(["track", str(folder / "video.mp4"), *flags]) == 0
    lines = (folder / "groundtruth_rect.txt").read_text().replace(",", " ").splitlines()
    found = boxes(read((tmp_path / "boxes.csv").read_text()))
    assert len(found) == 120
    assert iou(found, np.loadtxt(lines) - (1, 1, 0, 0)).mean() > 0.55
