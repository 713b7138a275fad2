"""The objects that the box network learns from, each cut out once, with its surroundings.

A cutout is a square of B, G, R and the object's mask, in which the object's box is the middle
square of `BOX` pixels. An object that has no mask gets its box, with the corners rounded.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self
from xml.etree import ElementTree

import cv2
import numpy as np

from footage import read_clip
from lassotrack.base.arrays import Doubles, Image
from lassotrack.base.files import replacing

SIDE, BOX = 128, 40

#: For each folder of photographs: its images, and the folder and suffix of their annotations.
DATASETS = (
    ("duts/data/DUTS-TR/DUTS-TR-Image", "duts/data/DUTS-TR/DUTS-TR-Mask", ".png"),
    ("duts/data/DUTS-TE/DUTS-TE-Image", "duts/data/DUTS-TE/DUTS-TE-Mask", ".png"),
    ("ecssd/data/ECSSD/images", "ecssd/data/ECSSD/ground_truth_mask", ".png"),
    (
        "voc-trainval/VOCdevkit/VOC2007/JPEGImages",
        "voc-trainval/VOCdevkit/VOC2007/Annotations",
        ".xml",
    ),
    ("voc-test/VOC2007/JPEGImages", "voc-test/VOC2007/Annotations", ".xml"),
    ("bccd/BCCD/JPEGImages", "bccd/BCCD/Annotations", ".xml"),
    ("hit-uav/hit-uav/images", "hit-uav/hit-uav/labels", ".txt"),
    ("coco/coco/images", "coco/coco/labels", ".txt"),
)

_MOST_BOXES = 2  # of one photograph, so that crowds do not outweigh the rest
_MOST_FRAMES = 100  # of one sequence, for the same reason
_LEAST_SIDE = 8  # px

#: In the place of a sequence's number.
MASKED, BOXED = -1, -2


class Objects(NamedTuple):
    cutouts: Image
    #: For each cutout, the number of its sequence, or MASKED or BOXED for a photograph's. The
    #: frames of a sequence are together, and in order.
    sources: np.ndarray
    #: The width and height of its box in the picture that it came from.
    sides: Doubles

    @classmethod
    def kept_in(cls, folder: Path, stills: Path, sequences: list[Path]) -> Self:
        """They are cut out on the first call, and mapped into memory after that."""
        pixels, index = folder / "cutouts.bin", folder / "cutouts.npy"
        if not index.exists():
            rows = []
            with replacing(pixels) as file:
                for source, picture, box, mask in _annotated(stills, sequences):
                    file.write(cutout(picture, box, mask, reflect=source < 0).tobytes())
                    rows.append((source, *box[2:]))
            np.save(index, rows)
        table = np.load(index)
        cutouts = np.memmap(pixels, np.uint8, "r", shape=(len(table), SIDE, SIDE, 4))
        return cls(np.asarray(cutouts), table[:, 0].astype(int), table[:, 1:])


def _rounded_box() -> Image:
    reach = np.abs(np.arange(SIDE) + 0.5 - SIDE / 2) / (BOX / 2)
    inside = (reach[:, None] ** 4 + reach**4) ** 0.25
    return (255 * np.clip(0.5 + (1 - inside) * BOX / 2, 0, 1)).astype(np.uint8)


ROUNDED_BOX = _rounded_box()


def cutout(picture: Image, box: Doubles, mask: Image | None, reflect: bool) -> Image:
    """The tracker repeats a frame's edge. Around the middle of a photograph that would give the
    object's size away, so there the picture is reflected, unless it cuts the object."""
    size = np.array(picture.shape[1::-1])
    gap = np.minimum(box[:2], size - box[:2] - box[2:]) / box[2:]
    border = cv2.BORDER_REFLECT if reflect and gap.min() > 0.03 else cv2.BORDER_REPLICATE
    low = np.clip(box[:2] - 1.2 * box[2:], 0, size - 1).astype(int)
    high = np.clip(box[:2] + 2.2 * box[2:] + 1, low + 1, size).astype(int)
    reduced = np.maximum(np.rint((high - low) * np.minimum(BOX / box[2:], 1)), 1).astype(int)
    scale = reduced / (high - low)
    step, centre = box[2:] * scale / BOX, (box[:2] + box[2:] / 2 - low) * scale
    matrix = np.column_stack([np.diag(step), centre - 0.5 - step * (SIDE - 1) / 2])

    def cut(image: Image, border: int) -> Image:
        part = image[low[1] : high[1], low[0] : high[0]]
        part = cv2.resize(part, reduced, interpolation=cv2.INTER_AREA)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(part, matrix, (SIDE, SIDE), flags=flags, borderMode=border)

    alpha = ROUNDED_BOX if mask is None else cut(mask, cv2.BORDER_CONSTANT)
    return np.dstack([cut(picture, border), alpha])


def _annotated(
    stills: Path, sequences: list[Path]
) -> Iterator[tuple[int, Image, Doubles, Image | None]]:
    for images, annotations, suffix in DATASETS:
        for path in sorted((stills / images).rglob("*.jpg")):
            annotation = stills / annotations / path.relative_to(stills / images)
            if annotation.with_suffix(suffix).exists():
                yield from _objects_of(path, annotation.with_suffix(suffix))
    for number, folder in enumerate(sequences):
        clip = read_clip(folder)
        present = np.flatnonzero(clip.truth[:, 2:].min(axis=1) >= _LEAST_SIDE / 2)
        for frame in present[:: -(-len(present) // _MOST_FRAMES)]:
            yield number, clip.frames[frame], clip.truth[frame], None


def _objects_of(path: Path, annotation: Path) -> Iterator[tuple[int, Image, Doubles, Image | None]]:
    picture = cv2.imread(str(path), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if annotation.suffix == ".png":
        box, mask = _largest_part(cv2.imread(str(annotation), cv2.IMREAD_GRAYSCALE))
        if mask.shape == picture.shape[:2] and box[2:].min() >= _LEAST_SIDE:
            yield MASKED, picture, box, mask
        return
    boxes = _voc(annotation) if annotation.suffix == ".xml" else _yolo(annotation, picture)
    for box in [box for box in boxes if box[2:].min() >= _LEAST_SIDE][:_MOST_BOXES]:
        yield BOXED, picture, box, None


def _largest_part(mask: Image) -> tuple[Doubles, Image]:
    """A mask of saliency may hold several things. The others are left as surroundings."""
    outlines, _ = cv2.findContours(mask >> 7, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return np.zeros(4), mask
    largest = max(outlines, key=cv2.contourArea)
    part = cv2.drawContours(np.zeros_like(mask), [largest], 0, 255, cv2.FILLED)
    return np.array(cv2.boundingRect(largest), float), mask & part


def _voc(path: Path) -> Iterator[Doubles]:
    for thing in ElementTree.parse(path).findall("object"):
        if thing.findtext("difficult") != "1":
            names = "xmin", "ymin", "xmax", "ymax"
            left, top, right, bottom = (float(thing.findtext(f"bndbox/{n}", "")) for n in names)
            yield np.array([left - 1, top - 1, right - left + 1, bottom - top + 1])


def _yolo(path: Path, picture: Image) -> Iterator[Doubles]:
    for line in path.read_text().splitlines():
        centre, sides = np.array(line.split()[1:5], float).reshape(2, 2) * picture.shape[1::-1]
        yield np.concatenate([centre - sides / 2, sides])
