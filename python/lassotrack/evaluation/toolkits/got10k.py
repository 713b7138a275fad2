"""Our trackers under the got10k toolkit, which this module does not need to import."""

import importlib
import os
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lassotrack.evaluation.files import folder_name
from lassotrack.evaluation.running.methods import parse_method
from lassotrack.evaluation.running.runs import Values
from lassotrack.media import open_source
from lassotrack.media.source import Image, StrPath
from lassotrack.trackers import DEFAULT_METHOD


class Got10kTracker:
    """What `got10k.experiments` expects of a tracker. `method` is written as for `--method`.

    The toolkit passes boxes as the dataset's files have them: give `origin=0` for VOT.
    """

    is_deterministic = True

    def __init__(self, method: str = DEFAULT_METHOD, *, seed: int = 0, origin: int = 1) -> None:
        parsed = parse_method(method)
        self.name = folder_name(parsed.name)
        self._tracker = parsed.create(seed)
        self._shift = np.array([origin, origin, 0.0, 0.0])

    def init(self, image: Any, box: ArrayLike) -> None:
        self._start(_frame(image), box)

    def update(self, image: Any) -> Values:
        return self._step(_frame(image))

    def track(
        self, img_files: Sequence[StrPath], box: ArrayLike, visualize: bool = False
    ) -> tuple[Values, Values]:
        """Every frame's box, and the seconds that it took."""
        boxes, seconds = np.tile(box, (len(img_files), 1)).astype(float), np.zeros(len(img_files))
        for index, _, image in open_source(list(img_files)).frames():
            began = time.perf_counter()
            if index:
                boxes[index] = self._step(image)
            else:
                self._start(image, box)
            seconds[index] = time.perf_counter() - began
            if visualize:
                show = importlib.import_module("got10k.utils.viz").show_frame
                show(image[..., ::-1].copy(), boxes[index])
        return boxes, seconds

    def _start(self, frame: Image, box: ArrayLike) -> None:
        self._tracker.init(frame, tuple(np.asarray(box) - self._shift))

    def _step(self, frame: Image) -> Values:
        return np.asarray(self._shift + self._tracker.update(frame).box)


def _frame(image: Any) -> Image:
    """The toolkit passes an RGB image from Pillow, or a path."""
    if isinstance(image, str | os.PathLike):
        return open_source([image]).frame(0).image
    return np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1])
