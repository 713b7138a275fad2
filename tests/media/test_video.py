import itertools
import shutil
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest

from clips import number_of, numbered_image, truncate, write_video
from lassotrack.media import DamagedSource, open_source, video

COUNT = 60
UNEVEN = np.cumsum([0] + [20 + 60 * (index % 7 == 0) + index for index in range(COUNT - 1)])
KINDS = {
    "plain.mp4": {"muxing": {"movflags": "+faststart"}},
    "fragments.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "open-gop.mkv": {"options": {"x264-params": "keyint=12:scenecut=0:open-gop=1:b-adapt=0"}},
    "refresh.mkv": {"options": {"x264-params": "keyint=12:intra-refresh=1:bframes=0"}},
    "one-key.mkv": {"options": {"x264-params": "keyint=infinite:scenecut=0"}},
    "uneven.mkv": {"millis": UNEVEN},
    "uneven.mp4": {"millis": UNEVEN, "muxing": {"movflags": "+faststart"}},
    "plain.ts": {},
    "plain.m2ts": {},
    "mpeg2.ts": {"codec": "mpeg2video", "options": {"bf": "2", "g": "12", "qmax": "4"}},
    "b-frames.avi": {},
    "jpeg.avi": {"codec": "mjpeg", "options": {}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "12", "deadline": "realtime"}},
    "plain.flv": {},
    "raw.h264": {},
}


def make(folder, name):
    return write_video(folder / name, map(numbered_image, range(COUNT)), **KINDS[name])


@pytest.fixture(params=[False, True], ids=["in turn", "ahead"])
def either_way(request, monkeypatch):
    with ThreadPoolExecutor(1) as reader:
        monkeypatch.setattr(video.VideoSource, "reader", reader if request.param else None)
        yield


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("name", KINDS)
def test_numbers_and_times_are_right_in_any_order(tmp_path, monkeypatch, name):
    monkeypatch.setattr(video, "_MEMORY_BLOCK_FRAMES", 5)
    monkeypatch.setattr(video, "_DISK_BLOCK_BYTES", 300_000)
    monkeypatch.setattr(video, "_MAX_PASSES", 4)
    path = make(tmp_path, name)
    times = KINDS[name].get("millis", 40 * np.arange(COUNT)) / 1000

    def check(frames, expected):
        frames, expected = list(frames), list(expected)
        assert [frame.index for frame in frames] == expected
        assert [number_of(frame.image) for frame in frames] == expected
        assert [frame.time for frame in frames] == pytest.approx(times[expected], abs=1e-6)

    source = open_source(path)
    check(source.frames(31, 40), range(31, 40))
    check(source.backwards(0, 1000), reversed(range(COUNT)))
    check(source.frames(), range(COUNT))
    for start in (59, 12, 36, 35, 11):
        check(source.frames(start, start + 1), [start])
    check(source.frames(COUNT), [])
    check(open_source(path).backwards(7, 50), reversed(range(7, 50)))
    assert open_source(path).length() == COUNT
    for start, stop in [(3, 9), (3, 41), (0, COUNT)]:
        source = open_source(path)
        source.keep(start, stop)
        forwards = source.frames()
        check(itertools.islice(forwards, stop), range(stop))
        check(source.backwards(start, stop), reversed(range(start, stop)))
        check(source.frames(start, stop), range(start, stop))
        check(forwards, range(stop, COUNT))


@pytest.mark.usefixtures("either_way")
def test_frames_that_were_kept_are_not_decoded_again(tmp_path):
    source = open_source(path := make(tmp_path, "one-key.mkv"))
    source.keep(10, 50)
    list(source.frames())
    path.unlink()
    assert [number_of(frame.image) for frame in source.backwards(10, 50)] == [*range(49, 9, -1)]


@pytest.mark.parametrize("name", ["plain.mp4", "plain.ts", "uneven.mkv", "b-frames.avi"])
def test_a_known_frame_is_reached_by_seeking(tmp_path, name):
    source, skipped = open_source(make(tmp_path, name)), []
    source.length()
    source.on_skip = lambda: skipped.append(1)
    assert number_of(source.frame(50).image) == 50
    assert len(skipped) < 30


