"""Where a tracker loses its target, and pictures of those frames."""

import base64
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from lassotrack.evaluation.measures import Values
from lassotrack.evaluation.sequence import Sequence

LOST_BELOW = 0.1
LOST_FOR = 5
FOUND_AT = 0.3

_PICTURE_SIDE = 240


@dataclass(frozen=True)
class Picture:
    width: int  # of the frame, which the JPEG shows at a smaller size
    height: int
    uri: str


def failure_starts(overlaps: Values) -> list[int]:
    """Where overlap falls under LOST_BELOW for LOST_FOR frames, or for the rest of the run.

    That failure lasts until overlap is back at FOUND_AT. Frames with no truth are passed over.
    """
    starts: list[int] = []
    low: list[int] = []
    lost = False
    for frame, overlap in enumerate(overlaps.tolist()):
        if lost:
            lost = not overlap >= FOUND_AT
        elif overlap >= LOST_BELOW:
            low = []
        elif overlap < LOST_BELOW:
            low.append(frame)
            if len(low) == LOST_FOR:
                starts.append(low[0])
                lost, low = True, []
    return starts + low[:1]


def pictures(sequence: Sequence, frames: Collection[int]) -> dict[int, Picture]:
    """Those of the frames that can be read: a dataset may be annotations alone."""
    found: dict[int, Picture] = {}
    if not frames:
        return found
    import cv2

    with suppress(ValueError, OSError):
        for frame, image in sequence.clip().pick(frames):
            height, width = image.shape[:2]
            scale = _PICTURE_SIDE / max(width, height, _PICTURE_SIDE)
            size = max(round(width * scale), 1), max(round(height * scale), 1)
            small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
            _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])
            uri = "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
            found[frame] = Picture(width, height, uri)
    return found
