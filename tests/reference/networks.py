"""Slow, obvious versions of the tracker's networks."""

import numpy as np


def perceptron(layers, values):
    for layer in layers:
        outputs = layer[:, :-1] @ values + layer[:, -1]
        values = np.maximum(outputs, 0)
    return outputs


def edge_network(convolutions, head, maps, cues):
    first, *others = convolutions
    blocks = (2 * maps - 1).reshape(-1, 16, 2, 16, 2).transpose(1, 3, 0, 2, 4).reshape(16, 16, -1)
    features = np.maximum(blocks @ first[:, :-1].T + first[:, -1], 0)
    for step, layer in enumerate(others, 1):
        padded = np.pad(features, ((step, step), (step, step), (0, 0)))
        for y, x in np.ndindex(16, 16):
            taps = padded[y : y + 3 * step : step, x : x + 3 * step : step].transpose(2, 0, 1)
            features[y, x] += np.maximum(perceptron([layer], taps.ravel()), 0)
    across = features.transpose(1, 0, 2)
    outputs = []
    for turned, own in zip(
        [features, features[:, ::-1], across, across[:, ::-1]], cues, strict=True
    ):
        pooled = [turned[4:12, :10].mean(axis=0).T, turned[2:14, :10].max(axis=0).T]
        outputs.append(perceptron(head, np.concatenate([np.ravel(pooled), own])))
    return np.array(outputs)
