"""Slow, obvious versions of the features."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reference import coding


def tents(positions, count):
    """The bilinear share of each position, in cells from the edge, that each cell takes."""
    return np.maximum(1 - np.abs(positions[..., None] - np.arange(count) - 0.5), 0)


def hog(image, cell):
    padded = np.pad(image.astype(np.float64), ((0, 0), (1, 1), (1, 1)), mode="edge")
    gradients = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
    gradients = gradients + 1j * (padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1])
    gradient = np.take_along_axis(gradients, np.abs(gradients).argmax(0)[None], 0)[0]
    apart = (np.angle(gradient)[..., None] * 9 / np.pi - np.arange(18) + 9) % 18 - 9
    votes = np.abs(gradient)[..., None] * np.maximum(1 - np.abs(apart), 0)
    down, across = (tents((np.arange(n) + 0.5) / cell, n // cell) for n in gradient.shape)
    signed = np.einsum("yxb,yi,xj->ijb", votes, down, across, optimize=True) / cell**2
    unsigned = signed[..., :9] + signed[..., 9:]
    energy = np.pad((unsigned**2).sum(-1), 1, mode="edge")
    features = np.zeros((*signed.shape[:2], 31))
    for i, j, k in np.ndindex(*signed.shape[:2], 4):
        norm = np.sqrt(energy[i + k // 2 :, j + k % 2 :][:2, :2].sum() + 1e-6)
        clipped = np.minimum(signed[i, j] / norm, 0.2)
        features[i, j, :18] += clipped / 2
        features[i, j, 18:27] += np.minimum(unsigned[i, j] / norm, 0.2) / 2
        features[i, j, 27 + k] = clipped.sum() / np.sqrt(18)
    return features


def hsc(gray, box, atoms, cells, nonzeros, power):
    """For an upright box well inside the image, coded at the image's own pixels."""
    patches = sliding_window_view(np.pad(gray, 2, mode="edge"), (5, 5)).reshape(-1, 25)
    codes = np.array([coding.omp(patch - patch.mean(), atoms, nonzeros) for patch in patches])
    votes = np.maximum(np.stack([codes, -codes], -1), 0).reshape(*gray.shape, -1)
    x, y, w, h = box
    down = tents((np.arange(gray.shape[0]) + 0.5 - y) * cells / h, cells)
    across = tents((np.arange(gray.shape[1]) + 0.5 - x) * cells / w, cells)
    pooled = np.einsum("yxb,yi,xj->ijb", votes, down, across, optimize=True)
    floor = 1e-3 * w * h / cells**2
    return (pooled / np.sqrt((pooled**2).sum(-1, keepdims=True) + floor**2)) ** power
