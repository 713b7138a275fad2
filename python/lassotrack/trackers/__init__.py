"""The trackers, by name."""

import os
from collections.abc import Mapping
from typing import Any

from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.fisher import FisherOptions, FisherTracker
from lassotrack.trackers.guided import GuidedOptions, GuidedTracker
from lassotrack.trackers.mjdl import CmfTracker, MjdlOptions, MjdlTracker
from lassotrack.trackers.storage import read_tracker, rebuild

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "FisherOptions",
    "GuidedOptions",
    "MjdlOptions",
    "Result",
    "Tracker",
    "create",
    "load",
    "parse_options",
]

DEFAULT_METHOD = "guided"
METHODS: dict[str, type[Tracker[Any, Any]]] = {
    tracker.method: tracker for tracker in (GuidedTracker, MjdlTracker, CmfTracker, FisherTracker)
}


def create(
    method: str = DEFAULT_METHOD, *, seed: int = 0, threads: int = 1, **options: Any
) -> Tracker[Any, Any]:
    """A new tracker. Further keywords are the method's options, and ``preset`` names a set of them.

    The same seed gives the same boxes, whatever the number of threads.
    """
    tracker = _tracker_class(method)
    return tracker(tracker.Options.from_keywords(**options), seed, threads)


def parse_options(method: str, texts: Mapping[str, str]) -> dict[str, Any]:
    """Keywords for :func:`create`, from options as they are typed in a shell."""
    kind = _tracker_class(method).Options
    options = {name: kind.parse(name, text) for name, text in texts.items()}
    kind.from_keywords(**options)
    return options


def load(path: str | os.PathLike[str], *, features: Any = None) -> Tracker[Any, Any]:
    """The tracker that :meth:`Tracker.save` wrote to `path`. No code in the file is run.

    The file holds no functions, so a tracker with features of your own needs its `features` again.
    """
    tree = read_tracker(path)
    try:
        saved = tree["options"]["features"]
        options = tree["options"] | {"features": [abs if name is None else name for name in saved]}
        tracker = create(tree["method"], seed=tree["seed"], threads=tree["threads"], **options)
        tracker.state = rebuild(tracker.State | None, tree["state"])
        tracker.frame_size = rebuild(tuple[int, int], tree["frame_size"])
        tracker.updates = int(tree["updates"])
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error
    if features is not None:
        tracker.options = tracker.Options.from_keywords(**options | {"features": features})
    given = [] if features is None else tracker.options.features
    if (None in saved or given) and [None if callable(f) else f for f in given] != saved:
        wanted = ", ".join(repr(name) if name else "your function" for name in saved)
        raise ValueError(f"{path} must be loaded with features=({wanted})")
    return tracker


def _tracker_class(method: str) -> type[Tracker[Any, Any]]:
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; there are: {', '.join(METHODS)}")
    return METHODS[method]
