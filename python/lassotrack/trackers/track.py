"""What every method knows of its target. It is the durable part of a saved tracker."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Image
from lassotrack.base.checks import MAX_FRAME_SIDE, check_integer, check_shape
from lassotrack.base.frames import Frame
from lassotrack.geometry import Box
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.momentum import Momentum

_CROP_SIDE, _LARGEST_CROP = 100, 128  # pixels; the second is the saved format's limit
_CROP_PADDING, _CROP_MARGIN = 3.8, 1.6  # in target sizes; and at least, in its longer side
_CROP_INTERVAL, _RECENT_CROPS = 40, 2


@dataclass
class Crop:
    """A small BGR picture of the target and its surroundings, and the target's pose in it."""

    picture: Image
    pose: Pose
    frame_number: int

    def __post_init__(self) -> None:
        side = min(max(len(self.picture), 2), _LARGEST_CROP)
        check_shape("a crop", self.picture, side, side, 3, dtype=np.uint8)

    @classmethod
    def of(cls, frame: Frame, pose: Pose, frame_number: int) -> Self:
        span = max(_CROP_PADDING * pose.size, _CROP_MARGIN * max(pose.width, pose.height), 32)
        side = min(round(span), _CROP_SIDE)
        square = Pose(pose.x, pose.y, math.log(span))
        planes = _native.sample_patch(*frame, square, 3, side, side)
        picture = np.moveaxis((255 * planes + 0.5).clip(0, 255).astype(np.uint8), 0, 2)
        inside = pose.at(side / 2, side / 2) + Pose(log_size=math.log(side / span))
        return cls(picture, inside, frame_number)


@dataclass
class Track:
    frame_height: int
    frame_width: int
    #: The frames' levels.
    black: float
    white: float
    first_pose: Pose
    pose: Pose
    momentum: Momentum = field(default_factory=Momentum)
    #: Frames that have followed the first, and the last of them in a row that were not visible.
    updates: int = 0
    lost_for: int = 0
    #: The first frame's, and the latest few that were sure.
    crops: list[Crop] = field(default_factory=list)

    def __post_init__(self) -> None:
        for side in (self.frame_height, self.frame_width):
            check_integer("a frame's side", side, 1, MAX_FRAME_SIDE)
        check_integer("lost_for", self.lost_for, 0, check_integer("updates", self.updates, 0))
        if not 0 <= self.black < self.white - 1e-5 < 1:
            raise ValueError(f"the levels cannot be {self.black} and {self.white}")
        for pose in (self.first_pose, self.pose, self.pose + self.momentum.expected()):
            _ = pose.box  # refuses one that is implausible

    @classmethod
    def start(cls, frame: Frame, pose: Pose) -> Self:
        height, width = frame.pixels.shape[:2]
        return cls(height, width, *frame.levels, pose, pose, crops=[Crop.of(frame, pose, 0)])

    def step_to(self, pose: Pose) -> None:
        self.momentum.record(pose - self.pose)
        self.pose = pose

    def confined(self, pose: Pose, outside: float = 0) -> Pose:
        """The nearest plausible pose. Its centre may pass the frame's edge by `outside` pixels."""
        return pose.confined(self.first_pose, self.frame_height, self.frame_width, outside)

    def is_far(self, pose: Pose) -> bool:
        return self.lost_for > 0 or pose.apart(self.pose)

    def correct_to(self, pose: Pose) -> None:
        """A far correction says that the motion which led here was not the target's."""
        if self.is_far(pose):
            self.momentum = Momentum()
        self.pose, self.lost_for = pose, 0

    def turned_like(self, box: Box) -> Pose:
        """The pose that fills an upright box: at the present angle, if that nearly fits it."""
        wanted, now = Pose.of_box(box), Pose.of_box(self.pose.box)
        if abs(self.pose.angle) < math.pi / 12 or abs(wanted.log_aspect - now.log_aspect) > 0.2:
            return wanted
        return self.pose.at(wanted.x, wanted.y) + Pose(log_size=wanted.log_size - now.log_size)

    def keep_crop(self, frame: Frame) -> None:
        if not self.crops or self.updates >= self.crops[-1].frame_number + _CROP_INTERVAL:
            self.crops.append(Crop.of(frame, self.pose, self.updates))
            del self.crops[1:-_RECENT_CROPS]
