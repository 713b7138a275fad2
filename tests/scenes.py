"""A textured target on a textured ground, drawn at any pose to a fraction of a pixel."""

import cv2
import numpy as np


def texture(seed, height, width, grain):
    """Smooth random colours in 0..255, with features about `grain` pixels across."""
    random = np.random.default_rng(seed)
    layers = [
        cv2.resize(
            random.standard_normal((height // size + 2, width // size + 2, 3)).astype(np.float32),
            (width, height),
            interpolation=cv2.INTER_CUBIC,
        )
        for size in (grain, 3 * grain)
    ]
    return np.clip(128 + 36 * sum(layers), 0, 255)


class Scene:
    def __init__(self, seed=0, size=(320, 240), noise=0.0):
        self.size, self.noise = size, noise
        self.ground = 40 + 0.6 * texture(seed, size[1], size[0], 9)
        self.target = texture(seed + 1000, 96, 96, 10)
        self.random = np.random.default_rng(seed)

    def draw(self, box=None, degrees=0.0):
        """A uint8 frame with the target in `box`, turned clockwise; or with no target."""
        frame = self.ground
        if box is not None:
            x, y, w, h = box
            cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
            linear = np.array([[cos, -sin], [sin, cos]]) * (w / 96, h / 96)
            shift = (x + w / 2 - 0.5, y + h / 2 - 0.5) - linear @ (47.5, 47.5)
            matrix = np.column_stack([linear, shift])
            sprite = cv2.warpAffine(self.target, matrix, self.size, borderMode=cv2.BORDER_REPLICATE)
            # Each pixel's cover, from its distance inside the four edges.
            dx = np.arange(self.size[0]) + 0.5 - x - w / 2
            dy = np.arange(self.size[1])[:, None] + 0.5 - y - h / 2
            inside = np.clip(w / 2 + 0.5 - abs(cos * dx + sin * dy), 0, 1)
            inside = inside * np.clip(h / 2 + 0.5 - abs(cos * dy - sin * dx), 0, 1)
            frame = frame + inside[..., None] * (sprite - frame)
        if self.noise:
            frame = frame + self.random.normal(0, self.noise, frame.shape)
        return np.clip(np.rint(frame), 0, 255).astype(np.uint8)


def centred(x, y, w, h):
    return x - w / 2, y - h / 2, w, h


def drifting(count, box=(100.25, 80.5, 44.5, 36.0), step=(1.3, 0.7)):
    return [(box[0] + step[0] * i, box[1] + step[1] * i, *box[2:]) for i in range(count)]


def follow(tracker, frames, box):
    """The results for every frame but the first."""
    frames = iter(frames)
    tracker.init(next(frames), box)
    return [tracker.update(frame) for frame in frames]


def boxes_of(results):
    return np.array([result.box for result in results])


def centres_of(boxes):
    boxes = np.asarray(boxes)
    return boxes[..., :2] + boxes[..., 2:] / 2
