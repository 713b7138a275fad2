"""A valid call of every native entry point, at random sizes, for the robustness tests to damage."""

import numpy as np

from lassotrack import _native
from reference.coding import unit_rows


class Repeats(int):
    """A number of iterations: a huge one is a long job, not a fault."""


def valid_calls(random):
    """Each function's name, and a list of its arguments."""

    def size(high, low=1):
        return int(random.integers(low, high + 1))

    def floats(*shape):
        return random.random(shape, np.float32)

    n, dim, atoms, threads = size(60), size(40), size(70), size(3)
    real = random.choice([np.float32, np.float64])
    X, D = unit_rows(random, n, dim, real), unit_rows(random, atoms, dim, real)
    X32, D32 = X.astype(np.float32), D.astype(np.float32)
    gram = np.einsum("ik,jk", D, D)
    task, labels = [D, gram, floats(2, atoms).astype(real), X], np.arange(n) % 2
    steps = [np.arange(atoms) % 2, labels, random.integers(0, n, 9), np.full(9, 0.1)]
    mask, idle = [None, np.uint8(floats(n, dim) < 0.6)][size(1, 0)], 99 * random.random(atoms)
    evidence = [D32, gram.astype(np.float32), floats(2, atoms), X32, floats(dim)]

    frame = floats(size(50), size(50), *random.choice([1, 3, 4], size(1, 0)))
    frame = [frame, frame.astype(np.float64), np.uint8(255 * frame), np.uint16(frame)][size(3, 0)]
    poses = random.normal([20, 20, 2.5, 0, 0, 0], [20, 20, 1, 0.5, 1, 0.2], (size(20), 6))
    cell, rows, columns, levels = size(5, 2), size(6), size(6), size(5)
    colour = floats(2, 3, rows * cell, columns * cell)
    patch_atoms = unit_rows(random, size(40, 2), 25, np.float32)

    down, across, channels = 2 * rows - 1, 2 * columns - 1, 16 * size(2)
    spectrum, plane = floats(rows, 2, across, channels), floats(down, across)
    return {
        "lasso": [X, D, mask, bool(size(1, 0)), 0.05 ** size(4), bool(size(1, 0)), 0.0, threads],
        "omp": [X, D, mask, bool(size(1, 0)), size(atoms), [None, 0.1][size(1, 0)], threads],
        "joint_lasso": [[X, X[::-1].copy()], [D, D[::-1].copy()], 0.1, threads],
        "ksvd": [X, D, mask, size(atoms), Repeats(3), threads],
        "learn_online": [X, steps[2], D, 0 * gram, 0 * D, idle, 5.0, 0.1, size(9), threads],
        "mjdl_initialise": [task, labels, 0.05, 0.01, threads],
        "mjdl_descend": [[task], *steps, 0.05, 0.1, 1e-4, 0.2, threads],
        "fisher_learn": [X32, D32, floats(n, atoms), 0.1, 0.1, 1.0, Repeats(2)],
        "joint_decision": [[evidence], 0.05, 0.5, threads],
        "reconstruction_distance": [X32, D32, 0.05, 0.1, threads],
        "sample_patches": [frame, poses, [1, 3][size(1, 0)], size(20, 2), size(20, 2), threads],
        "pose_corners": [poses[0]],
        "hog": [colour, cell, threads],
        "lbp": [colour[:, :1].copy(), cell, threads],
        "opponent_cells": [colour, cell],
        "pixel_patches": [floats(size(20, 5), size(20, 5))],
        "hsc": [frame, poses, patch_atoms, size(16, 4), size(4), size(2), 0.4, threads],
        "normalise_rows": [X32, bool(size(1, 0)), threads],
        "colour_histograms": [colour[0], floats(2, colour[0, 0].size), levels],
        "back_project": [colour[0], cell, floats(levels**3), levels],
        "window_cells": [floats(3, 4 * down, 4 * across), plane, 0.5],
        "spectrum": [floats(down, across, channels)],
        "blend_spectrum": [spectrum.copy(), spectrum, 0.3, -0.7, 0.1],
        "solve_filter": [spectrum, plane, 1.0, [10.0, 100.0]],
        "filter_response": [spectrum, spectrum],
        "find_peaks": [plane, 3, 2.0],
        "refine_peak": [plane, 0.5, -0.5],
    }


ENTRY_POINTS = [name for name, value in vars(_native).items() if type(value) is type(len)]
ENTRY_POINTS.remove("best_level")
