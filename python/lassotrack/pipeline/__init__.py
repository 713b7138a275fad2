"""Whole tracking jobs: keyframes, many objects, and the files that come out."""

from lassotrack.base.checks import MAX_OBJECTS
from lassotrack.formats.rows import Keyframe, Row
from lassotrack.pipeline.recorder import Summary
from lassotrack.pipeline.stretch import Stretch
from lassotrack.pipeline.tracking import Tracking, track

__all__ = [
    "MAX_OBJECTS",
    "Keyframe",
    "Row",
    "Stretch",
    "Summary",
    "Tracking",
    "track",
]
