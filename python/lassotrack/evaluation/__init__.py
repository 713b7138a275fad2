"""Scoring any tracker on the standard benchmarks. See docs/evaluation.md."""

from lassotrack.evaluation.api import evaluate
from lassotrack.evaluation.reporting.report import Report
from lassotrack.evaluation.running.methods import Method
from lassotrack.evaluation.scoring.comparison import Difference, paired_bootstrap
from lassotrack.evaluation.toolkits.got10k import Got10kTracker

__all__ = ["Difference", "Got10kTracker", "Method", "Report", "evaluate", "paired_bootstrap"]
