"""The two measures of cpp/tracking/local_features.hpp, from their definitions, in float64."""

import itertools

import numpy as np

CELLS = [cell for cell in itertools.product(range(7), repeat=2) if not {*cell} <= {0, 6}]
PLACES = (np.array(CELLS) - 3) / 7


def opponent(portrait):
    blue, green, red = portrait.astype(float)
    return np.array([(blue + green + red) / 3, red - green, (red + green) / 2 - blue])


def patches(portrait):
    image = opponent(portrait)
    squares = np.array([image[:, 3 * y : 3 * y + 6, 3 * x : 3 * x + 6] for y, x in CELLS])
    means = squares.mean(axis=(2, 3))
    pattern = squares[:, 0].reshape(-1, 36) - means[:, :1]
    pattern /= np.sqrt((pattern**2 + 2e-4).sum(axis=1, keepdims=True))
    return np.hstack([2 * pattern, (means - 0.8 * means.mean(axis=0)) * (2, 6, 6), 1.5 * PLACES])


def diversity(model, other):
    distances = np.linalg.norm(patches(model)[:, None] - patches(other), axis=2)
    chosen, numbers = distances.argmin(axis=0), np.arange(len(CELLS))
    shares = np.isin(numbers, chosen) / 2 + (chosen[distances.argmin(axis=1)] == numbers) / 2
    return np.average(shares, weights=np.exp(-(PLACES**2).sum(axis=1)))


def covariance(portrait):
    image = opponent(portrait)
    gray, (ys, xs) = image[0], (np.mgrid[:24, :24] - 11.5) / 12
    around = sum(np.roll(gray, step, axis) for step in (1, -1) for axis in (0, 1)) / 4
    down, across = np.abs(np.gradient(gray))
    values = np.array([*image, across, down, abs(gray - around), ys / 10, abs(xs) / 10])
    weights = np.maximum(1 - (xs**2 + ys**2) / 1.6, 0)[1:-1, 1:-1].ravel()
    rows = values[:, 1:-1, 1:-1].reshape(8, -1)
    return np.cov(rows, aweights=weights, bias=True) + 3e-5 * np.eye(8)


def divergence(model, other):
    ratios = np.linalg.eigvals(np.linalg.solve(covariance(model), covariance(other))).real
    return np.sqrt(np.log((1 + ratios) / 2 / np.sqrt(ratios)).sum())
