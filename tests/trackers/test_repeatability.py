"""The same seed gives the same boxes, however the tracker is run."""

import copy
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lassotrack
from lassotrack.trackers.guided.tuning import TUNING
from scenes import Scene, drifting, follow


def run(method, clip, **settings):
    return follow(lassotrack.create(method, **settings), clip[0], clip[1][0])


@pytest.fixture(scope="module")
def clip():
    """A target so large that every method shares its work between threads."""
    scene, truth = Scene(size=(480, 400)), drifting(8, (130.25, 110.5, 190, 165))
    assert np.prod(truth[0][2:]) > TUNING.worth_threads**2
    return [scene.draw(box) for box in truth], truth


def test_threads_do_not_matter(method, clip):
    assert run(method, clip, threads=3) == run(method, clip)


@pytest.mark.parametrize("method", ["mjdl", "fisher"])
def test_the_seed_moves_the_particles(method, clip):
    assert run(method, clip) != run(method, clip, seed=1)


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_an_update_of_a_large_target_does_use_threads(method):
    program = (
        "import os, lassotrack, numpy\n"
        "frame = numpy.random.default_rng(0).random((400, 480, 3))\n"
        f"tracker = lassotrack.create({method!r})\n"
        "tracker.init(frame, (130, 110, 190, 165))\n"
        "tracker.threads, before = 2, len(os.listdir('/proc/self/task'))\n"
        "tracker.update(frame)\n"
        "print(len(os.listdir('/proc/self/task')) - before)"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program])) == 1


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_continues_exactly(method, clip, clone):
    frames, truth = clip
    tracker = lassotrack.create(method)
    follow(tracker, frames[:4], truth[0])
    twin = clone(tracker)
    assert list(map(tracker.update, frames[4:])) == list(map(twin.update, frames[4:]))


def test_four_trackers_in_four_threads(method, clip):
    def with_seed(seed):
        return run(method, clip, seed=seed, threads=2)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(with_seed, range(4))) == list(map(with_seed, range(4)))


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
def test_after_fork(method, clip):
    before = run(method, clip, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(run, (method, clip), {"threads": 2}).get(60) == before


def test_trackers_load_only_numpy():
    program = (
        "import sys, lassotrack, numpy\n"
        "tracker, frame = lassotrack.create(), numpy.eye(40)\n"
        "tracker.init(frame, (9, 9, 9, 9)), tracker.update(frame)\n"
        "print({'cv2', 'av', 'PIL', 'matplotlib', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
