"""Gradient descent for the identity and confidence networks, on recorded examples.

There are only about ninety source videos, and either network could learn them by heart. So both
are small, their inputs get noise, and their weights decay.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fitting.networks import ConfidenceNetwork, Perceptron
from fitting.recording import Examples
from lassotrack.base.arrays import Floats
from lassotrack.trackers.guided.confidence import MEMORY

Weights = dict[str, Floats]

# Places in the inputs, which cpp/tracking/identity.cpp and guided/confidence.py lay out.
_EVIDENCE, _FRAME_EVIDENCE = 60, 81
_RESPONSE, _LIKENESS, _MARGIN, _SURPRISE = 0, 2, 4, 26
# The evidence that can only speak for a candidate, or against it. Few videos go wrong, and a
# network that is free to weigh these either way learns their accidents.
_FOR = [*range(7), 8, 9, 11, *range(13, 19), 20, 21, 33, *range(50, 54), *range(55, 60)]
_AGAINST = [7, 10, 12, 19, 22, 26, 27, 28, 29, 32, 54]


def first_guess() -> Weights:
    """For the first round: a candidate is judged by its looks and place."""
    identity = np.zeros((1, _EVIDENCE + 1), np.float32)
    identity[0, [_RESPONSE, _LIKENESS, _MARGIN, _SURPRISE, -1]] = 3, 3, 3, -1.2, -3.2
    confidence = np.zeros((1 + 2 * MEMORY, _FRAME_EVIDENCE + MEMORY + 1), np.float32)
    return {"identity_0": identity, "confidence_0": confidence}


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
    an unscaled network."""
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
