"""Scaling and saving BGR uint8 arrays, through Pillow."""

from typing import Any, BinaryIO

import numpy as np
import PIL.Image

from lassotrack.media.source import Image


def resized(image: Image, size: tuple[int, int]) -> Image:
    """`size` is width and height."""
    return np.array(PIL.Image.fromarray(image).resize(size, PIL.Image.Resampling.BICUBIC))


def save_image(file: BinaryIO, image: Image, format: str, **options: Any) -> None:
    size = image.shape[1], image.shape[0]
    picture = PIL.Image.frombytes("RGB", size, image.tobytes(), "raw", "BGR")
    picture.save(file, format, **options)
