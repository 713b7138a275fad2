"""The four small networks whose weights are fitted to annotated video, by `bench/fit.py`."""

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
        """Layer i of a network is the array NAME_i: a row for each output, with the bias last."""

        def layers(name: str) -> list[Floats]:
            count = sum(key.rpartition("_")[0] == name for key in arrays)
            return [arrays[f"{name}_{i}"] for i in range(count)]

        box = {key[4:]: arrays[key].astype(np.float32) for key in arrays if key.startswith("box_")}
        return cls(BoxNetwork(box), Perceptron(layers("identity")), Perceptron(layers("confidence")))


@cache
def shipped() -> Fitted:
    with (files(__package__) / "fitted.npz").open("rb") as file:
        return Fitted.of(dict(np.load(file, allow_pickle=False)))
