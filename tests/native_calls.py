"""A valid call of every native entry point, at random sizes, for the robustness tests to damage."""

from types import SimpleNamespace

import numpy as np

from lassotrack import _native
from lassotrack._native import Pose
from lassotrack.base.frames import Frame
from lassotrack.features.describer import BUILT_IN, FeatureOptions
from lassotrack.trackers.guided import GuidedOptions
from lassotrack.trackers.guided.fitted import box_layers, shipped, shipped_arrays
from lassotrack.trackers.guided.models import Models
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
    twin, joint = [array.copy() for array in task], bool(size(1, 0))
    steps = [np.arange(atoms) % 2, labels, random.integers(0, n, 9), np.full(9, 0.1)]
    mask, idle = [None, np.uint8(floats(n, dim) < 0.6)][size(1, 0)], 99 * random.random(atoms)
    evidence = [D32, gram.astype(np.float32), floats(2, atoms), X32, floats(dim)]

    frame = floats(size(50), size(50), *random.choice([1, 3, 4], size(1, 0)))
    frame = [frame, frame.astype(np.float64), np.uint8(255 * frame), np.uint16(frame)][size(3, 0)]
    poses = random.normal([20, 20, 2.5, 0, 0, 0], [20, 20, 1, 0.5, 1, 0.2], (size(20), 6))
    pose = list(map(float, poses[0]))
    cell, rows, columns = size(5, 2), size(6), size(6)
    colour = floats(2, 3, rows * cell, columns * cell)
    patch_atoms = unit_rows(random, size(40, 2), 25, np.float32)

    down, across, channels = 2 * rows - 1, 2 * columns - 1, 32 * size(2)
    plane = floats(down, across)
    return {
        "lasso": [X, D, mask, bool(size(1, 0)), 0.05 ** size(4), bool(size(1, 0)), 0.0, threads],
        "omp": [X, D, mask, bool(size(1, 0)), size(atoms), [None, 0.1][size(1, 0)], threads],
        "joint_lasso": [[X, X[::-1].copy()], [D, D[::-1].copy()], 0.1, threads],
        "ksvd": [X, D, mask, size(atoms), Repeats(3), threads],
        "learn_online": [X, steps[2], D, 0 * gram, 0 * D, idle, 5.0, 0.1, size(9), threads],
        "mjdl_regress": [[task, twin], labels, 0.05, joint, 0.01, threads],
        "mjdl_descend": [[task, twin], *steps, 0.05, joint, 0.1, 1e-4, 0.2, threads],
        "fisher_learn": [X32, D32, floats(n, atoms), 0.1, 0.1, 1.0, Repeats(2)],
        "joint_decision": [[evidence, evidence], 0.05, joint, 0.5, threads],
        "fisher_distance": [X32, D32, floats(atoms), 0.05, 0.5, 0.1, 0.1, threads],
        "sample_patch": [frame, [0.0, 1.0], pose, [1, 3][size(1, 0)], size(20, 2), size(20, 2)],
        "Describer": [frame, poses, pose, patch_atoms, 4 * size(5), size(4), size(2), 0.4, threads],
        "blob_span": [pose],
        "match_portraits": [floats(3 * 24 * 24), floats(3 * 24 * 24)],
        "signature_of": [floats(3 * 24 * 24)],
        "hog": [colour, cell, threads],
        "lbp": [colour[:, :1].copy(), cell, threads],
        "pixel_patches": [floats(size(20, 5), size(20, 5))],
        "normalise_rows": [X32, bool(size(1, 0)), threads],
        "window_cells": [
            floats(3, 4 * down + 8, 4 * across + 8),
            floats(down + 2, across + 2),
            0.5,
        ],
        "Correlator": [
            down,
            across,
            channels,
            1.0,
            floats(down, across, channels),
            plane,
            0.3,
            10.0,
        ],
        "find_peaks": [plane, 3, 2.0],
        "Perceptron": [[floats(dim, 4), floats(2, dim + 1)], floats(n, 3)],
        "BoxNetwork": [floats(16, 28), floats(3, 4096), [-0.5, 0.4, -0.6, 0.5], floats(3, 4096)],
        "inner_box": [pose],
        "inscribed": [[3.0, 4.0, 20.0, 30.0], pose],
        "Observer": [frame, frame[::-1], pose, list(map(float, poses[-1])), 0.5, 1],
        "restore": [frame, pose, size(200), floats(1, 1)],
    }


