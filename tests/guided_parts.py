"""The default tracker's parts, started on one frame and set to work on another."""

import numpy as np

from lassotrack import _native
from lassotrack._native import Pose
from lassotrack.base.frames import Frame
from lassotrack.trackers.guided import GuidedOptions
from lassotrack.trackers.guided.fitted import shipped
from lassotrack.trackers.guided.models import Models
from scenes import centred

BOX = centred(160, 120, 44, 36)
POSE = Pose.of_box(BOX)


def started(frame, pose=POSE):
    random = np.random.default_rng(0)
    return Models.start(Frame(frame), pose, pose, GuidedOptions(), shipped().box, random, 1)


def observe(models, frame, pose=POSE):
    return _native.Observer(frame, (0, 1), models, shipped().identity, pose, pose, POSE, 0, 0, 1)
