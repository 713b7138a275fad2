"""From boxes to numbers."""
