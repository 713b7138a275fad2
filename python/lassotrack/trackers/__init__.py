"""The trackers, by name."""

import os
from collections.abc import Mapping
from typing import Any

from lassotrack.base.options import listed
from lassotrack.trackers.base import SURE, Result, Tracker
from lassotrack.trackers.fisher import FisherOptions, FisherTracker
from lassotrack.trackers.guided import GuidedOptions, GuidedTracker
from lassotrack.trackers.mjdl import CmfTracker, MjdlOptions, MjdlTracker
from lassotrack.trackers.storage import revision4, version1
from lassotrack.trackers.storage.archive import read_archive

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "SURE",
    "FisherOptions",
    "GuidedOptions",
    "MjdlOptions",
    "Result",
    "Tracker",
    "create",
    "load",
    "parse_options",
]

_DAMAGE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)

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
    return _tracker_class(method)(options, seed, threads)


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
    tree = read_archive(path)
    try:
        tree = version1.upgraded(tree) if tree["version"] == 1 else tree
        cache = tree.get("cache", {})
        if tree["method"] == "guided" and cache.get("revision") == 4 and cache["state"]:
            tree["cache"] = revision4.upgraded(cache)
        tracker = create(tree["method"], **tree["options"] | {"features": "gray"})
        saved = list(tree["options"].get("features", tracker.Options().features))  # type: ignore[attr-defined]
    except _DAMAGE as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error
    if features is not None:
        tree["options"]["features"] = features = listed(features)
    if (None in saved or features) and [
        None if callable(f) else f for f in features or ()
    ] != saved:
        wanted = ", ".join(repr(name) if name else "your function" for name in saved)
        raise ValueError(f"{path} must be loaded with features=({wanted})")
    try:
        tracker.__setstate__(tree)
    except _DAMAGE as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error
    return tracker


def _tracker_class(method: str) -> type[Tracker[Any, Any]]:
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; there are: {', '.join(METHODS)}")
    return METHODS[method]
