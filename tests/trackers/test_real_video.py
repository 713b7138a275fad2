import pytest

import lassotrack
from lassotrack.formats.boxes import read_boxes
from lassotrack.geometry import iou


def test_the_pedestrian_is_followed_across_the_road(method, data_dir):
    folder = data_dir / "otb" / "Crossing"
    truth = read_boxes(folder / "groundtruth_rect.txt", origin=1)
    rows = list(lassotrack.track(folder / "video.mp4", box=(204, 150, 17, 50), method=method))
    assert len(rows) == 120
    assert iou([row.box for row in rows], truth).mean() > 0.6


@pytest.mark.parametrize(("dataset", "least"), [("wild", 0.71), ("otb", 0.72)])
def test_the_headline_accuracy_holds(data_dir, dataset, least):
    """On each sequence's first 100 frames. The bounds leave room for one or two tracks to differ on
    another CPU."""
    assert (
        lassotrack.evaluate(data_dir / dataset, "guided", max_frames=100)["guided"]["auc"] > least
    )
