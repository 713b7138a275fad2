"""Boxes, which callers see, and poses, which trackers follow."""

from lassotrack.geometry.boxes import Box, box_corners, check_box, iou

__all__ = ["Box", "box_corners", "check_box", "iou"]
