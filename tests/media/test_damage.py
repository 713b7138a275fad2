"""Picture n is frame n or the run stops, in any container, and no healthy video is stopped."""

import io
import itertools

import av
import cv2
import numpy as np
import pytest

from clips import number_of, numbered_image, write_video
from lassotrack.media import DamagedSource, open_source

COUNT = 30
MPEG4 = {"codec": "mpeg4", "options": {"g": "12", "qmax": "4"}}
B_FRAMES = {"codec": "mpeg4", "options": {"g": "12", "qmax": "4", "bf": "2"}}
MPEG2 = {"codec": "mpeg2video", "options": {"g": "12", "qmax": "4", "bf": "2"}}
JPEG = {"codec": "mjpeg", "options": {}}
VP8 = {"codec": "libvpx", "options": {"g": "12", "deadline": "realtime"}}
HEVC = {
    "codec": "libx265",
    "options": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none:keyint=12"},
}
OPEN_GOP = {"options": {"x264-params": "keyint=12:scenecut=0:open-gop=1:b-adapt=0:threads=1"}}
KINDS = {
    "h264.avi": {},
    "mpeg4.avi": B_FRAMES,
    "jpeg.avi": JPEG,
    "h264.flv": {},
    "mpeg4.mp4": MPEG4,
    "fragments.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "jpeg.mov": JPEG,
    "mpeg4.mkv": B_FRAMES,
    "wmv2.wmv": {"codec": "wmv2", "options": {"qmax": "4"}},
    "h264.nut": {},
    "mpeg4.nut": MPEG4,
    "hevc.ts": HEVC,
    "mpeg2.mpg": MPEG2,
    "mpeg2.mxf": MPEG2,
    "vp8.ogv": VP8,
    "vp8.ivf": VP8,
    "rv20.rm": {"codec": "rv20", "options": {"qmax": "4"}},
    "animated.gif": {"codec": "gif", "options": {}, "pixels": "rgb8"},
    "raw.h264": {},
    "raw.hevc": HEVC,
    "raw.mjpeg": JPEG,
    "raw.y4m": {"codec": "rawvideo", "options": {}},
}
PIPED = [name for name in KINDS if name not in ("mpeg4.mp4", "jpeg.mov")]
GROUND = np.random.default_rng(0).integers(60, 190, (8, 12, 3), np.uint8).repeat(8, 0).repeat(8, 1)


def scene():
    """Most of its pictures are smaller than a sector, which can thus take several at once."""
    for index in range(COUNT):
        image = np.roll(GROUND, index, axis=1)
        image[:8] = numbered_image(index)[:8]
        yield image


def make(folder, name, **settings):
    return write_video(folder / name, scene(), **KINDS[name], **settings)


def read(source):
    """The pixels of each frame, and whether damage was reported after them."""
    images = []
    try:
        images.extend(frame.image.tobytes() for frame in open_source(source).frames())
    except DamagedSource as damage:
        assert damage.frame == len(images)  # noqa: PT017
        return images, True
    except ValueError:  # it cannot even be opened
        return images, True
    return images, False


def check(source, whole):
    """Damage that leaves a picture in its place may garble it, and need not be noticed."""
    images, stopped = read(source)
    assert stopped or len(images) == COUNT
    assert all(whole.index(image) == at for at, image in enumerate(images) if image in whole)
    return stopped


