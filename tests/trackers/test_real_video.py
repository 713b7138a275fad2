import numpy as np
import pytest

import lassotrack
from lassotrack.formats.boxes import read_boxes
from lassotrack.geometry import iou
from lassotrack.media import open_source
from scenes import boxes_of, follow


def test_the_pedestrian_is_followed_across_the_road(method, data_dir):
    folder = data_dir / "otb" / "Crossing"
    truth = read_boxes(folder / "groundtruth_rect.txt", origin=1)
    rows = list(lassotrack.track(folder / "video.mp4", box=(204, 150, 17, 50), method=method))
    assert len(rows) == 120
    assert iou([row.box for row in rows], truth).mean() > 0.6


def test_the_headline_accuracy_holds(data_dir):
    """On video that nothing was fitted on. The bound leaves room for one or two tracks to differ on
    another CPU."""
    assert lassotrack.evaluate(data_dir / "varied", "guided")["guided"]["auc"] > 0.64


@pytest.mark.parametrize("options", [{}, {"preset": "fast"}], ids=["default", "fast"])
def test_the_box_does_not_drift_in_a_long_run(data_dir, options):
    folder, random = data_dir / "otb" / "David", np.random.default_rng(0)
    frames = [frame.image for frame in open_source(folder / "video.mp4").frames(0, 80)]
    order = [0]
    while len(order) < 3000:
        order += range(order[-1] + 1, 80 - random.integers(25))
        order += range(order[-1] - 1, random.integers(25) - 1, -1)
    truth = read_boxes(folder / "groundtruth_rect.txt", origin=1)[order]
    results = follow(lassotrack.create(**options), (frames[i] for i in order), truth[0])
    overlaps = iou(boxes_of(results), truth[1:])
    assert overlaps[-500:].mean() > overlaps[:500].mean() - 0.05
