"""The network of cpp/network/box_network.hpp, in PyTorch. That header describes it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lassotrack.base.arrays import Floats

VIEW, CELLS, ATOMS, KEY, LEARNED_VALUES, COLOUR_BINS = 64, 16, 8, 32, 10, 800
#: The softmax's inverse temperature.
SHARPNESS = 16


def centres(count: int) -> Tensor:
    """Of that many cells across a view, in sides of the box that the view was cut around."""
    return (torch.arange(count) + 0.5) * 2 / count - 1


def coverage(edges: Tensor, count: int) -> Tensor:
    """The share of each of count × count cells that lies in each box."""
    low, high = edges.view(-1, 2, 2, 1).unbind(2)
    shares = torch.minimum(high, centres(count) + 1 / count)
    shares = ((shares - torch.maximum(low, centres(count) - 1 / count)) * count / 2).clamp(min=0)
    return shares[:, 1, :, None] * shares[:, 0, None, :]


def places(edges: Tensor, count: int) -> Tensor:
    """Each cell's x and y, from the middle of each box and in its sides."""
    low, high = edges.view(-1, 2, 2, 1).unbind(2)
    x, y = ((centres(count) - (low + high) / 2) / (high - low).clamp(min=0.1)).unbind(1)
    return torch.stack(torch.broadcast_tensors(x[:, None, :], y[:, :, None]), 1)


def colour_bins(views: Tensor) -> Tensor:
    """For each block of 2×2 pixels: 5 × 5 hues, each with 32 levels of brightness."""
    blue, green, red = functional.avg_pool2d(views, 2).unbind(1)
    steps = torch.tensor([-0.11, -0.03, 0.03, 0.11])
    hues = [torch.bucketize((each - green).contiguous(), steps) for each in (blue, red)]
    level = (8 * (blue + 2 * green + red)).long().clamp(0, 31)
    return ((5 * hues[0] + hues[1]) * 32 + level).flatten(1)


def colour_contrast(bins: Tensor, edges: Tensor) -> Tensor:
    """For each bin, from −1 to 1: how much commoner it is inside the box than outside."""
    inside = coverage(edges, VIEW // 2).flatten(1)
    histograms = []
    for weights in (inside, 1 - inside):
        weights = weights / weights.sum(1, keepdim=True).clamp(min=1)
        counts = torch.zeros(len(bins), COLOUR_BINS).scatter_add_(1, bins, weights)
        counts = functional.pad(counts.view(len(bins), -1, 32), (1, 1))
        histograms.append((counts[..., :-2] + counts[..., 2:]) / 2 + counts[..., 1:-1])
    target, ground = (each.flatten(1) for each in histograms)
    return (target - ground) / (target + ground + 0.004)


class Layer(nn.Module):
    """A convolution. Its batch normalisation is folded in when it is exported."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> None:
        super().__init__()
        plain = kernel == 1
        self.convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=plain)
        self.normalisation = nn.Identity() if plain else nn.BatchNorm2d(outputs, momentum=0.03)

    def forward(self, maps: Tensor) -> Tensor:
        return self.normalisation(self.convolution(maps))

    def array(self) -> Floats:
        """A row for each output: the kernel's rows, columns and channels, and then the bias."""
        folded = self.convolution
        if isinstance(self.normalisation, nn.BatchNorm2d):
            folded = nn.utils.fuse_conv_bn_eval(folded, self.normalisation)
        rows = torch.cat([folded.weight.permute(0, 2, 3, 1).flatten(1), folded.bias[:, None]], 1)
        return np.ascontiguousarray(rows.detach().numpy())


class Features(NamedTuple):
    fine: Tensor
    middle: Tensor
    coarse: Tensor
    keys: Tensor
    bins: Tensor


class Dictionary(NamedTuple):
    atoms: Tensor
    values: Tensor
    colours: Tensor


class Outputs(NamedTuple):
    #: Left, right, top and bottom, as `centres` measures; and the log of each one's expected error.
    edges: Tensor
    log_spreads: Tensor
    #: The log odds that the view shows the dictionary's object.
    presence: Tensor
    #: Only for training: each cell's log odds of lying in the box and on the object, and what it
    #: read off the dictionary.
    inside: Tensor
    mask: Tensor
    read: Tensor


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0)


class BoxNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        maps = 3 + LEARNED_VALUES + 1 + 2 + 8
        shapes = {
            "stem": (3, 16, 3, 2),
            "fine_1": (16, 32, 3, 2),
            "fine_2": (32, 32, 3),
            "middle_1": (32, 64, 3, 2),
            "middle_2": (64, 64, 3),
            "coarse_1": (64, 96, 3, 2),
            "coarse_2": (96, 96, 3),
            "context": (96, 64),
            "middle_key": (64, KEY),
            "fine_key": (32, KEY),
            "value": (64, LEARNED_VALUES),
            "value_place": (3, LEARNED_VALUES),
            "join": (maps, 32),
            "join_fine": (32, 32),
            "down_1": (32, 64, 3, 2),
            "down_2": (64, 64, 3),
            "bottom_1": (64, 96, 3, 2),
            "bottom_2": (96, 96, 3),
            "up_1": (96, 64),
            "up_2": (64, 64, 3),
            "top_1": (64, 32),
            "top_2": (32, 32, 3),
            "votes": (32, 16),
        }
        self.layers = nn.ModuleDict({name: Layer(*shape) for name, shape in shapes.items()})
        with torch.no_grad():
            self.layers["votes"].convolution.weight.mul_(0.1)

    def describe(self, views: Tensor) -> Features:
        """`views` are B, G, R in 0..1."""
        layer = self.layers
        mean = views.mean((1, 2, 3), keepdim=True)
        spread = (views - mean).square().mean((1, 2, 3), keepdim=True).sqrt()
        fine = layer["stem"]((views - 0.9 * mean - 0.05) / (spread + 0.03)).relu_()
        fine = layer["fine_1"](fine).relu_()
        fine = (layer["fine_2"](fine) + fine).relu_()
        middle = layer["middle_1"](fine).relu_()
        middle = (layer["middle_2"](middle) + middle).relu_()
        coarse = layer["coarse_1"](middle).relu_()
        coarse = (layer["coarse_2"](coarse) + coarse).relu_()
        middle = (_doubled(layer["context"](coarse)) + middle).relu_()
        keys = layer["fine_key"](fine) + _doubled(layer["middle_key"](middle))
        return Features(fine, middle, coarse, keys, colour_bins(views))

    def dictionary(self, first: Features, edges: Tensor) -> Dictionary:
        atoms = _unit_rows(functional.avg_pool2d(first.keys, 2))
        where = torch.cat([coverage(edges, ATOMS)[:, None], places(edges, ATOMS)], 1)
        learned = (self.layers["value"](first.middle) + self.layers["value_place"](where)).relu()
        values = torch.cat([where, learned], 1).flatten(2).transpose(1, 2)
        return Dictionary(atoms, values, colour_contrast(first.bins, edges))

    def forward(self, seen: Features, dictionary: Dictionary) -> Outputs:
        layer, count = self.layers, len(seen.keys)
        similarities = _unit_rows(seen.keys) @ (SHARPNESS * dictionary.atoms).transpose(1, 2)
        best = similarities.max(2, keepdim=True).values * (2 / SHARPNESS) - 1
        read = similarities.softmax(2) @ dictionary.values
        prior = torch.tensor([[-0.5, 0.5, -0.5, 0.5]]).expand(count, 4)
        colours = [
            table.gather(1, seen.bins).view(count, CELLS, 2, CELLS, 2).transpose(2, 3)
            for table in (dictionary.colours, colour_contrast(seen.bins, prior))
        ]
        own = places(prior, CELLS).flatten(2).transpose(1, 2)
        maps = torch.cat([read, best, own, *(each.reshape(count, -1, 4) for each in colours)], 2)
        maps = maps.view(count, CELLS, CELLS, -1).permute(0, 3, 1, 2)

        fine = (layer["join"](maps) + layer["join_fine"](seen.fine)).relu_()
        middle = (layer["down_1"](fine) + seen.middle).relu_()
        middle = (layer["down_2"](middle) + middle).relu_()
        coarse = (layer["bottom_1"](middle) + seen.coarse).relu_()
        coarse = (layer["bottom_2"](coarse) + coarse).relu_()
        middle = (_doubled(layer["up_1"](coarse)) + middle).relu_()
        middle = layer["up_2"](middle).relu_()
        fine = (_doubled(layer["top_1"](middle)) + fine).relu_()
        votes = layer["votes"](layer["top_2"](fine).relu_()).flatten(2)

        weights = votes[:, :4].softmax(2)
        own = own[0].T[[0, 0, 1, 1]]
        edges = (weights * (own + 0.25 * votes[:, 4:8])).sum(2)
        log_spreads = (weights.detach() * votes[:, 8:12]).sum(2) - 3
        presence = 4 * votes[:, 12].mean(1)
        return Outputs(edges, log_spreads, presence, votes[:, 13], votes[:, 14], read[..., :3])

    def arrays(self) -> dict[str, Floats]:
        """In half precision, as they are shipped."""
        self.eval()
        return {name: layer.array().astype(np.float16) for name, layer in self.layers.items()}


def _unit_rows(maps: Tensor) -> Tensor:
    rows = maps.flatten(2).transpose(1, 2)
    return rows * (rows.square().sum(2, keepdim=True) + 1e-6).rsqrt()
