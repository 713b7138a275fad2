"""The pixels of a TIFF file's frames."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from lassotrack.media.source import Image
from lassotrack.media.stills import Plane, Planes, Still, Unsupported

_MAX_VOLUME_BYTES = 2 << 30
_RGB = tifffile.PHOTOMETRIC.RGB  # the two kinds of gray come before it
# By the tag Orientation: whether rows are stored as columns, and then the steps down and across.
_ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class Tiff(Still):
    """Pillow has the codecs, and tifffile the sample types: signed, 32-bit, float and planar."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._file: Any = self.enter_context(tifffile.TiffFile(path))
        self._volume: tuple[int, Image] | None = None

    def frame(self, planes: Planes) -> Image:
        """Several planes are its channels, and become red, green and blue."""
        images = [self._plane(plane) for plane in planes]
        if len(images) == 1:
            return images[0]
        channels = [np.atleast_3d(image).max(axis=2) for image in images]
        return np.stack([*channels, np.zeros_like(channels[0])][2::-1], axis=2)

    def _plane(self, plane: Plane) -> Image:
        page = self._file.pages[plane.page].aspage()
        self._check_size(page.imagewidth, page.imagelength)
        planar = page.axes.startswith("S")
        inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        if plane.layer is not None:
            values = self._layer(page, plane.layer)
        elif page.bitspersample == 16 and page.is_final and page.photometric <= _RGB:
            values = self._layer(page, 0)  # quicker than Pillow
        elif page.bitspersample <= 8 or (page.dtype == np.uint16 and not (planar or inverted)):
            return self.read(plane.page)
        elif self._can_decode(page):
            values = page.asarray(maxworkers=1, squeeze=False)[:, 0]
        elif page.samplesperpixel == 1 and self._pillow_decodes(page):
            values = self.read(plane.page)  # which turns it, but inverts only up to 8 bits
            return _inverse(values) if inverted else values
        else:
            raise self._unreadable(page)
        values = values[0] if len(values) == 1 else np.moveaxis(values[..., 0], 0, -1)
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE and values.dtype == np.uint8:
            values = (page.colormap.T >> 8).astype(np.uint8)[values[..., 0]]
        values = values[..., 2::-1] if values.shape[2] >= 3 else values[..., 0]
        transposed, down, across = _ORIENTATIONS.get(page.tags.valueof(274), (False, 1, 1))
        values = (values.swapaxes(0, 1) if transposed else values)[::down, ::across]
        return _inverse(values) if inverted else values

    def _layer(self, page: Any, layer: int) -> Image:
        """A picture of a volume, or of those that follow a lone page: planes × H × W × samples."""
        planes, depth, *shape = page.shaped
        if page.is_final and (planes == 1 or depth == 1):
            size = page.size // depth
            self._file.filehandle.seek(page.dataoffsets[0] + layer * size * page.dtype.itemsize)
            flat: Image = self._file.filehandle.read_array(
                self._file.byteorder + page.dtype.char, size
            )
            return flat.reshape(planes, *shape)
        if not self._can_decode(page):
            raise self._unreadable(page)
        if page.nbytes > _MAX_VOLUME_BYTES:
            raise Unsupported(
                f"{self.path} is a tiled or compressed volume of over 2 GiB: save it as pages"
            )
        if self._volume is None or self._volume[0] != page.index:
            self._volume = page.index, page.asarray(maxworkers=1, squeeze=False)
        return self._volume[1][:, layer].copy()

    def _unreadable(self, page: Any) -> Unsupported:
        return Unsupported(
            f"{self.path} has {page.dtype} samples under {page.compression.name} "
            "compression, which cannot be read: save it without compression"
        )

    def _hides_pictures(self, image: Any) -> bool:
        return False

    def _pillow_decodes(self, page: Any) -> bool:
        if page.photometric != tifffile.PHOTOMETRIC.MINISWHITE:
            return page.dtype in (np.int16, np.int32, np.float32)
        return bool(page.dtype == np.float32 or self._file.byteorder + page.dtype.char == "<H")

    @staticmethod
    def _can_decode(page: Any) -> bool:
        """Others need the package imagecodecs."""
        kinds = tifffile.COMPRESSION
        plain = kinds.NONE, kinds.ADOBE_DEFLATE, kinds.DEFLATE, kinds.PACKBITS, kinds.LZMA
        return page.compression in plain and page.predictor <= tifffile.PREDICTOR.HORIZONTAL


def _inverse(values: Image) -> Image:
    return np.asarray(1 - values if values.dtype.kind == "f" else ~values)
