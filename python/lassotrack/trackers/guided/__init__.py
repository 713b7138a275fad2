"""The default tracker. docs/guided.md describes it, and `tracker.py` has its frame loop."""

from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.tracker import GuidedTracker

__all__ = ["GuidedOptions", "GuidedTracker"]
