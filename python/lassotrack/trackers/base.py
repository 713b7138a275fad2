"""What all trackers share: the interface, the checks on input, and seeded randomness."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from lassotrack import _native
from lassotrack.base import options
from lassotrack.base.arrays import Doubles, Image
from lassotrack.base.checks import check_frame, check_integer, check_threads
from lassotrack.geometry import Box, check_box
from lassotrack.geometry.poses import box_of, pose_of
from lassotrack.trackers.storage import write_tracker

OptionsT = TypeVar("OptionsT", bound=options.Options)
StateT = TypeVar("StateT")


@dataclass(frozen=True)
class Result:
    """Where the target is in one frame."""

    #: ``(x, y, w, h)``; while the target is lost, the best guess.
    box: Box
    #: False while the target is lost.
    visible: bool
    #: From 0 to 1.
    confidence: float
    #: 4×2: the box with its rotation, clockwise from the corner that began at the top left.
    corners: Doubles = field(compare=False)

    @classmethod
    def at(cls, pose: Doubles, confidence: float, visible: bool) -> Self:
        return cls(box_of(pose), bool(visible), float(confidence), _native.pose_corners(pose))


class Tracker(ABC, Generic[OptionsT, StateT]):
    """Follows one object. Make one with :func:`lassotrack.create`.

    A subclass keeps all that it learns in `state`, a tree of dataclasses, lists, arrays and
    numbers. Its `_advance` reads all the pixels it needs before it changes the state, so that an
    unreadable frame leaves the tracker as it was.
    """

    method: ClassVar[str]
    Options: ClassVar[type[options.Options]]
    State: ClassVar[type[Any]]

    def __init__(self, options: OptionsT, seed: int = 0, threads: int = 1) -> None:
        self.options = options
        self.seed = check_integer("seed", seed, 0)
        self.threads = check_threads(threads)
        self.state: StateT | None = None
        #: Height and width of the frames, and how many have followed the first.
        self.frame_size = (0, 0)
        self.updates = 0

    def init(self, frame: Image, box: Sequence[float] | Doubles) -> None:
        """Start on the object in `box`, forgetting any earlier one."""
        frame = check_frame(frame)
        pose = pose_of(check_box(box, frame.shape))
        self.state = self._start(frame, pose, self._random(0))
        self.frame_size, self.updates = (frame.shape[0], frame.shape[1]), 0

    def update(self, frame: Image) -> Result:
        """Find the object in the next frame."""
        if self.state is None:
            raise NotStartedError("call init(frame, box) before update(frame)")
        frame = check_frame(frame)
        if frame.shape[:2] != self.frame_size:
            raise ValueError(
                f"the frame size changed from {self.frame_size[1]}x{self.frame_size[0]} to "
                f"{frame.shape[1]}x{frame.shape[0]}; call init to start again at the new size"
            )
        result = self._advance(self.state, frame, self._random(self.updates + 1))
        self.updates += 1
        return result

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file from which :func:`lassotrack.load` continues exactly."""
        names = "method", "options", "seed", "threads", "frame_size", "updates", "state"
        write_tracker(path, {name: getattr(self, name) for name in names})

    def _random(self, frame_number: int) -> np.random.Generator:
        return np.random.default_rng((self.seed, frame_number))

    @abstractmethod
    def _start(self, frame: Image, pose: Doubles, random: np.random.Generator) -> StateT: ...

    @abstractmethod
    def _advance(self, state: StateT, frame: Image, random: np.random.Generator) -> Result: ...


class NotStartedError(RuntimeError, ValueError):
    """`update` was called before `init`."""
