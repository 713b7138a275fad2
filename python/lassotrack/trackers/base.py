"""What all trackers share: the interface, the checks on input, and seeded randomness."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from lassotrack.base import options
from lassotrack.base.arrays import Doubles, Image
from lassotrack.base.checks import check_frame, check_integer, check_threads
from lassotrack.base.frames import Frame
from lassotrack.geometry import Box, check_box
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.storage.archive import write_archive
from lassotrack.trackers.storage.tree import flatten, rebuild
from lassotrack.trackers.track import Track

#: A frame is sure when the target is visible with at least this confidence.
SURE = 0.7

OptionsT = TypeVar("OptionsT", bound=options.Options)
StateT = TypeVar("StateT")


@dataclass(frozen=True)
class Result:
    """Where the target is in one frame."""

    #: ``(x, y, w, h)``, upright around the corners; while the target is lost, the best guess.
    box: Box
    #: False while the target is lost.
    visible: bool
    #: From 0 to 1.
    confidence: float
    #: 4×2: the box with its rotation, clockwise from the corner that began at the top left.
    corners: Doubles = field(compare=False)
    #: How many pixels the box has leapt from where its track led, to find the target; usually 0.
    jump: float = 0.0

    @classmethod
    def at(cls, pose: Pose, confidence: float, visible: bool, jump: float = 0.0) -> Self:
        return cls(pose.box, bool(visible), float(confidence), pose.corners, jump)


class Tracker(ABC, Generic[OptionsT, StateT]):
    """Follows one object. Make one with :func:`lassotrack.create`.

    A frame or a box that is refused raises a ValueError, and leaves the tracker as it was.
    """

    #: The name that it was made with.
    method: ClassVar[str]
    Options: ClassVar[type[options.Options]]
    #: Rises whenever a saved state would no longer mean the same.
    REVISION: ClassVar[int]

    def __init__(self, keywords: Mapping[str, Any], seed: int = 0, threads: int = 1) -> None:
        #: The values in use.
        self.options: OptionsT = self.Options.from_keywords(**keywords)  # type: ignore[assignment]
        self._keywords = {
            name: getattr(self.options, name, value) for name, value in keywords.items()
        }
        self.seed = check_integer("seed", seed, 0)
        self.threads = check_threads(threads)
        # The track means the same to every method. The state is what a subclass has learned, as a
        # tree that `storage.tree` can flatten. A frame is checked before either changes.
        self.track: Track | None = None
        self.state: StateT | None = None

    @property
    def frame_size(self) -> tuple[int, int]:
        """The height and width of the frames."""
        return (self.track.frame_height, self.track.frame_width) if self.track else (0, 0)

    @property
    def updates(self) -> int:
        """How many frames have followed the first."""
        return self.track.updates if self.track else 0

    def init(self, frame: Image, box: Sequence[float] | Doubles) -> None:
        """Start on the object in `box`, forgetting any earlier one."""
        pixels = check_frame(frame)
        given = check_box(box, pixels.shape)
        first, pose = Frame.first(pixels, given), Pose.of_box(given)
        first.check_near(given)
        self.state, self.track = self._start(first, pose), Track.start(first, pose)

    def update(self, frame: Image) -> Result:
        """Find the object in the next frame."""
        return self._prepared(frame)()

    def _prepared(self, frame: Image) -> Callable[[], Result]:
        """Refuse the frame, or return a call that updates the tracker with it."""
        track, checked = self._checked(frame, "update(frame)")
        checked.check_near(track.pose.box)
        return partial(self._update, track, checked)

    def _update(self, track: Track, checked: Frame) -> Result:
        if self.state is None:  # it was loaded with neither a model nor a crop to learn one from
            if track.lost_for:
                track.updates += 1
                return Result.at(track.pose, 0, visible=False)
            self.state = self._start(checked, track.pose)
        result = self._advance(self.state, track, checked)
        track.updates += 1
        track.lost_for = 0 if result.visible else track.lost_for + 1
        if result.confidence >= SURE:
            track.keep_crop(checked)
        return result

    def correct(self, frame: Image, box: Sequence[float] | Doubles) -> None:
        """Say where the object is in the frame that was last given. What was learned is kept."""
        track, checked = self._checked(frame, "correct(frame, box)")
        pose = track.turned_like(check_box(box, checked.pixels.shape))
        checked.check_near(pose.box)
        if self.state is None:
            self.state = self._start(checked, pose)
        else:
            self._correct(self.state, checked, pose, track.is_far(pose))
        track.correct_to(pose)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file from which :func:`lassotrack.load` continues. It holds a few small pictures
        of the target."""
        write_archive(path, self.__getstate__())

    def __getstate__(self) -> dict[str, Any]:
        """The tree that docs/saving.md describes. It holds no native object."""
        return {
            "method": self.method,
            "options": self._keywords,
            "seed": self.seed,
            "threads": self.threads,
            "track": flatten(self.track),
            "cache": {"revision": self.REVISION, "state": flatten(self.state)},
        }

    def __setstate__(self, tree: Mapping[str, Any]) -> None:
        Tracker.__init__(self, tree["options"], tree["seed"], tree["threads"])
        self.track = track = rebuild(Track | None, tree["track"])
        if track is None:
            return
        cache = tree["cache"]
        if cache["revision"] == self.REVISION and cache["state"] is not None:
            self.state = self._restore(track, cache["state"])
        elif track.crops:
            self.state = self._start(Frame(track.crops[0].picture), track.crops[0].pose)
            for crop in track.crops[1:]:
                self._correct(self.state, Frame(crop.picture), crop.pose, far=True)
            self._resume(self.state, track)

    def _checked(self, frame: Image, call: str) -> tuple[Track, Frame]:
        if self.track is None:
            raise NotStartedError(f"call init(frame, box) before {call}")
        pixels, (height, width) = check_frame(frame), self.frame_size
        if pixels.shape[:2] != (height, width):
            raise ValueError(
                f"the frame size changed from {width}x{height} to "
                f"{pixels.shape[1]}x{pixels.shape[0]}; call init to start again at the new size"
            )
        return self.track, Frame(pixels, (self.track.black, self.track.white))

    def _random(self, frame_number: int) -> np.random.Generator:
        return np.random.default_rng((self.seed, frame_number))

    @abstractmethod
    def _start(self, frame: Frame, pose: Pose) -> StateT:
        """Learn the target from one frame."""

    @abstractmethod
    def _advance(self, state: StateT, track: Track, frame: Frame) -> Result:
        """Find the target, move the track there, and learn."""

    @abstractmethod
    def _correct(self, state: StateT, frame: Frame, pose: Pose, far: bool) -> None:
        """Learn that the target is at `pose`, which may be `far` from where it was thought."""

    def _resume(self, state: StateT, track: Track) -> None:
        """Bring a state that was learned from crops to the track's place in the frame."""

    @abstractmethod
    def _restore(self, track: Track, tree: Any) -> StateT:
        """The state that was flattened to `tree`; a ValueError if it does not fit the options."""


class NotStartedError(RuntimeError, ValueError):
    """`update` was called before `init`."""
