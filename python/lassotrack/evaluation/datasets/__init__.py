"""Annotated sequences on disk. Each benchmark's file holds its layout and its scoring rules."""

from lassotrack.evaluation.datasets.discovery import Dataset, open_dataset

__all__ = ["Dataset", "open_dataset"]
