"""Whole tracking jobs: keyframes, many objects, and the files that come out."""

from lassotrack.formats.keyframes import MAX_OBJECTS, Keyframe
from lassotrack.formats.rows import Row
from lassotrack.pipeline.multi import MultiTracker
from lassotrack.pipeline.recorder import Summary
from lassotrack.pipeline.review import Stretch
from lassotrack.pipeline.tracking import Tracking, track

__all__ = [
    "MAX_OBJECTS",
    "Keyframe",
    "MultiTracker",
    "Row",
    "Stretch",
    "Summary",
    "Tracking",
    "track",
]
