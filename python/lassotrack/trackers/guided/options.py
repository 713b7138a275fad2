"""The guided tracker's options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from lassotrack.base.options import option
from lassotrack.features import Feature, FeatureOptions
from lassotrack.solvers.mjdl import LearnerOptions


@dataclass(frozen=True, kw_only=True)
class GuidedOptions(FeatureOptions, LearnerOptions):
    """See docs/guided.md for each option's meaning."""

    padding: float = option(3.8, 2, 10)
    cells: int = option(33, 21, 101)
    filter_rate: float = option(0.02, 0, 1)
    label_sigma: float = option(0.085, 0.01, 1)
    colour: bool = True
    colour_rate: float = option(0.04, 0, 1)
    scale: bool = True
    aspect: bool = True
    rotation: bool = True
    fit_interval: int = option(1, 1, 100)
    shape_rate: float = option(0.023, 0, 0.5)
    dictionaries: bool = True
    steps: int = option(2, 0, 1000)
    memory: bool = True
    search_windows: int = option(3, 0, 100)

    # The dictionaries only judge a few proposals, so they are smaller than MJDL's.
    features: tuple[Feature, ...] = ("hog", "colour")
    atoms: int = option(32, 2, 4096)
    ksvd_iterations: int = option(2, 0, 1000)
    learning_rate: float = option(0.02, 0, 10)

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "fast": {
            "cells": 21,
            "padding": 3.2,
            "fit_interval": 4,
            "search_windows": 2,
            "dictionaries": False,
        }
    }
