"""Other libraries' trackers behind `init` and `update`, on one thread each.

CSRT and KCF need OpenCV's contrib wheel, in place of the plain one, and dlib needs `dlib-bin`. Nano
and Vit need a folder with their models, which docs/benchmarks.md names.
The classes are the factories, so they can be sent to other processes.
"""

import importlib
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np

from lassotrack.evaluation import Method
from lassotrack.geometry import Box


class _OpenCV:
    constructor: ClassVar[str]
    #: The file that each of its parameters names.
    files: ClassVar[dict[str, str]] = {}

    def __init__(self, models: Path | None = None) -> None:
        if not hasattr(cv2, self.constructor):
            raise ImportError(f"cv2.{self.constructor} needs opencv-contrib-python-headless")
        cv2.setNumThreads(1)
        self.version = cv2.__version__
        parameters = [getattr(cv2, f"{self.constructor}_Params")()] if self.files else []
        for name, file in self.files.items():
            if models is None or not (models / file).exists():
                raise ValueError(f"cv2.{self.constructor} needs {file} in the --models folder")
            setattr(parameters[0], name, str(models / file))
        self._tracker = getattr(cv2, self.constructor).create(*parameters)

    def init(self, frame: np.ndarray, box: Box) -> None:
        self._tracker.init(frame, tuple(round(value) for value in box))

    def update(self, frame: np.ndarray) -> tuple[bool, Any]:
        found, box = self._tracker.update(frame)
        return found, box if found else None


class CSRT(_OpenCV):
    constructor = "TrackerCSRT"


class KCF(_OpenCV):
    constructor = "TrackerKCF"


class Nano(_OpenCV):
    constructor = "TrackerNano"
    files: ClassVar = {
        "backbone": "nanotrack_backbone_sim.onnx",
        "neckhead": "nanotrack_head_sim.onnx",
    }


class Vit(_OpenCV):
    constructor = "TrackerVit"
    files: ClassVar = {"net": "object_tracking_vittrack_2023sep.onnx"}


class Dlib:
    """dlib's correlation tracker, which is DSST. Its rectangles include their last pixel."""

    def __init__(self) -> None:
        self._dlib = importlib.import_module("dlib")
        self.version = self._dlib.__version__

    def init(self, frame: np.ndarray, box: Box) -> None:
        x, y, w, h = box
        self._tracker = self._dlib.correlation_tracker()
        self._tracker.start_track(_rgb(frame), self._dlib.drectangle(x, y, x + w - 1, y + h - 1))

    def update(self, frame: np.ndarray) -> Box:
        self._tracker.update(_rgb(frame))
        found = self._tracker.get_position()
        return found.left(), found.top(), found.width(), found.height()


def _rgb(frame: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)


PEERS = {"CSRT": CSRT, "KCF": KCF, "dlib": Dlib}
NEURAL_PEERS = {"Nano": Nano, "Vit": Vit}


def peer(name: str, models: Path | None = None) -> Method:
    """Raises an ImportError if the peer's library is not installed."""
    factory = partial(NEURAL_PEERS[name], models) if name in NEURAL_PEERS else PEERS[name]
    return Method(name, factory, version=factory().version)