@pytest.mark.parametrize(
    ("name", "piped"), [(name, False) for name in KINDS] + [(name, True) for name in PIPED]
)
def test_a_zeroed_sector_shifts_no_number(tmp_path, name, piped):
    path = make(tmp_path, name)
    data, (whole, _) = path.read_bytes(), read(path)
    sectors = range(0, len(data) - 512, 512)
    if name == "raw.y4m":  # only a frame's header can tell
        sectors = [data.index(b"FRAME", len(data) // 2) // 512 * 512]
    stops = 0
    for start in sectors[piped :: 1 + piped] or sectors:
        path.write_bytes(broken := data[:start] + bytes(512) + data[start + 512 :])
        stops += check(io.BytesIO(broken) if piped else path, whole)
    assert stops


@pytest.mark.parametrize("filling", [b"", b"\xd7" * 4000], ids=["missing", "overwritten"])
@pytest.mark.parametrize("name", ["jpeg.avi", "mpeg4.avi", "wmv2.wmv", "mpeg4.nut", "vp8.ogv"])
def test_a_run_stops_at_a_lost_stretch_and_not_long_before(tmp_path, name, filling):
    path = make(tmp_path, name)
    data, (whole, _) = path.read_bytes(), read(path)
    with av.open(path) as container:
        places = [packet.pos for packet in container.demux(video=0) if packet.size]
    start = places[14] + 20
    path.write_bytes(data[:start] + filling + data[start + 4000 :])
    images, stopped = read(path)
    assert stopped
    assert images == whole[: len(images)]
    assert sum(place < places[14] for place in places) - 3 <= len(images) <= 15


@pytest.mark.parametrize("name", [name for name in PIPED if name not in ("raw.h264", "raw.hevc")])
def test_a_pipe_that_ends_inside_a_picture_is_no_shorter_video(tmp_path, name):
    path = make(tmp_path, name)
    with av.open(path) as container:
        packet = [packet for packet in container.demux(video=0) if packet.pos][-2]
    images, stopped = read(io.BytesIO(path.read_bytes()[: packet.pos + 11]))
    assert stopped
    assert images == read(path)[0][: len(images)]


def numbers(source):
    return [number_of(frame.image) for frame in open_source(source).frames()]


@pytest.mark.parametrize("name", KINDS)
def test_frames_that_a_camera_dropped_and_a_longer_silence_are_no_damage(tmp_path, name):
    times = 40 * np.delete(np.arange(COUNT + 6), [3, 10, 11, 12, 20, COUNT + 4])
    has_sound = name.endswith((".avi", ".mov", ".mkv", ".wmv", ".nut"))
    uneven = {"millis": times, "silence": 3 * has_sound}
    path = make(tmp_path, name, **({} if name.endswith((".mxf", ".mpg")) else uneven))
    assert numbers(path) == [*range(COUNT)]
    if name in PIPED:
        assert numbers(io.BytesIO(path.read_bytes())) == [*range(COUNT)]


@pytest.mark.parametrize(
    ("settings", "suffix"),
    [
        *itertools.product([OPEN_GOP, HEVC, MPEG2], [".mp4", ".mkv", ".ts", ".nut"]),
        *itertools.product([OPEN_GOP, MPEG2], [".avi"]),
    ],
)
def test_an_excerpt_may_begin_with_an_open_group(tmp_path, settings, suffix):
    """Its first pictures need earlier ones. In MP4, an edit list hides them."""
    whole = write_video(tmp_path / "whole.ts", scene(), **settings)
    with av.open(whole) as source, av.open(path := tmp_path / f"a{suffix}", "w") as excerpt:
        stream = excerpt.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux(video=0) if packet.size]
        first = [place for place, packet in enumerate(packets) if packet.is_keyframe][1]
        origin = packets[first].pts
        for packet in packets[first:]:
            packet.stream, packet.pts, packet.dts = stream, packet.pts - origin, packet.dts - origin
            excerpt.mux(packet)
    assert numbers(path) == [*range(12, COUNT)]


@pytest.mark.parametrize("name", ["flat.mjpeg", "flat.avi"])
def test_a_flat_jpeg_may_be_mostly_zeros(tmp_path, name):
    busy = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    flat = np.full_like(busy, 128)
    half = np.vstack([busy[:240], flat[240:]])
    path = write_video(tmp_path / name, [busy, flat, busy, half, half, flat], **JPEG)
    assert bytes(512) in path.read_bytes()[6000:]
    assert open_source(path).length() == 6


@pytest.mark.parametrize("name", ["h264.avi", "mpeg4.mkv", "wmv2.wmv", "vp8.ogv", "mpeg2.mpg"])
@pytest.mark.parametrize("trailer", [bytes(700), b"what a camera notes after its recording"])
def test_what_follows_the_declared_end_is_no_damage(tmp_path, name, trailer):
    path = make(tmp_path, name)
    path.write_bytes(path.read_bytes() + trailer)
    assert numbers(path) == [*range(COUNT)]


def test_a_multipart_stream_may_end_with_a_boundary():
    jpegs = [cv2.imencode(".jpg", image)[1].tobytes() for image in scene()]
    part = b"--frame\r\nContent-type: image/jpeg\r\nContent-length: %d\r\n\r\n%b\r\n"
    data = b"".join(part % (len(jpeg), jpeg) for jpeg in jpegs) + b"--frame\r\n"
    assert numbers(io.BytesIO(data)) == [*range(COUNT)]
    assert read(io.BytesIO(data[:-300]))[1]
