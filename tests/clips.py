"""Tiny clips with known content, and a tracker simple enough to be exactly right on them."""

from fractions import Fraction

import av
import numpy as np

from lassotrack.geometry import box_corners
from lassotrack.trackers import Result

SIDE = 16


def numbered_image(index, size=(96, 64)):
    """An image whose top stripe spells `index` in bits that survive compression."""
    image = np.random.default_rng(index // 4).integers(90, 160, (size[1], size[0], 3), np.uint8)
    for bit in range(12):
        image[:8, 8 * bit : 8 * bit + 8] = 255 * (index >> bit & 1)
    return image


def number_of(image):
    return sum(int(image[2:6, 8 * bit + 2 : 8 * bit + 6].mean() > 127) << bit for bit in range(12))


def square_box(index, lane=0):
    """Where the square of a lane is: it goes back and forth, a pixel a frame."""
    return (4.0 + abs((index + 10 * lane) % 120 - 60), 12.0 + 24 * lane, SIDE, SIDE)


def squares(count, lanes=1, hidden=(), size=(96, 64)):
    """Bright textured squares on a dark ground. That of lane 0 is missing on `hidden` frames."""
    texture = np.random.default_rng(0).integers(170, 256, (4, 4, 3)).repeat(4, 0).repeat(4, 1)
    for index in range(count):
        image = np.full((size[1], size[0], 3), 20, np.uint8)
        for lane in range(index in hidden, lanes):
            x, y, _, _ = map(int, square_box(index, lane))
            image[y : y + SIDE, x : x + SIDE] = texture
        yield image


def write_video(
    path, images, *, codec="libx264", options=None, millis=None, muxing=None, pixels=None, silence=0
):
    """25 frames a second, or at the times `millis`; by default with B-frames and short GOPs.

    `silence` is the length in seconds of a sound track that is all zeros.
    """
    if options is None:
        options = {"x264-params": "keyint=12:scenecut=0:bframes=3:b-adapt=0:threads=1"}
    with av.open(f"file:{path}", "w", options=muxing or {}) as container:
        stream = container.add_stream(codec, rate=25, options=options)
        sound = container.add_stream("pcm_s16le", rate=8000, layout="mono") if silence else None
        context = stream.codec_context
        context.thread_count = 1  # or the bytes would depend on the number of cores
        context.pix_fmt = pixels or ("yuvj420p" if codec == "mjpeg" else "yuv420p")
        if millis is not None:
            context.time_base = Fraction(1, 1000)
        for index, image in enumerate(images):
            if index == 0:
                context.height, context.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, "bgr24" if image.itemsize == 1 else "bgr48le")
            frame.pts = index if millis is None else int(millis[index])
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        for start in range(0, 8000 * silence, 800):
            samples = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), layout="mono")
            samples.sample_rate, samples.pts = 8000, start
            container.mux(sound.encode(samples))
    return path


def truncate(path, share=0.6):
    """Leaves an odd length, which is never the end of a transport stream's packet."""
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share) | 1])
    return path


class SquareTracker:
    """Finds the bright square in the rows of its first box."""

    def __init__(self, method=None, **settings):
        self.box = None

    def init(self, frame, box):
        self.box = tuple(box)

    def _prepared(self, frame):
        return lambda: self.update(frame)

    def update(self, frame):
        _, y, w, h = self.box
        columns = np.flatnonzero(frame[int(y + h / 2)].mean(axis=-1) > 110)
        if found := bool(len(columns)):
            self.box = (float(columns[0]), y, w, h)
        return Result(
            box=self.box, visible=found, confidence=0.9 * found, corners=box_corners(self.box)
        )


def scripted(path):
    """A tracker class for `numbered_image`s, which does as it is told.

    `path(start, index)` gives the box on frame `index` of a track that began on `start`, which is
    a frame and a box. It may add a confidence and a jump to the box's four numbers.
    """

    class ScriptedTracker(SquareTracker):
        def init(self, frame, box):
            self.start = number_of(frame), tuple(box)

        def update(self, frame):
            told = path(self.start, number_of(frame))
            box, (confidence, jump) = told[:4], (*told[4:], *(0.9, 0.0)[len(told) - 4 :])
            return Result(box, confidence >= 0.5, confidence, box_corners(box), jump)

    return ScriptedTracker
