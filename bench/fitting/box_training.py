"""Gradient descent for the box network. A step depends only on the seed and its number, so a run
that is resumed gives the same weights."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fitting.box_network import CELLS, VIEW, BoxNetwork, Dictionary, coverage, places
from fitting.pairs import Batch, Pairs
from lassotrack.base.files import replacing

_PAIRS = 24  # in a batch
_WARM_UP, _CHECKPOINT = 60, 250  # steps
#: The share of pairs from video, in the second half. There are few sequences, and a network that
#: saw them throughout would learn them by heart.
_VIDEO_SHARE = 0.22


class Muon(torch.optim.Optimizer):
    """Momentum whose step is made nearly orthogonal (Jordan and others, 2024). PyTorch's own takes
    no convolutions, and works in bfloat16, which most CPUs only emulate."""

    def __init__(self, kernels: list[Tensor], lr: float, decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            mean = self.state[kernel].setdefault("mean", torch.zeros_like(kernel))
            ahead = kernel.grad.lerp(mean.lerp_(kernel.grad, 0.07), 0.93).permute(0, 2, 3, 1)
            rows = ahead.flatten(1) / (ahead.norm() + 1e-12)
            # Newton and Schulz's iteration, on the small Gram matrix alone.
            gram, product = rows @ rows.T, None
            for _ in range(4):
                factor = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                factor.diagonal().add_(3.4445)
                gram = factor @ gram @ factor
                product = factor if product is None else factor @ product
            step = (product @ rows).view(ahead.shape).permute(0, 3, 1, 2)
            kernel.mul_(1 - group["lr"] * group["decay"]).sub_(step, alpha=group["lr"])


def train(pairs: Pairs, seed: int, steps: int, checkpoint: Path) -> BoxNetwork:
    """The rates are steady for the first half, and then fall to zero. So a run may be resumed with
    other `steps` until it is half done."""
    torch.manual_seed(seed)
    network = BoxNetwork().to(memory_format=torch.channels_last)
    kernels = [p for p in network.parameters() if p.ndim == 4 and p.shape[1] >= 16 and len(p) > 16]
    rest = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
    optimisers = [
        Muon(kernels, 0.009, decay=0.03),
        torch.optim.AdamW(rest, 3e-3, (0.9, 0.99), weight_decay=0.01, fused=True),
    ]
    parts, done = [network, *optimisers], 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    start, scores = time.monotonic(), []
    for step in range(done, steps):
        random = np.random.default_rng([seed, step])
        batch = pairs.batch(random, _PAIRS, _VIDEO_SHARE * (2 * step >= steps))
        loss, overlap = _loss(network, batch, lit(batch.views, random))
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
        for optimiser in optimisers:
            share = min((step + 1) / _WARM_UP, 1, 2 * (steps - step) / steps)
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * share
            optimiser.step()
        scores.append((loss.item(), overlap))
        if (step + 1) % _CHECKPOINT == 0 or step + 1 == steps:
            with replacing(checkpoint) as file:
                torch.save([step + 1, *(part.state_dict() for part in parts)], file)
            (mean_loss, mean_overlap), scores = np.mean(scores, axis=0), []
            print(
                f"Step {step + 1} of {steps} at {time.monotonic() - start:.0f} s: "
                f"loss {mean_loss:.3f}, IoU {mean_overlap:.3f}",
                flush=True,
            )
    return network


def lit(views: np.ndarray, random: np.random.Generator) -> Tensor:
    """The two views of a pair share a mixing of colours and a contrast, which may be gray, or
    reversed as in thermal video. Then each gets a light and a noise of its own."""
    count = len(views) // 2

    def sometimes(share: float) -> np.ndarray:
        return random.random((count, 1, 1)) < share

    mixing = random.dirichlet(np.full(3, 0.4), (count, 3))
    mixing = np.where(sometimes(0.65), np.eye(3), mixing)
    paleness = np.where(sometimes(0.15), 1, random.random((count, 1, 1)) ** 3 * 0.6)
    mixing += paleness * (mixing.mean(axis=1, keepdims=True) - mixing)
    contrast = np.where(sometimes(0.25), np.exp(random.uniform(-1.5, 0, (count, 1, 1))), 1)
    black = (1 - contrast) * random.random((count, 1, 1))
    reverse = sometimes(0.05)
    mixing, black = np.where(reverse, -contrast, contrast) * mixing, black + reverse * contrast
    change = random.random((2 * count, 1, 1)) ** 2
    tint = random.normal(0, 0.08, (2 * count, 3, 1)) * (paleness < 1).repeat(2, axis=0)
    gains = np.exp(change * (random.normal(0, 0.35, (2 * count, 1, 1)) + tint))
    matrices = torch.tensor(gains * mixing.repeat(2, axis=0) / 255, dtype=torch.float32)
    shifts = gains * black.repeat(2, axis=0) + change * random.normal(0, 0.04, change.shape)
    pixels = torch.from_numpy(views).float().flatten(1, 2) @ matrices.mT
    grain = random.standard_normal((2 * count, VIEW * VIEW, 1), np.float32)
    grain *= 0.02 * random.random((2 * count, 1, 1), np.float32) ** 3
    pixels += torch.tensor(shifts, dtype=torch.float32).mT + torch.from_numpy(grain)
    return pixels.clamp_(0, 1).view(-1, VIEW, VIEW, 3).permute(0, 3, 1, 2)


def _loss(network: BoxNetwork, batch: Batch, views: Tensor) -> tuple[Tensor, float]:
    """The loss, and the mean IoU."""
    truth = torch.from_numpy(batch.edges) * 2 / VIEW - 1
    same, masked, aligned = (
        torch.from_numpy(each).float() for each in (batch.same, batch.masked, batch.aligned)
    )
    seen, other = network.describe(views), torch.arange(len(views)) ^ 1
    outputs = network(seen, Dictionary(*(each[other] for each in network.dictionary(seen, truth))))

    sides = (truth[:, 1::2] - truth[:, ::2]).clamp(min=0.4).repeat_interleave(2, 1)
    errors = (outputs.edges - truth).abs()
    # Between the absolute error and its logarithm, so that hopeless pairs do not drown the rest.
    edges = 0.15 * (errors / sides / 0.15).log1p().mean(1)
    spreads = (errors.detach() * (-outputs.log_spreads).exp() + outputs.log_spreads).mean(1)
    inside = coverage(truth, CELLS).flatten(1)
    mask = functional.avg_pool2d(torch.from_numpy(batch.masks)[:, None] / 255, VIEW // CELLS)
    entropy = functional.binary_cross_entropy_with_logits
    maps = entropy(outputs.inside, inside, reduction="none").mean(1)
    maps = maps + 2 * masked * entropy(outputs.mask, mask.flatten(1), reduction="none").mean(1)
    # The keys learn directly that a cell should match the same part of the same object.
    matched = (outputs.read[..., 0] - inside).square().mean(1)
    astray = (outputs.read[..., 1:] - places(truth, CELLS).flatten(2).mT).abs().mean(2)
    matched = 2 * matched + aligned * (astray * inside).sum(1) / inside.sum(1).clamp(min=1)
    # Another object stands for one that has changed beyond all matching, and must still be boxed.
    boxed = torch.maximum(same, masked)
    loss = (boxed * (15 * edges + 0.1 * spreads + 0.5 * maps) + 0.5 * same * matched).mean()
    loss = loss + 0.3 * entropy(outputs.presence, same)
    return loss, float((_overlap(outputs.edges.detach(), truth) * same).sum() / same.sum())


def _overlap(edges: Tensor, truth: Tensor) -> Tensor:
    def area(low: Tensor, high: Tensor) -> Tensor:
        return (high - low).clamp(min=0).prod(1)

    (low, high), (left, right) = (each.view(-1, 2, 2).unbind(2) for each in (edges, truth))
    shared = area(torch.maximum(low, left), torch.minimum(high, right))
    return shared / (area(low, high) + area(left, right) - shared + 1e-9)
