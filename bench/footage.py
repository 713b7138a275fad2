"""Annotated clips, for the benchmarks that rearrange, repeat or time single frames."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lassotrack.base.arrays import Doubles, Image
from lassotrack.base.files import replacing
from lassotrack.formats.boxes import read_boxes
from lassotrack.media import open_source


class Clip(NamedTuple):
    name: str
    frames: Sequence[Image]
    #: A box for each frame; NaN where the target is absent.
    truth: Doubles


def sequence_folders(dataset: str | Path) -> list[Path]:
    """In name order, the folders that hold a `video.mp4` and a `groundtruth_rect.txt`."""
    folders = sorted(video.parent for video in Path(dataset).glob("*/video.mp4"))
    if not folders:
        raise SystemExit(f"{dataset} has no NAME/video.mp4")
    return folders


def read_clip(folder: Path, longest: int | None = None, cache: Path | None = None) -> Clip:
    """With a `cache` folder, the video is decoded there once, and mapped into memory after that."""
    truth = read_boxes(folder / "groundtruth_rect.txt", origin=1)
    if cache is None:
        return Clip(folder.name, list(_decoded(folder, len(truth[:longest]))), truth[:longest])
    path = cache / folder.resolve().parent.name / f"{folder.name}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            for index, image in enumerate(_decoded(folder, len(truth))):
                if index == 0:
                    header = {"descr": "|u1", "fortran_order": False}
                    header["shape"] = (len(truth), *image.shape)
                    np.lib.format.write_array_header_1_0(file, header)
                file.write(image.tobytes())
    return Clip(folder.name, np.asarray(np.load(path, mmap_mode="r"))[:longest], truth[:longest])


def read_clips(dataset: str, shortest: int, longest: int | None) -> Iterator[Clip]:
    """In name order, up to `longest` frames of each sequence that has at least `shortest`."""
    for folder in sequence_folders(dataset):
        if len(read_boxes(folder / "groundtruth_rect.txt", origin=1)) >= shortest:
            yield read_clip(folder, longest)


def _decoded(folder: Path, count: int) -> Iterator[Image]:
    return (frame.image for frame in open_source(folder / "video.mp4").frames(0, count))
