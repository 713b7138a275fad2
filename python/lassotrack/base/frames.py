"""Frames as the core reads them."""

from typing import NamedTuple, Self

import numpy as np

from lassotrack.base.arrays import Image

#: The values, as shares of the type's full scale, that count as black and white.
Levels = tuple[float, float]
FULL_SCALE: Levels = (0.0, 1.0)

_SAMPLED_SIDE = 256
_CHECKED_SIZES = 2  # √(wh) from the middle of the box, which is what a tracker looks at first
_FEWEST_COUNTS = 16  # of 65,535; a range is never stretched from less


class Frame(NamedTuple):
    pixels: Image
    levels: Levels = FULL_SCALE

    @classmethod
    def first(cls, pixels: Image, box: tuple[float, float, float, float]) -> Self:
        """A frame whose levels will serve for its video.

        Sensors of 10 to 16 bits often use a sliver of their range, which is stretched. The few
        brightest and darkest pixels are ignored, unless they are in the box. A picture that fills
        half of the range, or that has only 8 bits in a wider type, is left as it is.
        """
        if pixels.dtype == np.uint8:
            return cls(pixels)
        left, top, right, bottom = np.maximum([*box[:2], *np.add(box[:2], box[2:]) + 1], 0)
        whole, target = (
            _counts(pixels),
            _counts(pixels[int(top) : int(bottom), int(left) : int(right)]),
        )
        if not (whole.size and target.size and ((whole % 257).any() or (target % 257).any())):
            return cls(pixels)
        darkest, brightest = np.percentile(whole, (0.1, 99.9))
        black, white = min(darkest, target.min()), max(brightest, target.max())
        if not 0 < white - black < 65535 / 2:
            return cls(pixels)
        black = min(black, 65535 - _FEWEST_COUNTS)
        return cls(
            pixels, (float(black / 65535), float(max(white, black + _FEWEST_COUNTS) / 65535))
        )

    def check_near(self, box: tuple[float, float, float, float]) -> None:
        """Refuse a float frame that holds no picture around the box.

        This is the only check of a frame's values, and comes before anything is learned. The core
        clips whatever else it reads, and takes NaN for black.
        """
        if self.pixels.dtype.kind != "f":
            return
        sides = np.array(box[2:])
        centre, reach = box[:2] + sides / 2, np.maximum(sides, _CHECKED_SIZES * sides.prod() ** 0.5)
        limit = np.array(self.pixels.shape[1::-1])
        left, top = np.clip(centre - reach, 0, limit - 1).astype(int)
        right, bottom = np.clip(centre + reach + 1, 1, limit).astype(int)
        stride = (bottom - top) // (2 * _SAMPLED_SIDE) + 1
        near = np.atleast_3d(self.pixels)[top:bottom:stride, left:right, :3]
        # Interpolation and noise overshoot a little; 0..255 in a float frame is a mistake.
        if not -1 <= near.min() <= near.max() <= 2:
            raise ValueError(
                "a float frame must hold values in 0..1, but has NaN or others far outside"
            )


def _counts(pixels: Image) -> Image:
    """An even sample of the finite values, on the scale of 16 bits."""
    stride = max(pixels.shape[:2]) // _SAMPLED_SIDE + 1
    values = np.atleast_3d(pixels)[::stride, ::stride, :3].astype(np.float64)
    values = values[np.isfinite(values)]
    return values if pixels.dtype.kind == "u" else np.rint(65535 * values.clip(0, 1))
