"""The three small networks whose weights are trained by `bench/fit.py`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np

from lassotrack._native import BoxNetwork, Perceptron
from lassotrack.base.arrays import Floats


@dataclass(frozen=True)
class Fitted:
    #: From the first view of the target and a later one, to the four edges of its box.
    box: BoxNetwork
    #: From the evidence for a sighting to the log odds that it is the target.
    identity: Perceptron
    #: From a frame's evidence, and what is remembered of earlier frames, to the confidence.
    confidence: Perceptron

    @classmethod
    def of(cls, arrays: Mapping[str, Floats]) -> Self:
        """Layer i of a perceptron is the array NAME_i, with a row for each output and the bias
        last."""

        def perceptron(name: str) -> Perceptron:
            count = sum(key.rpartition("_")[0] == name for key in arrays)
            return Perceptron([arrays[f"{name}_{i}"] for i in range(count)])

        return cls(BoxNetwork(box_layers(arrays)), perceptron("identity"), perceptron("confidence"))


def box_layers(arrays: Mapping[str, Floats]) -> dict[str, Floats]:
    """They are stored as box_NAME, in half precision."""
    return {key[4:]: arrays[key].astype(np.float32) for key in arrays if key.startswith("box_")}


@cache
def shipped_arrays() -> Mapping[str, Floats]:
    with (files(__package__) / "fitted.npz").open("rb") as file:
        return dict(np.load(file, allow_pickle=False))


@cache
def shipped() -> Fitted:
    return Fitted.of(shipped_arrays())
