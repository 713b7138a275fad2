"""TIFF files, whose pages are frames."""

import logging
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from lassotrack.media.source import Image
from lassotrack.media.stills import Still, Unsupported

# Damage is raised as an error. Without a handler, Python would print tifffile's log as well.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class Tiff(Still):
    """Pillow has the codecs, and tifffile the sample types: signed, 32-bit, float and planar."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._file: Any = self.enter_context(tifffile.TiffFile(path))

    def pages(self) -> list[int]:
        """The pages that are no thumbnail or mask. If the file is cut, the last is unreadable."""
        file, pages = self._file, list[int]()
        for index in range(len(file.pages)):
            try:
                page = file.pages[index]
            except (tifffile.TiffFileError, struct.error, IndexError):
                return [*pages, index]
            if not (page.is_reduced or page.is_mask):
                pages.append(index)
        file.filehandle.seek(file.pages.next_page_offset)
        goes_on = file.filehandle.read(file.tiff.offsetsize) != bytes(file.tiff.offsetsize)
        promised = re.search(r"^ImageJ=.*^images=(\d+)", file.pages[0].description, re.M | re.S)
        if not goes_on and promised and int(promised[1]) > len(file.pages):
            raise Unsupported(
                f"{self.path} is an ImageJ stack that lists only its first picture, as those over "
                "4 GB do: save it as an image sequence"
            )
        return [*pages, len(file.pages)] if goes_on else pages or [0]

    def read(self, page: int) -> Image:
        found = self._file.pages[page]
        self._check_size(found.imagewidth, found.imagelength)
        planar = found.axes.startswith("S")
        if found.bitspersample <= 8 or (found.dtype == np.uint16 and not planar):
            return super().read(page)
        if not self._can_decode(found):
            if found.samplesperpixel == 1 and found.dtype in (np.int16, np.int32, np.float32):
                return super().read(page)
            raise Unsupported(
                f"{self.path} has {found.dtype} samples under {found.compression.name} "
                "compression, which cannot be read: save it without compression"
            )
        values: Image = found.asarray(maxworkers=1)
        values = np.atleast_3d(np.moveaxis(values, 0, -1) if planar else values)
        return values[..., 2::-1] if values.shape[2] >= 3 else values[..., 0]

    def _hides_pictures(self, image: Any) -> bool:
        return False

    @staticmethod
    def _can_decode(page: Any) -> bool:
        """Others need the package imagecodecs."""
        kinds = tifffile.COMPRESSION
        plain = kinds.NONE, kinds.ADOBE_DEFLATE, kinds.DEFLATE, kinds.PACKBITS, kinds.LZMA
        return page.compression in plain and page.predictor <= tifffile.PREDICTOR.HORIZONTAL
