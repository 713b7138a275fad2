"""The networks of cpp/network/perceptron.hpp and guided/confidence.py, in PyTorch."""

import itertools

import numpy as np
import torch
from torch import Tensor, nn

from lassotrack.base.arrays import Floats
from lassotrack.trackers.guided.confidence import MEMORY


def layer_of(module: nn.Linear) -> Floats:
    layer = torch.cat([module.weight, module.bias[:, None]], dim=1)
    return np.ascontiguousarray(layer.detach().numpy())


class Perceptron(nn.Module):
    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(sizes))

    def forward(self, values: Tensor) -> Tensor:
        for layer in self.layers[:-1]:
            values = layer(values).relu()
        return self.layers[-1](values)

    def arrays(self, name: str) -> dict[str, Floats]:
        return {f"{name}_{i}": layer_of(layer) for i, layer in enumerate(self.layers)}


class ConfidenceNetwork(Perceptron):
    def __init__(self, inputs: int, hidden: int = 24) -> None:
        super().__init__(inputs + MEMORY, hidden, 1 + 2 * MEMORY)
        with torch.no_grad():  # the memory starts with rates from a half to a hundredth
            self.layers[-1].bias[1 : 1 + MEMORY] = torch.linspace(0, -4.5, MEMORY)

    def over_time(self, evidence: Tensor, fresh: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The log odds for frames × tracks, and the memory after them. `fresh` starts a track."""
        odds = []
        for now, kept in zip(evidence, ~fresh[..., None], strict=True):
            memory = memory * kept
            first, rates, goals = self(torch.cat([now, memory], 1)).split([1, MEMORY, MEMORY], 1)
            memory = torch.lerp(memory, goals.tanh(), rates.sigmoid())
            odds.append(first[:, 0])
        return torch.stack(odds), memory
