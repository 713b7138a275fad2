"""cpp/tracking/signature.hpp and the regression of gallery.hpp, from their definitions."""

import numpy as np
from sklearn.kernel_ridge import KernelRidge

from reference.local_features import opponent


def colours(portrait):
    lightness, *chroma = opponent(portrait)[:, ::2, ::2]
    places = [7 * (lightness - (lightness.mean() - 0.5) / 2), *(2 + 12 * c for c in chroma)]
    votes = [
        np.maximum(1 - abs(place.clip(0, bins - 1)[..., None] - np.arange(bins)), 0)
        for place, bins in zip(places, (8, 5, 5), strict=True)
    ]
    taper, halves = np.sin(np.pi * (np.arange(12) + 0.75) / 12), np.eye(2).repeat(6, axis=0)
    counts = np.einsum("yh,y,x,yxa,yxb,yxc->habc", halves, taper, taper, *votes).ravel()
    return np.sqrt(counts / counts.sum() / 2)


def coefficients(samples, labels, width, penalty):
    ridge = KernelRidge(alpha=penalty, kernel="rbf", gamma=1 / (2 * width))
    return ridge.fit(samples.astype(float), labels).dual_coef_
