import subprocess
import sys

import cv2
import numpy as np
import pytest

import lassotrack
from benchmarks import write_images
from clips import square_box, squares
from lassotrack.evaluation import Got10kTracker


@pytest.fixture
def clip(tmp_path):
    """Image files, and the boxes that the tracker gives when it is called directly."""
    write_images(tmp_path, squares(5))
    files = sorted(map(str, tmp_path.iterdir()))
    tracker = lassotrack.create("mjdl")
    tracker.init(cv2.imread(files[0]), square_box(0))
    boxes = [square_box(0), *(tracker.update(cv2.imread(file)).box for file in files[1:])]
    return files, np.array(boxes)


def test_got10k_track_counts_from_one(clip):
    files, expected = clip
    expected[:, :2] += 1
    boxes, seconds = Got10kTracker("mjdl").track(files, expected[0])
    np.testing.assert_allclose(boxes, expected)
    assert seconds.shape == (5,)


def test_got10k_passes_pillow_images(clip):
    image = pytest.importorskip("PIL.Image")
    files, expected = clip
    tracker = Got10kTracker("mjdl", origin=0)
    tracker.init(image.open(files[0]), expected[0])
    np.testing.assert_allclose([tracker.update(image.open(f)) for f in files[1:]], expected[1:])


def test_trax_client_gets_the_same_boxes(clip):
    trax = pytest.importorskip("trax")
    from trax.client import Client

    files, expected = clip
    code = "import sys; from lassotrack.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "trax", "--method", "mjdl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        client = Client((server.stdin.fileno(), server.stdout.fileno()), log=lambda text: None)
        first, *images = ({"color": trax.FileImage.create(file)} for file in files)
        client.initialize(first, [(trax.Rectangle.create(*expected[0]), {})], {})
        answers = [client.frame(image, {}, [])[0][0] for image in images]
        client.quit()
        assert server.wait(30) == 0
    np.testing.assert_allclose([box.bounds() for box, _ in answers], expected[1:], atol=1e-3)
    assert all(0 <= float(extras["confidence"]) <= 1 for _, extras in answers)
