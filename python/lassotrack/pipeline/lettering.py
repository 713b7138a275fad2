"""Text as small BGR pictures. FreeType is slow, so each piece of text is drawn once."""

import functools
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from lassotrack.media.source import Image

Colour = tuple[int, int, int]

# Pillow's own font has only ASCII. Other letters come from the first of these that has them all.
_SYSTEM_FONTS = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "LiberationSans-Regular.ttf", "Arial.ttf"),
    *("NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc", "Arial Unicode.ttf", "msyh.ttc", "malgun.ttf"),
)


def caption(pieces: Iterable[str], size: int, paper: Colour, ink: Colour) -> Image:
    """The pieces in a line, with a margin. Give text that changes often as pieces that recur."""
    margin = _piece(" ", size, paper, ink)
    return np.concatenate([margin, *(_piece(t, size, paper, ink) for t in pieces), margin], axis=1)


@functools.lru_cache(maxsize=8192)
def _piece(text: str, size: int, paper: Colour, ink: Colour) -> Image:
    font = _font(None, size) if text.isascii() else _font_for(text, size)
    if font is None:
        return _piece(text.encode("ascii", "backslashreplace").decode(), size, paper, ink)
    picture = PIL.Image.new("RGB", (max(round(font.getlength(text)), 1), round(1.4 * size)), paper)
    ImageDraw.Draw(picture).text((0, round(1.05 * size)), text, ink, font, anchor="ls")
    return np.asarray(picture)


def _font_for(text: str, size: int) -> ImageFont.FreeTypeFont | None:
    for name in _SYSTEM_FONTS:
        if (font := _font(name, size)) is not None:
            missing = bytes(font.getmask("\U0010ffff"))
            if all(bytes(font.getmask(letter)) != missing for letter in set(text) - {" "}):
                return font
    return None


@functools.cache
def _font(name: str | None, size: int) -> ImageFont.FreeTypeFont | None:
    with suppress(OSError):
        font = ImageFont.load_default(size) if name is None else ImageFont.truetype(name, size)
        assert isinstance(font, ImageFont.FreeTypeFont), "Pillow was built without FreeType"
        return font
    return None
