"""Scoring any tracker on the standard benchmarks. See docs/evaluation.md."""

from lassotrack.evaluation.api import evaluate
from lassotrack.evaluation.comparison import Difference, paired_bootstrap
from lassotrack.evaluation.got10k import Got10kTracker
from lassotrack.evaluation.methods import Method
from lassotrack.evaluation.report import Report

__all__ = ["Difference", "Got10kTracker", "Method", "Report", "evaluate", "paired_bootstrap"]