def sample_patch(frame, levels, pose, *shape):
    return _native.sample_patch(frame, levels, Pose(*pose), *shape)


def describer(frame, poses, pose, atoms, side, cells, nonzeros, power, threads):
    settings = {
        "patch_size": side,
        "hsc_cells": cells,
        "hsc_nonzeros": nonzeros,
        "hsc_power": power,
    }
    options = SimpleNamespace(**vars(FeatureOptions()) | settings | {"hog_cell": 4, "lbp_cell": 4})
    features = [*BUILT_IN, lambda patches: patches.reshape(len(patches), -1)]
    own = _native.Describer(features, options, atoms)
    return _native.FrameFeatures(own, frame, (0, 1), Pose(*pose), threads).describe(poses)


def correlator(rows, columns, channels, sigma, cells, mask, shift, penalty):
    plan = _native.Correlator(rows, columns, channels, sigma, rows, columns)
    spectrum = plan.transform(cells)
    plan.blend(spectrum, spectrum.copy(), shift, shift, 0.5)
    return plan.respond(plan.solve(spectrum, mask, penalty, 100)[0], spectrum)


def box_network(stem, *inputs):
    return _native.BoxNetwork(box_layers(shipped_arrays()) | {"stem": stem}).compare(*inputs)


def track_one_frame(models, frame, pose, first, trust=1.0, lost_for=0):
    """Every part's calls of a frame, in the tracker's order."""
    fitted = shipped()
    observer = _native.Observer(
        frame, (0, 1), models, fitted.identity, pose, first, first, lost_for, trust, 1
    )
    best, *others = observer.near() + observer.look(pose, _native.Look.ANYWHERE)
    blobs = models.detector.blobs(frame, (0, 1), pose, (0, 0, 100 * trust, 100), 3)
    shapes = [(models.shapes[0], trust, True)]
    lead = (pose - first) * 0.01
    _, (match,) = best.teach(
        others, models.verifier, 0, models.detector, trust, lead, bool(lost_for), shapes
    )
    models.template.align(frame, (0, 1), pose, search=True)
    models.identity.hold(observer, best, pose, match, False)
    models.identity.see_others(others, True)
    models.gallery.disown(best)
    for _ in range(10):
        models.gallery.learn(best, others, True)
    recalled = observer.recalling(models.earlier_identity, first, lost_for).recalled_odds(best)
    models.camera.advance(observer.motion)
    fit = models.fit_box(fitted.box, best.region, pose.box)
    return [best.odds, recalled, float(len(blobs)), np.array(fit.steps)]


def started(frame, pose):
    options = GuidedOptions(cells=21, atoms=4, ksvd_iterations=0)
    return Models.start(
        Frame(frame), pose, pose, options, shipped().box, np.random.default_rng(0), 1
    )


def observer(first_frame, frame, first, pose, trust, lost_for):
    return track_one_frame(
        started(first_frame, Pose(*first)), frame, Pose(*pose), Pose(*first), trust, lost_for
    )


def restore(frame, pose, which, values):
    """Any state that a part accepts is safe to track with."""
    models = started(frame, Pose(*pose))
    parts = (
        models.detector,
        models.shapes[0],
        models.camera,
        models.boxes[0],
        models.template,
        models.gallery,
        models.identity,
        models.verifier,
    )
    arrays = [(part, *item) for part in parts for item in part.state().items()]
    part, name, array = arrays[which % len(arrays)]
    part.restore({name: np.resize(values, array.shape)})
    return track_one_frame(models, frame, Pose(*pose), Pose(*pose))


#: What to call for each name of `valid_calls`. A class is called through some of its methods.
ENTRY_POINTS = {name: value for name, value in vars(_native).items() if type(value) is type(len)}
del ENTRY_POINTS["best_level"], ENTRY_POINTS["read_around"]
ENTRY_POINTS |= {
    "sample_patch": sample_patch,
    "blob_span": lambda pose: _native.blob_span(Pose(*pose)),
    "Describer": describer,
    "Correlator": correlator,
    "Perceptron": lambda layers, rows: _native.Perceptron(layers).apply(rows),
    "BoxNetwork": box_network,
    "inner_box": lambda pose: _native.inner_box(Pose(*pose)),
    "inscribed": lambda box, pose: _native.inscribed(box, Pose(*pose)).values,
    "Observer": observer,
    "restore": restore,
}