def test_joined_recordings_keep_counting(tmp_path):
    parts = [
        write_video(tmp_path / "part.ts", map(numbered_image, numbers)).read_bytes()
        for numbers in (range(30), range(30, 60))
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    source = open_source(tmp_path / "joined.ts")
    assert [frame.time for frame in source.frames()] == pytest.approx(np.arange(60) / 25)
    assert [number_of(source.frame(index).image) for index in range(60)] == list(range(60))


def test_a_change_of_resolution_keeps_the_first_size(tmp_path):
    parts = [
        write_video(
            tmp_path / "part.ts", [numbered_image(5).repeat(zoom, 0).repeat(zoom, 1)] * 9
        ).read_bytes()
        for zoom in (1, 2)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    frames = list(open_source(tmp_path / "joined.ts").backwards(0, 18))
    assert [(f.image.shape, number_of(f.image)) for f in frames] == [((64, 96, 3), 5)] * 18


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("share", [0.45, 0.6, 0.83])
@pytest.mark.parametrize("name", [name for name in KINDS if name != "raw.h264"])
def test_truncation_is_named_after_the_sound_frames(tmp_path, name, share):
    path = make(tmp_path, name)
    whole = [frame.image for frame in open_source(path).frames()]
    frames = []
    with pytest.raises(DamagedSource) as caught:
        frames.extend(open_source(truncate(path, share)).frames())
    assert caught.value.frame == len(frames) > 5
    assert f"damaged at frame {len(frames)}" in str(caught.value)
    assert all(np.array_equal(frame.image, whole[frame.index]) for frame in frames)


def test_a_transport_stream_cut_between_packets_gives_no_wrong_number(tmp_path):
    path = make(tmp_path, "plain.ts")
    data, noticed = path.read_bytes(), 0
    for packets in range(120, 160):
        path.write_bytes(data[: 188 * packets])
        frames = []
        try:
            frames.extend(open_source(path).frames())
        except DamagedSource:
            noticed += 1
        assert [number_of(frame.image) for frame in frames] == list(range(len(frames)))
    assert noticed > 25


@pytest.mark.parametrize("dropped", range(54, 59))
def test_a_frame_that_the_camera_dropped_is_no_truncation(tmp_path, dropped):
    millis = 40 * np.delete(np.arange(COUNT), dropped)
    images = map(numbered_image, range(COUNT - 1))
    path = write_video(tmp_path / "a.ts", images, millis=millis)
    assert [number_of(frame.image) for frame in open_source(path).frames()] == [*range(COUNT - 1)]


@pytest.mark.parametrize("name", [name for name in KINDS if name != "raw.h264"])
def test_a_blank_stretch_shifts_no_number(tmp_path, name):
    path = make(tmp_path, name)
    data, times = path.read_bytes(), [frame.time for frame in open_source(path).frames()]
    for start in range(len(data) // 4, len(data) * 3 // 4, len(data) // 14):
        path.write_bytes(data[:start] + bytes(4096) + data[start + 4096 :])
        frames = []
        try:
            frames.extend(open_source(path).frames())
            assert len(frames) == COUNT
        except DamagedSource as damage:
            assert damage.frame == len(frames)  # noqa: PT017
        assert [frame.time for frame in frames] == times[: len(frames)]


def test_packets_lost_from_a_transport_stream_shift_no_number(tmp_path):
    path = write_video(
        tmp_path / "a.ts",
        map(numbered_image, range(COUNT)),
        codec="libx265",
        options={"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    )
    with av.open(path) as container:
        places = [packet.pos for packet in container.demux(video=0)]
    data, frames = path.read_bytes(), []
    path.write_bytes(data[: places[30]] + data[places[31] :])
    with pytest.raises(DamagedSource, match="pictures are missing"):
        frames.extend(open_source(path).frames())
    assert [number_of(frame.image) for frame in frames] == list(range(max(len(frames), 25)))


@pytest.mark.parametrize("name", ["jpeg.avi", "plain.mp4", "open-gop.mkv", "vp9.webm"])
def test_a_bad_first_picture_is_not_passed_over(tmp_path, name):
    path = make(tmp_path, name)
    with av.open(path) as container:
        first = bytes(next(container.demux(video=0)))
    path.write_bytes(path.read_bytes().replace(first, bytes(len(first)), 1))
    with pytest.raises(ValueError, match=r"damaged at frame 0|not a readable video"):
        open_source(path)


@pytest.mark.parametrize("name", ["jpeg.avi", "b-frames.avi"])
def test_a_first_picture_that_has_lost_its_header_is_not_passed_over(tmp_path, name):
    path = make(tmp_path, name)
    data = path.read_bytes()
    start = data.index(b"movi") + 4
    path.write_bytes(data[:start] + bytes(64) + data[start + 64 :])
    with pytest.raises(DamagedSource, match="damaged at frame 0"):
        open_source(path)


def test_a_recording_may_begin_between_key_frames(tmp_path):
    path = make(tmp_path, "plain.ts")
    with av.open(path) as container:
        start = [packet.pos for packet in container.demux(video=0)][5]
    path.write_bytes(path.read_bytes()[start:])
    assert [number_of(frame.image) for frame in open_source(path).frames()] == [*range(12, COUNT)]


@pytest.mark.parametrize("matrix", ["YCgCo", "ICtCp"])
def test_an_unusual_colour_matrix_is_read_or_named(tmp_path, matrix):
    options = {"x264-params": f"colormatrix={matrix}"}
    path = write_video(tmp_path / "odd.mkv", [numbered_image(5)], options=options)
    try:
        assert number_of(open_source(path).frame(0).image) == 5
    except ValueError as error:
        assert f"odd.mkv has its colours in {matrix}" in str(error)  # noqa: PT017


def test_tags_that_are_not_utf8(tmp_path):
    path = make(tmp_path, "one-key.mkv")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert open_source(path).length() == COUNT


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
def test_a_forked_child_reads_what_its_parent_has_opened(tmp_path):
    path = write_video(tmp_path / "a.mp4", [numbered_image(5, (640, 480))] * 3)
    program = """
import os, signal, sys
from lassotrack.media import open_source
source = open_source(sys.argv[1])
source.frame(1)
if os.fork() == 0:
    signal.alarm(30)
    os._exit(source.frame(2).index + open_source(sys.argv[1]).length())
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True) == "5\n"


def test_a_given_rate_overrules_the_timestamps(tmp_path):
    source = open_source(make(tmp_path, "uneven.mkv"), fps=200)
    assert [frame.time for frame in source.backwards(0, 3)] == [0.01, 0.005, 0]


def test_chosen_frames_are_picked(tmp_path):
    source, wanted = open_source(make(tmp_path, "plain.ts")), [0, 1, 13, 14, 50, 59]
    for _ in ("before the key frames are known", "and after"):
        assert [number_of(frame.image) for frame in source.pick(wanted)] == wanted


def test_a_trailer_after_the_video_is_no_damage(tmp_path):
    path = make(tmp_path, "plain.mp4")
    path.write_bytes(path.read_bytes() + b"a camera's own notes")
    assert open_source(path).length() == COUNT


def with_matrix(path, a, b, c, d):
    """Set the display matrix in an MP4's track header, as a phone does."""
    data = bytearray(path.read_bytes())
    place = data.index(b"tkhd") + 44
    data[place : place + 20] = struct.pack(">5i", a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda image: np.rot90(image, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((-1, 0, 0, 1), np.fliplr),
    ],
)
def test_frames_are_as_displayed(tmp_path, matrix, shown):
    path = make(tmp_path, "plain.mp4")
    stored = open_source(path).frame(40).image
    source = open_source(with_matrix(path, *matrix))
    assert np.array_equal(next(source.backwards(0, 41)).image, shown(stored))
    if shutil.which("ffmpeg"):
        command = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "bgr24", "-"]
        played = np.frombuffer(subprocess.check_output(command), np.uint8)
        played = played.reshape(COUNT, *shown(stored).shape)[40]
        assert np.abs(played.astype(int) - shown(stored)).mean() < 4


@pytest.mark.parametrize("name", ["pipe:0", "concat:a|b.mp4", "data:,x.mp4", "%03d.mp4", "видео"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    make(tmp_path, "plain.mp4").rename(name)
    assert open_source(name).length() == COUNT


def test_a_url_is_a_missing_file(monkeypatch):
    monkeypatch.setattr(av, "open", lambda *_, **__: pytest.fail("FFmpeg was given the URL"))
    with pytest.raises(FileNotFoundError, match="not URLs"):
        open_source("rtsp://camera.invalid/stream")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile plain.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nplain.ts\n#EXT-X-ENDLIST\n"),
        ("boxes.txt", "1,2,3,4\n" * 500),
        ("empty.mp4", ""),
    ],
)
def test_playlists_and_text_are_not_video(tmp_path, name, text):
    make(tmp_path, "plain.ts")
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match="not a readable video"):
        open_source(tmp_path / name)


def test_a_frame_past_the_limit_is_refused(tmp_path):
    image = np.zeros((2, 16400, 3), np.uint8)
    path = write_video(tmp_path / "wide.mkv", [image], codec="ffv1", options={})
    with pytest.raises(ValueError, match=r"16400x2.*16384"):
        open_source(path)
