"""Tiny datasets in the benchmarks' layouts, and trackers that behave in known ways on them."""

import os

import numpy as np
from PIL import Image

from clips import SquareTracker, number_of, numbered_image, square_box, squares
from lassotrack.evaluation import evaluate
from lassotrack.evaluation.datasets import open_dataset
from lassotrack.formats.boxes import format_boxes

BOX, FAR, NONE = (10, 10, 20, 20), (100, 10, 20, 20), (np.nan,) * 4


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_boxes(path, boxes, origin=1):
    return write_text(path, format_boxes(boxes, origin))


def write_images(folder, images, first=1):
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in enumerate(images, first):
        Image.fromarray(image[..., ::-1]).save(folder / f"{number:04}.png", compress_level=1)


def write_numbered(folder, first, last):
    """Images that show the number in their own name."""
    write_images(folder, map(numbered_image, range(first, last + 1)), first)


def square_truth(count, hidden=()):
    return np.array([[np.nan] * 4 if n in hidden else square_box(n) for n in range(count)])


def write_otb(root, names=("a", "b", "c"), count=12, hidden=()):
    for name in names:
        write_images(root / name / "img", squares(count, hidden=hidden))
        write_boxes(root / name / "groundtruth_rect.txt", square_truth(count, hidden))
    return root


def rows(count, first=1):
    """Boxes whose width is the number of their frame."""
    return [(5, 6, number, 8) for number in range(first, first + count)]


def names(*args, **options):
    return [entry.name for entry in open_dataset(*args, **options).entries]


def only(folder):
    (entry,) = open_dataset(folder).entries
    return entry.load()


def shown(sequence):
    return [number_of(frame.image) for frame in sequence.clip().frames(0, len(sequence))]


def scores(tmp_path, truth, result, file="groundtruth_rect.txt", origin=1, name="s", **labels):
    write_boxes(tmp_path / "data" / name / file, truth, origin)
    write_boxes(tmp_path / "T" / f"{name}.txt", result, origin)
    for label, text in labels.items():
        write_text(tmp_path / "data" / name / label, text)
    return evaluate(tmp_path / "data", results=tmp_path / "T")["T"]


def boxes_decide(summary, path=""):
    """A summary's values by their paths, without the speeds and settings that boxes do not hold."""
    if not isinstance(summary, dict | list):
        return {path: summary}
    items = summary.items() if isinstance(summary, dict) else enumerate(summary)
    parts = (boxes_decide(v, f"{path}/{k}") for k, v in items if k not in ("fps", "settings"))
    return {key: value for part in parts for key, value in part.items()}


class Still:
    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        return self.box


class Jitter(SquareTracker):
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def update(self, frame):
        return super().update(frame).box + self.random.normal(0, 1.5, 4)


class DiesOnBlack(SquareTracker):
    def __init__(self, status):
        self.status = status

    def update(self, frame):
        if not frame.any():
            os._exit(self.status)
        return super().update(frame)
