"""The same seed gives the same boxes, however the tracker is run."""

import copy
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lassotrack
from scenes import follow


def run(method, clip, **settings):
    return follow(lassotrack.create(method, **settings), clip[0], clip[1][0])


def test_threads_do_not_matter_and_the_seed_does(method, clip):
    assert run(method, clip, threads=3) == run(method, clip) != run(method, clip, seed=1)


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
        "print({'cv2', 'av', 'matplotlib', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
