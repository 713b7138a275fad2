"""Real-time object tracking on a CPU by sparse dictionary learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lassotrack.solvers.coder import Coder
from lassotrack.solvers.coding import lasso, omp
from lassotrack.solvers.joint import joint_lasso
from lassotrack.solvers.ksvd import ksvd
from lassotrack.solvers.online import learn_dictionary
from lassotrack.trackers import (
    FisherOptions,
    GuidedOptions,
    MjdlOptions,
    Result,
    Tracker,
    create,
    load,
)
from lassotrack.trackers.multi import MultiTracker

if TYPE_CHECKING:
    from lassotrack.evaluation import evaluate
    from lassotrack.pipeline import track

__version__ = "0.3.0.dev0"
__all__ = [
    "Coder",
    "FisherOptions",
    "GuidedOptions",
    "MjdlOptions",
    "MultiTracker",
    "Result",
    "Tracker",
    "create",
    "evaluate",
    "joint_lasso",
    "ksvd",
    "lasso",
    "learn_dictionary",
    "load",
    "omp",
    "track",
]

# Imported on first use, so that the trackers and solvers load nothing but NumPy.
_LAZY = {"track": "pipeline", "evaluate": "evaluation"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
