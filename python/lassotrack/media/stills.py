"""The pixels of one image file, at the depth that they were saved with."""

import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
import PIL.ImageOps

from lassotrack.media.source import Image, check_size

# By content, whatever the file is called. Pillow's other readers include some that run programs.
_FORMATS = "JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP"
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


class Unsupported(ValueError):
    """A sound file that cannot serve as frames. Any other error means that it is damaged."""


class Plane(NamedTuple):
    """One of a file's pictures. A page may stand for several, which are its layers."""

    page: int
    layer: int | None = None


#: What makes one frame: a picture, or one for each channel.
Planes = tuple[Plane, ...]


class Still(ExitStack):
    """An open image file. `read` gives H×W or H×W×3 BGR, turned as the EXIF data says."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self._opened: dict[bool, Any] = {}

    def frame(self, planes: Planes) -> Image:
        return self.read(planes[0].page)

    def read(self, page: int) -> Image:
        image = self._seek(page)
        if self._hides_pictures(image):
            raise Unsupported(f"{self.path} holds several pictures: save them as a video or a TIFF")
        tile: Any = image.tile[0] if image.tile else (None, None, 0, "")
        if tile[0] == "ppm" and tile[3][-1] > 255:  # Pillow would scale these one by one
            shape = image.height, image.width, len(image.getbands())
            values = np.fromfile(self.path, ">u2", np.prod(shape), offset=tile[2])
            return values.reshape(shape)[..., ::-1].astype(np.uint16)
        if image.mode.startswith(("I", "F")):
            values = np.asarray(_upright(image))
            is_16_bit = image.mode.startswith("I;16") or image.format in ("PNG", "PPM")
            return values.astype(np.uint16) if is_16_bit else values
        if re.fullmatch("RGB[AX]?;16[BLN]", _raw_mode(tile[3])):
            return self._deep_colour(image, page)
        return _bgr(_upright(image))

    def _hides_pictures(self, image: Any) -> bool:
        """A phone's JPEG may hold previews and depth maps, which are not frames."""
        return image.format != "MPO" and getattr(image, "is_animated", False)

    def _seek(self, page: int, second: bool = False) -> Any:
        """Pillow's image at that page, not yet decoded. A `second` one is apart from the first."""
        image = self._opened.get(second)
        if image is None or image.tell() == page:
            try:
                file = self.enter_context(self.path.open("rb"))
                image = self._opened[second] = PIL.Image.open(file, formats=_FORMATS)
            except PIL.Image.DecompressionBombError as error:
                raise Unsupported(f"{self.path}: {error}") from None
        if page != image.tell():
            image.seek(page)
        self._check_size(*image.size)
        return image

    def _check_size(self, width: int, height: int) -> None:
        try:
            check_size(str(self.path), width, height)
        except ValueError as error:
            raise Unsupported(*error.args) from None

    def _deep_colour(self, image: Any, page: int) -> Image:
        """Pillow keeps the high byte of each value. Told the wrong byte order, it keeps the low."""
        low = self._seek(page, second=True)
        mode = _raw_mode(low.tile[0][3])
        mode = mode[:-1] + _OTHER_BYTE_ORDER[mode[-1]]
        low.tile = [
            tile._replace(args=mode if isinstance(tile.args, str) else (mode, *tile.args[1:]))
            for tile in low.tile
        ]
        return np.asarray(_bgr(_upright(image)).astype(np.uint16) << 8 | _bgr(_upright(low)))


def _raw_mode(arguments: Any) -> str:
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _upright(image: Any) -> Any:
    image.load()
    PIL.ImageOps.exif_transpose(image, in_place=True)
    return image


def _bgr(image: PIL.Image.Image) -> Image:
    if image.mode != "RGB":
        image.info.pop("transparency", None)
        image = image.convert("RGB")
    data = bytearray(image.tobytes("raw", "BGR"))
    return np.frombuffer(data, np.uint8).reshape(image.height, image.width, 3)
