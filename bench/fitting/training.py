"""Gradient descent for each network, on recorded examples.

There are only about ninety source videos, and every network here could learn them by heart. So all
are small, their inputs get noise, and their weights decay.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fitting.networks import ConfidenceNetwork, EdgeNetwork, Perceptron
from fitting.recording import Examples
from lassotrack.base.arrays import Floats
from lassotrack.trackers.guided.confidence import MEMORY

Weights = dict[str, Floats]

# Places in the inputs, which cpp/tracking/{target_maps.hpp, outline.cpp, identity.cpp} lay out.
_MAPS, _CUES, _GATE_INPUTS, _EVIDENCE, _FRAME_EVIDENCE = 20, 18, 7, 60, 81
_GRADIENTS = [4, 5]  # the maps that change places when a picture is transposed
_MEAN_DEFORMATION = 8  # among the cues
_RESPONSE, _LIKENESS, _MARGIN, _SURPRISE = 0, 2, 4, 26
# The evidence that can only speak for a candidate, or against it. Few videos go wrong, and a
# network that is free to weigh these either way learns their accidents.
_FOR = [*range(7), 8, 9, 11, *range(13, 19), 20, 21, 33, *range(50, 54), *range(55, 60)]
_AGAINST = [7, 10, 12, 19, 22, 26, 27, 28, 29, 32, 54]


def first_guess() -> Weights:
    """For the first round: no edge moves, and a candidate is judged by its looks and place."""
    edges = {name: 0 * array for name, array in EdgeNetwork(_MAPS, _CUES).arrays().items()}
    gate = np.zeros((2, _GATE_INPUTS + 1), np.float32)
    identity = np.zeros((1, _EVIDENCE + 1), np.float32)
    identity[0, [_RESPONSE, _LIKENESS, _MARGIN, _SURPRISE, -1]] = 3, 3, 3, -1.2, -3.2
    confidence = np.zeros((1 + 2 * MEMORY, _FRAME_EVIDENCE + MEMORY + 1), np.float32)
    return edges | {"gate_0": gate, "identity_0": identity, "confidence_0": confidence}


def fit_edges(examples: Examples, steps: int) -> Weights:
    """Deforming targets are drawn more often, since the gate shows their edges most. Whole maps are
    left out at random, so that the network cannot lean on any one."""
    maps, cues, edges, overlaps = _tensors(examples, "maps", "cues", "edges", "fit")
    maps, dropout = maps.unflatten(2, (32, 32)), 0.12
    network = EdgeNetwork(_MAPS, _CUES)
    batches = _batches(0.25 + cues[:, 0, _MEAN_DEFORMATION].clamp(0, 1) ** 2, steps, 64)

    def loss(step: int) -> Tensor:
        batch = batches[step]
        some, hints, goals = _mirrored(maps[batch], cues[batch], edges[batch], step % 8)
        some = some.contiguous(memory_format=torch.channels_last).float()
        kept = (torch.rand(*some.shape[:2], 1, 1) > dropout) / (1 - dropout)
        outputs = network(some.sub_(127.5).mul_(kept / 127.5), _noisy(hints, 0.1))
        moves, spreads, odds = outputs.unbind(2)
        goals, near = goals.clamp(-0.6, 0.6), (overlaps[batch] > 0.15)[:, None]
        miss = functional.smooth_l1_loss(moves, goals, beta=0.03, reduction="none")
        surprise = (moves.detach() - goals).abs() * (-spreads).exp() + spreads  # Laplace's
        labels = _ramp(overlaps[batch], 0.1, 0.4)
        presence = functional.binary_cross_entropy_with_logits(odds.mean(1), labels)
        return ((miss + 0.005 * surprise) * near).mean() + 0.02 * presence

    _descend(network, loss, steps, rate=4e-3, decay=0.1)
    return network.arrays()


def fit_gate(examples: Examples, steps: int) -> Weights:
    """Maximises the overlap. The examples come from edge networks that had not seen their video, so
    the gate learns how far those can really be trusted. Drawn scenes would flatter them, and are
    left out."""
    inputs, truth, weights = _tensors(examples, "gates", "offsets", "gate_weight")
    network, batches = Perceptron(_GATE_INPUTS, 2), _batches(weights, steps, 256)

    def loss(step: int) -> Tensor:
        rows = inputs[batches[step]]
        share, early = network(_noisy(rows, 0.1)).sigmoid().unbind(2)
        return -_overlap(share * (rows[..., 0] - early * rows[..., 1]), truth[batches[step]]).mean()

    _descend(network, loss, steps, rate=3e-2, decay=0.01)
    return network.arrays("gate")


def fit_identity(examples: Examples, steps: int) -> Weights:
    """Each candidate's log odds of being the target, with a further loss for a pair in the wrong
    order. Frames long after the track went astray count half, unless the target is in them."""
    evidence, overlaps, astray, weights = _tensors(
        examples, "sightings", "overlaps", "astray", "sighting_weight"
    )
    found = _ramp(overlaps.amax(1), 0.2, 0.4)
    batches = _batches(weights * torch.where(astray, found.clamp(min=0.5), 1), steps, 256)
    network = Perceptron(_EVIDENCE, 32, 1)
    first, last = (layer.weight.data for layer in network.layers)
    units, signs = torch.tensor([1.0, -1]).repeat(len(first) // 2), torch.zeros(_EVIDENCE)
    signs[_FOR], signs[_AGAINST] = 1, -1
    signs = units[:, None] * signs
    first[:], last[:] = torch.where(signs == 0, first, first.abs() * signs), last.abs() * units

    def keep_monotone() -> None:
        first[first * signs < 0], last[last * units < 0] = 0, 0

    def loss(step: int) -> Tensor:
        overlap = overlaps[batches[step]]
        odds, real = network(_noisy(evidence[batches[step]].float(), 0.1))[..., 0], overlap >= 0
        each = functional.binary_cross_entropy_with_logits(
            odds, _ramp(overlap, 0.2, 0.55), real.float(), reduction="sum"
        )
        better = (overlap[..., None] > overlap[:, None] + 0.25) & (overlap[..., None] > 0.45)
        order = functional.softplus(odds[:, None] - odds[..., None]) * (better & real[:, None])
        return (each + order.sum()) / len(odds)

    _descend(network, loss, steps, rate=1e-2, decay=0.1, project=keep_monotone)
    return network.arrays("identity")


def fit_confidence(examples: Examples, steps: int) -> Weights:
    """Many places in the recorded tracks are played at once, each from the start of a track."""
    evidence, fresh, overlaps, weights = _tensors(examples, "frames", "fresh", "overlap", "weight")
    labels, network = _ramp(overlaps, 0.1, 0.4), ConfidenceNetwork(_FRAME_EVIDENCE)
    starts, tracks, span = fresh.nonzero()[:, 0], 128, 50
    places, memory = starts[torch.randint(len(starts), (tracks,))], torch.zeros(tracks, MEMORY)

    def loss(step: int) -> Tensor:
        nonlocal memory
        at = (places + step * span + torch.arange(span)[:, None]) % len(evidence)
        inputs = evidence[at].float() + 0.4 * torch.randn(tracks, _FRAME_EVIDENCE)
        odds, memory = network.over_time(inputs, fresh[at], memory.detach())
        return functional.binary_cross_entropy_with_logits(odds, labels[at], weights[at])

    _descend(network, loss, steps, rate=1e-2, decay=0.4)
    return network.arrays("confidence")


def calibrated(weights: Weights, examples: Examples) -> Weights:
    """Platt's scaling of the confidence's log odds. The network learns mostly from mishaps, which
    are rarer in use, so here the edited clips count for little. The examples must come from
    unscaled networks that had not seen them."""
    confidences, overlaps, whole = _tensors(examples, "confidence", "overlap", "whole")
    odds, labels = confidences[:, None].logit(1e-4), (overlaps[:, None] > 0.25).float()
    scaling, counts = nn.Linear(1, 1), torch.where(whole, 1, 0.1)[:, None]
    _descend(
        scaling,
        lambda _: functional.binary_cross_entropy_with_logits(scaling(odds), labels, counts),
        400,
        0.1,
        0,
    )
    last = weights["confidence_1"].copy()
    last[0] *= scaling.weight.item()
    last[0, -1] += scaling.bias.item()
    return weights | {"confidence_1": last}


def _descend(
    network: nn.Module,
    loss: Callable[[int], Tensor],
    steps: int,
    rate: float,
    decay: float,
    project: Callable[[], None] = lambda: None,
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    for step in range(steps):
        optimiser.zero_grad()
        loss(step).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        project()


def _tensors(examples: Examples, *names: str) -> list[Tensor]:
    tensors = [torch.from_numpy(examples[name]) for name in names]
    return [each.float() if each.dtype == torch.float64 else each for each in tensors]


def _batches(weights: Tensor, steps: int, size: int) -> Tensor:
    return torch.multinomial(weights.float(), steps * size, replacement=True).view(steps, size)


def _noisy(rows: Tensor, sigma: float) -> Tensor:
    """The rows of one example get the same noise, so that it does not change their order."""
    return rows + sigma * torch.randn(len(rows), 1, rows.shape[2])


def _ramp(overlap: Tensor, low: float, high: float) -> Tensor:
    return ((overlap - low) / (high - low)).clamp(0, 1)


def _overlap(edges: Tensor, truth: Tensor) -> Tensor:
    """The IoU of two boxes, each given by its edges' offsets from a third."""

    def area(offsets: Tensor) -> Tensor:
        return (1 + offsets.unflatten(-1, (2, 2)).sum(-1)).clamp(min=0.01).prod(-1)

    shared = area(torch.minimum(edges, truth))
    return shared / (area(edges) + area(truth) - shared)


def _mirrored(maps: Tensor, cues: Tensor, edges: Tensor, way: int) -> tuple[Tensor, Tensor, Tensor]:
    """One of the eight symmetries of a square, by the bits of `way`."""
    order = torch.arange(4)
    if way & 1:
        maps, order = maps.flip(3), order[[1, 0, 2, 3]]
    if way & 2:
        maps, order = maps.flip(2), order[[0, 1, 3, 2]]
    if way & 4:
        maps, order = maps.transpose(2, 3), order[[2, 3, 0, 1]]
        maps[:, _GRADIENTS] = maps[:, _GRADIENTS[::-1]]
    return maps, cues[:, order], edges[:, order]
