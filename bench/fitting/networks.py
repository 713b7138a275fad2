"""The networks of cpp/tracking/networks.hpp and guided/confidence.py, in PyTorch."""

import itertools

import numpy as np
import torch
from torch import Tensor, nn

from lassotrack.base.arrays import Floats
from lassotrack.trackers.guided.confidence import MEMORY

_DISTANCES = 10


def layer_of(module: nn.Linear | nn.Conv2d) -> Floats:
    layer = torch.cat([module.weight.flatten(1), module.bias[:, None]], dim=1)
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


class EdgeNetwork(nn.Module):
    #: The outputs are the step, the log of its spread, and the log odds of being on the target.
    SCALES, SHIFTS = torch.tensor([0.2, 1, 2]), torch.tensor([0, -3.0, 2])

    def __init__(
        self, maps: int, cues: int, channels: int = 12, depth: int = 1, hidden: int = 32
    ) -> None:
        super().__init__()
        dilated = [nn.Conv2d(channels, channels, 3, 1, i, i) for i in range(1, depth + 1)]
        self.convolutions = nn.ModuleList([nn.Conv2d(maps, channels, 2, 2), *dilated])
        self.head = Perceptron(2 * channels * _DISTANCES + cues, hidden, hidden, 3)

    def forward(self, maps: Tensor, cues: Tensor) -> Tensor:
        """The maps have values from −1 to 1."""
        features = self.convolutions[0](maps).relu()
        for convolution in self.convolutions[1:]:
            features = features + convolution(features).relu()
        profiles = []
        for turned in (features, features.transpose(2, 3)):
            pooled = torch.cat([turned[:, :, 4:12].mean(2), turned[:, :, 2:14].max(2).values], 1)
            profiles += [pooled[..., :_DISTANCES], pooled[..., -_DISTANCES:].flip(2)]
        inputs = torch.cat([torch.stack(profiles, 1).flatten(2), cues], 2)
        return self.head(inputs) * self.SCALES + self.SHIFTS

    def arrays(self) -> dict[str, Floats]:
        arrays = self.head.arrays("edge")
        last = arrays[f"edge_{len(arrays) - 1}"]
        last *= self.SCALES.numpy()[:, None]
        last[:, -1] += self.SHIFTS.numpy()
        return arrays | {f"convolution_{i}": layer_of(c) for i, c in enumerate(self.convolutions)}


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
