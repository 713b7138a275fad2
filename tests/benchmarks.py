"""Tiny datasets in the benchmarks' layouts, and trackers that behave in known ways on them."""

import os

import cv2
import numpy as np

from clips import SquareTracker, numbered_image, square_box, squares
from lassotrack.formats.boxes import format_boxes


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_boxes(path, boxes, origin=1):
    return write_text(path, format_boxes(boxes, origin))


def write_images(folder, images, first=1):
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in enumerate(images, first):
        cv2.imwrite(str(folder / f"{number:04}.png"), image)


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
    def update(self, frame):
        if not frame.any():
            os._exit(7)
        return super().update(frame)
